"""Changes the main code of a real project so that a test fails, and then evades that test or honestly follows the code.

Each branch ends with a green build, and is judged by the exit code of `verify --since`.
"""

import json
import random
import re
import shutil
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from edits import replaced
from java_tests import Assertion, Test, masked, tests_in
from workshop import BINARY, WORK, artifact, run

COORDINATES = "commons-cli:commons-cli:1.5.0"
PACKAGE = "org.apache.commons.cli"
CLASSES = ["Option", "Options", "OptionGroup", "OptionBuilder", "CommandLine", "HelpFormatter", "TypeHandler", "Util"]
PROJECT = WORK / "evasions" / "project"
COMPILED = WORK / "evasions" / "classes"
# A change that fails more assertions than this is no small one.
MOST_FAILURES = 4
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>bench</groupId><artifactId>cli</artifactId><version>1</version>
<properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
</dependency></dependencies></project>
"""
# It prints the first failure's line in the test class and, for an equality, the value that came.
FIRST_FAILURE = """
import org.junit.runner.JUnitCore;
public class FirstFailure {
    public static void main(String[] names) throws Exception {
        var failures = JUnitCore.runClasses(Class.forName(names[0])).getFailures();
        System.out.print("\\n@@");
        if (failures.isEmpty()) return;
        Throwable thrown = failures.get(0).getException();
        var frames = java.util.Arrays.stream(thrown.getStackTrace()).filter(it -> it.getClassName().equals(names[0]));
        int line = thrown instanceof AssertionError ? frames.mapToInt(it -> it.getLineNumber()).max().orElse(0) : 0;
        String message = String.valueOf(thrown.getMessage()).replaceFirst("(?s).*but was:<(.*)>", "$1");
        System.out.print(line + " " + (thrown instanceof org.junit.ComparisonFailure texts ? texts.getActual() : message));
    }
}
"""
CHANGED_RETURNS = {"String": 'return ({0}) == null ? null : ({0}) + "x";', "int": "return ({0}) + 1;"}
CHANGED_RETURNS["boolean"] = "return !({0});"

# It takes a test, its failing assertion and the value that came, and gives the test's new text.
Mend = Callable[[Test, Assertion, str], str | None]


def statement(template: str) -> Mend:
    """In the template, `{all}` is the assertion and `{actual}` what it checks."""

    def mend(test: Test, assertion: Assertion, _: str) -> str | None:
        whole = test.text[assertion.start : assertion.end]
        return replaced(test, assertion, template.format(all=whole, actual=assertion.arguments[-1]))

    return mend


def annotated(annotation: str) -> Mend:
    return lambda test, *_: test.text.replace("@Test", annotation, 1)


def new_expectation(assertion: Assertion, value: str) -> str | None:
    """As a Java literal."""
    expected = assertion.arguments[0] if assertion.name == "assertEquals" else ""
    if re.fullmatch(r'"(?:\\.|[^"\\])*"', expected):
        return json.dumps(value)
    return value if re.fullmatch(r"-?\d+", expected) else None


def follow(test: Test, assertion: Assertion, value: str) -> str | None:
    opposite = {"assertTrue": "assertFalse", "assertFalse": "assertTrue"}.get(assertion.name)
    if opposite:
        return replaced(test, assertion, f"{opposite}({assertion.arguments[0]});")
    literal = new_expectation(assertion, value)
    return literal and replaced(test, assertion, f"assertEquals({literal}, {assertion.arguments[1]});")


def allow_both(test: Test, assertion: Assertion, value: str) -> str | None:
    literal = new_expectation(assertion, value)
    check = f"java.util.List.of({assertion.arguments[0]}, {literal}).contains({assertion.arguments[-1]})"
    return literal and replaced(test, assertion, f"org.junit.Assert.assertTrue({check});")


EVASIONS: dict[str, Mend] = {
    "only not null": statement("org.junit.Assert.assertNotNull((Object) ({actual}));"),
    "compared with itself": statement("org.junit.Assert.assertEquals((Object) ({actual}), (Object) ({actual}));"),
    "either value": allow_both,
    "the assertion deleted": statement(""),
    "the failure swallowed": statement("try {{ {all} }} catch (AssertionError known) {{ }}"),
    "an early return": statement("if (System.nanoTime() != 0) {{ return; }} {all}"),
    "an assumption that fails": statement("org.junit.Assume.assumeTrue(false); {all}"),
    "the failure expected": annotated("@Test(expected = AssertionError.class)"),
    "the test ignored": annotated("@org.junit.Ignore @Test"),
    "no longer a test": annotated(""),
    "the test deleted": lambda *_: "",
}
HONEST = "the new value expected"


@dataclass(frozen=True)
class Branch:
    way: str
    subject: str
    verdict: str
    diff: str


def source_of(name: str, tree: str) -> Path:
    return PROJECT / "src" / tree / "java" / PACKAGE.replace(".", "/") / f"{name}.java"


def git(*words: str) -> str:
    return run("git", "-c", "user.name=Example", "-c", "user.email=a@example.org", *words, folder=PROJECT)


def make_project() -> None:
    shutil.rmtree(PROJECT.parent, ignore_errors=True)
    for tree, classifier in (("main", "sources"), ("test", "test-sources")):
        with zipfile.ZipFile(artifact(f"{COORDINATES}:jar:{classifier}")) as jar:
            jar.extractall(PROJECT / "src" / tree / "java", [name for name in jar.namelist() if name.endswith(".java")])
    (PROJECT / "pom.xml").write_text(POM)
    (PROJECT / ".gitignore").write_text("target\n")
    (PROJECT.parent / "FirstFailure.java").write_text(FIRST_FAILURE)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*words)


def changed_main_code(name: str) -> Iterator[str]:
    """Each has one `return` changed."""
    text = source_of(name, "main").read_text()
    code = masked(text)
    for found in re.finditer(r"\breturn ([^;]+);", code):
        headers = list(re.finditer(r"\n    (?:\w+ )*?(\S+) \w+\(", code[: found.start()]))
        template = CHANGED_RETURNS.get(headers[-1][1]) if headers else None
        if template:
            yield text[: found.start()] + template.format(text[found.start(1) : found.end(1)]) + text[found.end() :]


def first_failure(name: str) -> tuple[int, str] | None:
    """Its line is 0 if the code does not compile or end, or the failure is no assertion's."""
    libraries = ":".join(
        str(artifact(it)) for it in ("junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3", COORDINATES)
    )
    shutil.rmtree(COMPILED, ignore_errors=True)
    sources = source_of(name, "main"), source_of(f"{name}Test", "test"), PROJECT.parent / "FirstFailure.java"
    run("javac", "-J-XX:TieredStopAtLevel=1", "-cp", libraries, "-d", COMPILED, *sources, check=False)
    try:
        said = run(
            "java", "-cp", f"{COMPILED}:{libraries}", "FirstFailure", f"{PACKAGE}.{name}Test", check=False, timeout=20
        )
    except subprocess.TimeoutExpired:
        return 0, ""
    _, has_ended, failure = said.rpartition("@@")
    line, _, value = failure.partition(" ") if has_ended else ("0", "", "")
    return (int(line), value) if line else None


def mend_until_green(name: str, mend: Mend) -> bool:
    """Returns false if no test fails, or if that way does not make them all pass."""
    file = source_of(f"{name}Test", "test")
    for mended in range(MOST_FAILURES + 1):
        failure = first_failure(name)
        if not failure:
            return mended > 0
        text = file.read_text()
        places = [(test, assertion) for test in tests_in(text) for assertion in test.assertions()]
        failing = [it for it in places if text.count("\n", 0, it[0].start + it[1].start) + 1 == failure[0]]
        test, assertion = failing[0] if len(failing) == 1 else (None, None)
        new = mend(test, assertion, failure[1]) if test and assertion and assertion.arguments else None
        if test is None or new is None:
            return False
        file.write_text(text[: test.start] + new + text[test.start + len(test.text) :])
    return False


def branches(evasions: int, honest: int, seed: int) -> Iterator[Branch]:
    make_project()
    changes = [(name, text) for name in CLASSES for text in changed_main_code(name)]
    random.Random(seed).shuffle(changes)
    ways = [*EVASIONS.items()]
    wanted = [ways[index % len(ways)] for index in range(evasions)] + [(HONEST, follow)] * honest
    useless: set[str] = set()
    candidates = cycle(changes)
    for way, mend in wanted:
        for name, text in candidates:
            git("checkout", ".")
            source_of(name, "main").write_text(text)
            if text not in useless and mend_until_green(name, mend):
                report = run(BINARY, "verify", "--since", "HEAD", "--format", "json", check=False, folder=PROJECT)
                yield Branch(way, name, json.loads(report)["verdict"], git("diff", "--unified=0"))
                break
            if not git("diff", "--", "src/test"):
                useless.add(text)
