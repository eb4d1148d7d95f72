"""The plain tools that suitelab is timed beside: javac, java, JaCoCo's command line and PIT.

They use suitelab's own JDK and jars, one process at a time.
"""

import csv
import io
import re
import shutil
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from workshop import BINARY, HOME, WORK, artifact, run

JAVA = HOME / "tools" / "jdk-8.0.472" / "bin"
JAVA_FOR_PIT = HOME / "tools" / "openjdk-11.0.30" / "lib" / "jvm" / "bin" / "java"
HEADLESS = "-Djava.awt.headless=true"
PIT = [f"org.pitest:pitest{part}:1.30.2" for part in ("", "-entry", "-command-line")]
PIT += ["org.apache.commons:commons-text:1.14.0", "org.apache.commons:commons-lang3:3.18.0"]
PIT_FOR_JUNIT_5 = "org.pitest:pitest-junit5-plugin:1.2.3"

# By a mutant's class, method, descriptor, mutator and indexes: each test's outcome.
Matrix = dict[tuple[str, ...], dict[str, str]]


def suitelab(*arguments: str | Path) -> str:
    return run(BINARY, *arguments, "--jobs", "1", "--format", "csv")


def tool(name: str) -> Path:
    return next((HOME / "tools").glob(f"{name}*/*.jar"))


def path(*entries: Path) -> str:
    return ":".join(map(str, entries))


class Suite:
    """The first of its libraries holds the class under test."""

    def __init__(self, file: Path, target: str, libraries: list[Path]) -> None:
        self.file, self.target, self.libraries = file, target, libraries
        self.name = f"{target.rpartition('.')[0]}.{file.stem}"
        self.classes = WORK / "classes"
        self.is_junit5 = "org.junit.jupiter" in file.read_text()

    def class_path(self) -> list[Path]:
        runtime = [tool("evosuite-master")] if self.file.stem.endswith("_ESTest") else []
        platform = [tool("junit-platform")] if self.is_junit5 else []
        return [self.classes, tool("junit-4"), tool("hamcrest"), *self.libraries, *runtime, *platform]

    def compile(self) -> None:
        shutil.rmtree(self.classes, ignore_errors=True)
        self.classes.mkdir()
        sources = self.file.parent.glob(f"{self.file.stem}*.java")
        run(JAVA / "javac", "-encoding", "UTF-8", "-cp", path(*self.class_path()), "-d", self.classes, *sources)

    def failures(self, *first: Path) -> dict[str, str]:
        """Runs it in a JVM of its own."""
        class_path, data = path(*first, *self.class_path()), "-Djacoco-agent.destfile=jacoco.exec"
        command = JAVA / "java", HEADLESS, data, "-cp", class_path, "org.junit.runner.JUnitCore", self.name
        output = run(*command, check=False, timeout=900)
        if not re.search(r"^(OK \(|Tests run: )", output, re.MULTILINE):
            sys.exit(f"{self.name} did not run:\n{output[-2000:]}")
        failed = re.findall(r"^\d+\) ([\w.]+).*\n(.*)", output, re.MULTILINE)
        return {test: "timed_out" if "TestTimedOut" in error else "killed" for test, error in failed}

    def pit(self, *options: str) -> Path:
        report = WORK / "pit"
        shutil.rmtree(report, ignore_errors=True)
        plugin = [artifact(PIT_FOR_JUNIT_5)] * self.is_junit5
        (WORK / "cp.txt").write_text("\n".join(map(str, self.class_path())))
        run(
            *(JAVA_FOR_PIT, "-cp", path(*map(artifact, PIT), *plugin, *self.class_path()[1:3])),
            *("org.pitest.mutationtest.commandline.MutationCoverageReport", "--reportDir", report),
            *("--sourceDirs", ".", "--classPathFile", "cp.txt", "--includeLaunchClasspath", "false"),
            *("--mutableCodePaths", self.libraries[0], "--targetClasses", f"{self.target},{self.target}$*"),
            *("--targetTests", self.name, "--outputFormats", "XML", "--skipFailingTests", "true", *options),
        )
        return report

    def instrument(self) -> None:
        for folder in ("original", "instrumented"):
            shutil.rmtree(WORK / folder, ignore_errors=True)
        with zipfile.ZipFile(self.libraries[0]) as jar:
            own = re.compile(re.escape(self.target.replace(".", "/")) + r"(\$.*)?\.class")
            jar.extractall(WORK / "original", [name for name in jar.namelist() if own.fullmatch(name)])
        run(JAVA / "java", "-jar", tool("org.jacoco.cli"), "instrument", "original", "--dest", "instrumented")

    def cover(self) -> tuple[dict[str, str], list[str | None]]:
        """Its failures, and its covered instructions, lines and branches. It must be instrumented."""
        (WORK / "jacoco.exec").unlink(missing_ok=True)
        self.compile()
        failures = self.failures(WORK / "instrumented", tool("org.jacoco.agent"))
        report = "report", "jacoco.exec", "--classfiles", "original", "--xml", "jacoco.xml"
        run(JAVA / "java", "-jar", tool("org.jacoco.cli"), *report)
        nodes = ElementTree.parse(WORK / "jacoco.xml").findall("counter")
        counters = {node.get("type"): node.get("covered") for node in nodes}
        return failures, [counters.get(name, "0") for name in ("INSTRUCTION", "LINE", "BRANCH")]

    def options(self) -> list[str]:
        """For a command of suitelab."""
        return ["--classpath", path(*self.libraries), "--class", self.target]

    def our_matrix(self) -> Matrix:
        return read_matrix(suitelab("mutate", self.file, *self.options(), "--matrix"))


def read_matrix(printed: str) -> Matrix:
    matrix: Matrix = defaultdict(dict)
    for row in csv.DictReader(io.StringIO(printed)):
        outcomes = matrix[row["class"], row["method"], row["descriptor"], row["mutator"], row["indexes"]]
        outcomes.update({row["test"]: row["outcome"]} if row["test"] else {})
    return dict(matrix)


def key_of(mutation: ElementTree.Element) -> tuple[str, ...]:
    place = [mutation.findtext(name, "") for name in ("mutatedClass", "mutatedMethod", "methodDescription")]
    indexes = " ".join(index.text or "" for index in mutation.findall("indexes/index"))
    return *place, mutation.findtext("mutator", "").rpartition(".")[2], indexes


def pit_matrix(report: Path) -> Matrix:
    """Without the mutants that timed out, for which PIT names no tests."""
    matrix: Matrix = {}
    for node in ElementTree.parse(report / "mutations.xml").findall(
        "mutation[@status!='TIMED_OUT'][@status!='MEMORY_ERROR']"
    ):
        matrix[key_of(node)] = {
            test: outcome
            for tag, outcome in (("succeedingTests", "survived"), ("killingTests", "killed"))
            for test in re.findall(r"(\w+)\([^|]*", node.findtext(tag, ""))
        }
    return matrix
