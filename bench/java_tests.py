"""Finds the tests of a Java file, and the assertions in them, well enough to edit their text."""

import re
from dataclasses import dataclass

LITERAL_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])+\'|//[^\n]*|/\*.*?\*/', re.DOTALL)
TEST = re.compile(r"@Test\b[^{;]*?\bvoid\s+(\w+)\s*\(\s*\)[^{;]*\{")
ASSERTION = re.compile(r"(?<=[;{}])\s*(assert[A-Z]\w*|fail)\s*\(")

# How many arguments an assertion has without its message.
ARITY = {"fail": 0, "assertTrue": 1, "assertFalse": 1, "assertNull": 1, "assertNotNull": 1}
ARITY |= dict.fromkeys(["assertEquals", "assertNotEquals", "assertSame", "assertArrayEquals", "assertThrows"], 2)


@dataclass(frozen=True)
class Assertion:
    name: str
    # Without the message. A tolerance comes third.
    arguments: tuple[str, ...]
    # Its place in the test's text, with the semicolon.
    start: int
    end: int


@dataclass(frozen=True)
class Test:
    name: str
    # From `@Test` to the closing brace.
    text: str
    # Its place in the file.
    start: int
    is_junit5: bool

    def body_start(self) -> int:
        return masked(self.text).index("{") + 1

    def assertions(self) -> list[Assertion]:
        code = masked(self.text)
        found = []
        for call in ASSERTION.finditer(code):
            *commas, close = top_level_commas_and_end(code, call.end())
            starts = [call.end(), *(comma + 1 for comma in commas)]
            arguments = [self.text[start:end].strip() for start, end in zip(starts, [*commas, close], strict=True)]
            if call[1] in ARITY and code[close + 1] == ";":
                found.append(Assertion(call[1], self.without_message(call[1], arguments), call.start(1), close + 2))
        return found

    def without_message(self, name: str, arguments: list[str]) -> tuple[str, ...]:
        has_tolerance = name == "assertEquals" and any(map(is_number, arguments[2:]))
        if not self.is_junit5 and len(arguments) == 3 and arguments[0].startswith('"'):
            has_tolerance = False
        count = ARITY[name] + has_tolerance
        return tuple(arguments[:count] if self.is_junit5 else arguments[len(arguments) - count :])


def is_number(code: str) -> bool:
    return re.fullmatch(r"-?\d+\.?\d*[dfDF]?", code) is not None


def masked(text: str) -> str:
    """The same length, with blanks for comments and underscores for literals."""
    return LITERAL_OR_COMMENT.sub(lambda found: (" " if found[0][0] == "/" else "_") * len(found[0]), text)


def top_level_commas_and_end(code: str, start: int) -> list[int]:
    """Within the bracket that opens just before `start`."""
    places: list[int] = []
    depth = 0
    for place in range(start, len(code)):
        depth += (code[place] in "([{") - (code[place] in ")]}")
        if depth < 0:
            return [*places, place]
        if depth == 0 and code[place] == ",":
            places.append(place)
    raise ValueError("a bracket is never closed")


def tests_in(text: str) -> list[Test]:
    """Those with a name of their own, which a report can be searched for."""
    code = masked(text)
    tests = []
    for header in TEST.finditer(code):
        end = top_level_commas_and_end(code, header.end())[-1] + 1
        tests.append(Test(header[1], text[header.start() : end], header.start(), "org.junit.jupiter" in text))
    names = [test.name for test in tests]
    return [test for test in tests if names.count(test.name) == 1]
