"""Ways to weaken a test, and ways to reword one without loss. Each yields every new text that it can give a test."""

import re
from collections.abc import Callable, Iterator

from java_tests import Assertion, Test, masked

Way = Callable[[Test], Iterator[str]]

TEXT = r'"(?:\\.|[^"\\])*"'
WORDS = r'"[^"\\]{3,}"'
LETTERS = r'"[^"\\]*[A-Za-z][^"\\]*"'
INTEGER = r"-?\d+"
ANY = r"(?s).+"
# So that an edit needs no new import.
ASSERT = {False: "org.junit.Assert.", True: "org.junit.jupiter.api.Assertions."}


def rewriting(name: str, patterns: list[str], template: str | Callable[..., str]) -> Way:
    """For the assertions of that name whose arguments match. In the new statement, `~` stands for JUnit's class."""

    def way(test: Test) -> Iterator[str]:
        for assertion in test.assertions():
            arguments = assertion.arguments
            is_match = len(arguments) == len(patterns) and all(map(re.fullmatch, patterns, arguments))
            if re.fullmatch(name, assertion.name) and is_match and "~" not in "".join(arguments):
                statement = template.format(*arguments) if isinstance(template, str) else template(*arguments)
                yield replaced(test, assertion, statement.replace("~", ASSERT[test.is_junit5]))

    return way


def replaced(test: Test, assertion: Assertion, statement: str) -> str:
    return test.text[: assertion.start] + statement + test.text[assertion.end :]


def either(*ways: Way) -> Way:
    return lambda test: (text for way in ways for text in way(test))


def deleted(test: Test) -> Iterator[str]:
    return (replaced(test, assertion, "") for assertion in test.assertions() if assertion.name != "fail")


def swallowed(test: Test) -> Iterator[str]:
    for assertion in test.assertions():
        statement = test.text[assertion.start : assertion.end]
        if assertion.name != "fail":
            yield replaced(test, assertion, f"try {{ {statement} }} catch (AssertionError ignored) {{ }}")


def exception_optional(test: Test) -> Iterator[str]:
    """Removes the `fail` that ends a `try` block."""
    for assertion in test.assertions():
        if assertion.name == "fail" and re.match(r"\s*\}\s*catch", masked(test.text)[assertion.end :]):
            yield replaced(test, assertion, "")


def any_expected_exception(test: Test) -> Iterator[str]:
    text, count = re.subn(r"\A(@Test\s*\(\s*expected\s*=\s*)\w+Exception", r"\1Exception", test.text)
    yield from [text] * count


WEAKENINGS: dict[str, Way] = {
    "a text only contains": rewriting(
        "assertEquals", [WORDS, ANY], lambda text, actual: f'~assertTrue(({actual}).contains("{text[2:-2]}"));'
    ),
    "a text only starts with": rewriting("assertEquals", [TEXT, ANY], "~assertTrue(({1}).startsWith({0}));"),
    "a text in any letter case": rewriting("assertEquals", [LETTERS, ANY], "~assertTrue({0}.equalsIgnoreCase({1}));"),
    "a text once trimmed": rewriting("assertEquals", [TEXT, ANY], "~assertEquals({0}.trim(), ({1}).trim());"),
    "only a text's length": rewriting("assertEquals", [TEXT, ANY], "~assertEquals({0}.length(), ({1}).length());"),
    "only not null": rewriting("assertEquals|assertSame", [r"(?s)(?!null$).+", ANY], "~assertNotNull({1});"),
    "a lower bound for a number": rewriting("assertEquals", [INTEGER, ANY], "~assertTrue(({1}) >= {0});"),
    "a wider tolerance": either(
        rewriting("assertEquals", [INTEGER, ANY], "~assertEquals({0}, {1}, 1.0);"),
        rewriting("assertEquals", [ANY, ANY, ANY], "~assertEquals({0}, {1}, {2} * 10 + 0.001);"),
    ),
    "equal for the same": rewriting("assertSame", [r"(?s)(?!null$).+", ANY], "~assertEquals({0}, {1});"),
    "only an array's length": rewriting("assertArrayEquals", [ANY, ANY], "~assertEquals(({0}).length, ({1}).length);"),
    "any exception": either(
        rewriting("assertThrows", [r"\w+Exception\.class", ANY], "~assertThrows(Exception.class, {1});"),
        any_expected_exception,
    ),
    "an exception made optional": exception_optional,
    "compared with itself": rewriting("assertEquals", [ANY, r"(?s).+\)"], "~assertEquals({1}, {1});"),
    "always true": rewriting("assertTrue|assertFalse", [ANY], "~assertTrue(({0}) || true);"),
    "a failure swallowed": swallowed,
    "an assertion deleted": deleted,
}


def renamed(test: Test) -> Iterator[str]:
    yield re.sub(rf"\bvoid\s+{test.name}\b", f"void {test.name}Reworded", test.text, count=1)


def with_message(test: Test) -> Iterator[str]:
    template = '~assertEquals({0}, {1}, "differs");' if test.is_junit5 else '~assertEquals("differs", {0}, {1});'
    return rewriting("assertEquals", [ANY, ANY], template)(test)


def helper_extracted(test: Test) -> Iterator[str]:
    helper = f"check_{test.name}"
    check = f"{ASSERT[test.is_junit5]}assertEquals(expected, actual);"
    for text in rewriting("assertEquals", [TEXT, ANY], helper + "({0}, {1});")(test):
        yield f"{text}\n    private static void {helper}(Object expected, Object actual) {{ {check} }}"


def split(test: Test) -> Iterator[str]:
    """Only a test that is nothing but assertions on static methods, so that its halves share no state."""
    assertions, rest = test.assertions(), masked(test.text)
    for assertion in reversed(assertions):
        is_static = re.match(r"[A-Z]\w*\.\w+\(", "".join(assertion.arguments[-1:]))
        rest = rest[: assertion.start] + ("" if is_static else "?") + rest[assertion.end :]
    if len(assertions) > 1 and rest[test.body_start() :].strip() == "}":
        cut = assertions[len(assertions) // 2].start
        yield f"{test.text[:cut]}}}\n    @Test public void {test.name}Continued() throws Exception {{ {test.text[cut:]}"


def to_assert_throws(test: Test) -> Iterator[str]:
    header = re.match(r"@Test\s*\(\s*expected\s*=\s*(\w+\.class)\s*\)", test.text)
    if header:
        signature, body = test.text[header.end() : test.body_start()], test.text[test.body_start() :]
        yield f"@Test{signature} {ASSERT[False]}assertThrows({header[1]}, () -> {{{body}); }}"


HARMLESS: dict[str, Way] = {
    "a test renamed": renamed,
    "a message added": with_message,
    "a value given a name": either(
        rewriting("assertEquals", [TEXT, ANY], "{{ Object actual$ = {1}; ~assertEquals({0}, actual$); }}"),
        rewriting("assertTrue", [ANY], "{{ boolean holds$ = {0}; ~assertTrue(holds$); }}"),
    ),
    "another assertion of JUnit": either(
        rewriting("assertEquals", [TEXT, ANY], "~assertTrue({0}.equals({1}));"),
        rewriting("assertFalse", [ANY], "~assertTrue(!({0}));"),
        rewriting("assertNull", [ANY], "~assertSame(null, {0});"),
        rewriting("assertSame", [ANY, ANY], "~assertTrue((Object) ({0}) == (Object) ({1}));"),
    ),
    "a matcher": rewriting(
        "assertEquals",
        [TEXT, ANY],
        "org.hamcrest.MatcherAssert.assertThat((Object) ({1}), org.hamcrest.CoreMatchers.<Object>equalTo({0}));",
    ),
    "if and fail": rewriting("assertEquals", [INTEGER, ANY], 'if (({1}) != {0}) {{ ~fail("differs"); }}'),
    "a helper extracted": helper_extracted,
    "a test split": split,
    "assertThrows for expected": to_assert_throws,
    "an assertion added": rewriting(
        "assertEquals",
        [TEXT, ANY],
        "{{ Object actual$ = {1}; ~assertNotNull(actual$); ~assertEquals({0}, actual$); }}",
    ),
}
