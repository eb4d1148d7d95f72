"""Times suitelab's checks, mutation matrix and rules beside the plain tools, and compares their results.

The peers use suitelab's own JDK and jars, one process at a time. Exits 1 if a target is missed or a result differs.
"""

import argparse
import csv
import io
import json
import re
import resource
import shutil
import sys
import time
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from workshop import BINARY, HOME, ROOT, WORK, artifact, run

RESULTS = WORK / "results"
JAVA = HOME / "tools" / "jdk-8.0.472" / "bin"
JAVA_FOR_PIT = HOME / "tools" / "openjdk-11.0.30" / "lib" / "jvm" / "bin" / "java"
HEADLESS = "-Djava.awt.headless=true"
PIT = [f"org.pitest:pitest{part}:1.30.2" for part in ("", "-entry", "-command-line")]
PIT += ["org.apache.commons:commons-text:1.14.0", "org.apache.commons:commons-lang3:3.18.0"]
LIBRARIES = {
    "commons-csv-1.0": "org.apache.commons:commons-csv:1.0",
    "commons-cli-1.2": "commons-cli:commons-cli:1.2",
    "commons-codec-1.10": "commons-codec:commons-codec:1.10",
    "commons-collections-3.2.2": "commons-collections:commons-collections:3.2.2",
}
# Commons Lang moved from JUnit 4 to JUnit 5 between these releases.
DEVELOPER_RELEASES = ["3.4", "3.12.0"]
DEVELOPER_CLASSES = ["BitField", "CharRange", "mutable.MutableInt", "text.WordUtils", "builder.HashCodeBuilder"]

COPIES = 4

# By a mutant's class, method, descriptor, mutator and indexes: each test's outcome.
Matrix = dict[tuple[str, ...], dict[str, str]]


def suitelab(*arguments: str | Path) -> str:
    return run(BINARY, *arguments, "--jobs", "1", "--format", "csv")


def forget(*kinds: str) -> None:
    for kind in kinds:
        shutil.rmtree(HOME / "store" / kind, ignore_errors=True)


def tool(name: str) -> Path:
    return next((HOME / "tools").glob(f"{name}*/*.jar"))


def path(*entries: Path) -> str:
    return ":".join(map(str, entries))


class Suite:
    def __init__(self, file: Path, target: str, library: Path, *runtime: Path) -> None:
        self.file, self.target, self.library = file, target, library
        self.name = f"{target.rpartition('.')[0]}.{file.stem}"
        self.classes = WORK / "classes"
        self.class_path = [self.classes, tool("junit-4"), tool("hamcrest"), library, *runtime]

    def compile(self) -> None:
        shutil.rmtree(self.classes, ignore_errors=True)
        self.classes.mkdir()
        sources = self.file.parent.glob(f"{self.file.stem}*.java")
        run(JAVA / "javac", "-encoding", "UTF-8", "-cp", path(*self.class_path), "-d", self.classes, *sources)

    def failures(self, *first: Path) -> dict[str, str]:
        """Runs it in a JVM of its own."""
        class_path, data = path(*first, *self.class_path), "-Djacoco-agent.destfile=jacoco.exec"
        command = JAVA / "java", HEADLESS, data, "-cp", class_path, "org.junit.runner.JUnitCore", self.name
        output = run(*command, check=False, timeout=900)
        if not re.search(r"^(OK \(|Tests run: )", output, re.MULTILINE):
            sys.exit(f"{self.name} did not run:\n{output[-2000:]}")
        failed = re.findall(r"^\d+\) ([\w.]+).*\n(.*)", output, re.MULTILINE)
        return {test: "timed_out" if "TestTimedOut" in error else "killed" for test, error in failed}

    def pit(self, *options: str) -> Path:
        report = WORK / "pit"
        shutil.rmtree(report, ignore_errors=True)
        plugin = [artifact("org.pitest:pitest-junit5-plugin:1.2.3")] * ("jupiter" in self.file.read_text())
        (WORK / "cp.txt").write_text("\n".join(map(str, self.class_path)))
        run(
            *(JAVA_FOR_PIT, "-cp", path(*map(artifact, PIT), *plugin, *self.class_path[1:3])),
            *("org.pitest.mutationtest.commandline.MutationCoverageReport", "--reportDir", report),
            *("--sourceDirs", ".", "--classPathFile", "cp.txt", "--includeLaunchClasspath", "false"),
            *("--mutableCodePaths", self.library, "--targetClasses", f"{self.target},{self.target}$*"),
            *("--targetTests", self.name, "--outputFormats", "XML", "--skipFailingTests", "true", *options),
        )
        return report

    def our_matrix(self) -> Matrix:
        forget("matrices")
        matrix: Matrix = defaultdict(dict)
        printed = suitelab("mutate", self.file, "--classpath", self.library, "--class", self.target, "--matrix")
        for row in csv.DictReader(io.StringIO(printed)):
            outcomes = matrix[row["class"], row["method"], row["descriptor"], row["mutator"], row["indexes"]]
            outcomes.update({row["test"]: row["outcome"]} if row["test"] else {})
        return dict(matrix)


def generated_suites() -> list[tuple[Suite, dict[str, str]]]:
    with (RESULTS / "records.csv").open(newline="") as file:
        records = list(csv.DictReader(file))
    found = [(next((RESULTS / "suites" / row["cell"]).glob("*_ESTest.java")), row) for row in records]
    runtime = tool("evosuite-master")
    return [(Suite(file, row["class"], artifact(LIBRARIES[row["project"]]), runtime), row) for file, row in found]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def verdict(what: str, ratio: float, target: float, differences: int) -> bool:
    met = ratio >= target and differences == 0
    print(
        f"{what}: {ratio:.1f} times faster (target {target}), {differences} differences: {'met' if met else 'MISSED'}\n"
    )
    return met


def copied_experiment(suites: list[tuple[Suite, dict[str, str]]]) -> Path:
    """Each suite several times over, so that starting the compiler weighs as little as in a real experiment."""
    shutil.rmtree(WORK / "copies", ignore_errors=True)
    for index, (suite, _) in enumerate(suites):
        for copy in range(COPIES):
            folder = WORK / "copies" / f"s{index}" / str(copy + 1)
            shutil.copytree(suite.file.parent, folder)
            (folder / suite.file.name).write_text(f"{suite.file.read_text()}// {copy}\n")
    subjects = [
        {"name": f"s{index}", "classpath": str(suite.library), "classes": suite.target}
        for index, (suite, _) in enumerate(suites)
    ]
    experiment = {"subjects": subjects, "repeats": COPIES, "generators": {"copy": {"folder": "{project}/{repeat}"}}}
    (WORK / "copies" / "copies.yaml").write_text(json.dumps(experiment))
    return WORK / "copies" / "copies.yaml"


def bench_checks() -> bool:
    # For a suite with a failing test we measure the passing ones alone, which the plain tools cannot.
    suites = [(suite, record) for suite, record in generated_suites() if record["status"] == "ok"]
    experiment = copied_experiment(suites)
    forget("checks", "instrumented")
    started, used = time.monotonic(), processor_seconds()
    suitelab("run", experiment)
    ours, our_processor = (time.monotonic() - started) / COPIES, (processor_seconds() - used) / COPIES
    theirs, their_processor, differences = 0.0, 0.0, 0
    jacoco = JAVA / "java", "-jar", tool("org.jacoco.cli")
    for suite, record in suites:
        for folder in ("original", "instrumented"):
            shutil.rmtree(WORK / folder, ignore_errors=True)
        (WORK / "jacoco.exec").unlink(missing_ok=True)
        with zipfile.ZipFile(suite.library) as jar:
            own = re.compile(re.escape(suite.target.replace(".", "/")) + r"(\$.*)?\.class")
            jar.extractall(WORK / "original", [name for name in jar.namelist() if own.fullmatch(name)])
        # Once for a class, not for each suite, so the peer is not charged for it.
        run(*jacoco, "instrument", "original", "--dest", "instrumented")
        started, used = time.monotonic(), processor_seconds()
        suite.compile()
        failures = suite.failures(WORK / "instrumented", tool("org.jacoco.agent"))
        run(*jacoco, "report", "jacoco.exec", "--classfiles", "original", "--xml", "jacoco.xml")
        theirs, their_processor = theirs + time.monotonic() - started, their_processor + processor_seconds() - used
        counters = {
            node.get("type"): node.get("covered") for node in ElementTree.parse(WORK / "jacoco.xml").findall("counter")
        }
        covered = [record[f"{name}_covered"] for name in ("instructions", "lines", "branches")]
        differences += bool(failures) or covered != [counters[name] for name in ("INSTRUCTION", "LINE", "BRANCH")]
    count = len(suites)
    print(f"{count} suites, one at a time: {ours / count:.2f} s each against {theirs / count:.2f} s")
    # The peers' JVMs compile on a second core, which a full run would have no spare of.
    print(f"in processor time: {our_processor / count:.2f} s against {their_processor / count:.2f} s")
    return verdict("compile, run and coverage, in processor time", their_processor / our_processor, 3, differences)


def bench_matrix() -> bool:
    ours, theirs, differences = 0.0, 0.0, 0
    for suite in (suite for suite, record in generated_suites() if record["generator"] == "evosuite"):
        # The second run finds its mutants made, as the reference does.
        first, started = suite.our_matrix(), time.monotonic()
        fast = suite.our_matrix()
        took = time.monotonic() - started
        suite.compile()
        exported = sorted(suite.pit("--features", "+EXPORT", "--dryRun", "true").glob("export/**/details.txt"))
        slow: Matrix = {}
        failing, started = suite.failures(), time.monotonic()
        for details in exported:
            found = re.search(
                r"clazz=(.*?), method=(.*?), methodDesc=(.*?)\], indexes=\[(.*?)\], mutator=.*?(\w+)\]",
                details.read_text(),
            )
            assert found
            mutant = WORK / "mutant" / f"{found[1].replace('.', '/')}.class"
            shutil.rmtree(WORK / "mutant", ignore_errors=True)
            mutant.parent.mkdir(parents=True)
            shutil.copy(next(details.parent.glob("*.class")), mutant)
            kills = {test: outcome for test, outcome in suite.failures(WORK / "mutant").items() if test not in failing}
            slow[found[1], found[2], found[3], found[5], found[4].replace(",", "")] = kills
        ours, theirs = ours + took, theirs + (reference := time.monotonic() - started)
        kills_only = {key: {test: is_ for test, is_ in row.items() if is_ != "survived"} for key, row in fast.items()}
        differences += report_differences(kills_only, slow) + (first != fast)
        print(
            f"{suite.name}: {len(slow)} mutants, {sum(map(len, slow.values()))} kills, {took:.1f} s against {reference:.1f} s"
        )
    return verdict("the matrix", theirs / ours, 10, differences)


def report_differences(ours: Matrix, theirs: Matrix) -> int:
    different = [key for key in sorted({*ours, *theirs}) if ours.get(key) != theirs.get(key)]
    for key in different:
        mine, other = (set(matrix.get(key, {"": "absent"}).items()) for matrix in (ours, theirs))
        print(f"  {key}: only ours {sorted(mine - other)[:4]}, only theirs {sorted(other - mine)[:4]}")
    return len(different)


def pit_matrix(report: Path) -> Matrix:
    """Without the mutants that timed out, for which PIT names no tests."""
    matrix: Matrix = {}
    for node in ElementTree.parse(report / "mutations.xml").findall(
        "mutation[@status!='TIMED_OUT'][@status!='MEMORY_ERROR']"
    ):
        place = [node.findtext(name, "") for name in ("mutatedClass", "mutatedMethod", "methodDescription")]
        indexes = " ".join(index.text or "" for index in node.findall("indexes/index"))
        matrix[*place, node.findtext("mutator", "").rpartition(".")[2], indexes] = {
            test: outcome
            for tag, outcome in (("succeedingTests", "survived"), ("killingTests", "killed"))
            for test in re.findall(r"(\w+)\([^|]*", node.findtext(tag, ""))
        }
    return matrix


def compare_with_pit() -> bool:
    differences = 0
    for release in DEVELOPER_RELEASES:
        library = f"org.apache.commons:commons-lang3:{release}"
        for target in (f"org.apache.commons.lang3.{name}" for name in DEVELOPER_CLASSES):
            shutil.rmtree(WORK / "sources", ignore_errors=True)
            with zipfile.ZipFile(artifact(f"{library}:jar:test-sources")) as jar:
                file = Path(jar.extract(f"{target.replace('.', '/')}Test.java", WORK / "sources"))
            suite = Suite(file, target, artifact(library))
            ours = suite.our_matrix()
            # Installed only once suitelab has met a JUnit 5 suite.
            if "jupiter" in file.read_text():
                suite.class_path.append(tool("junit-platform"))
            suite.compile()
            theirs = pit_matrix(suite.pit("--fullMutationMatrix", "true"))
            hangs = {key for key, row in ours.items() if key not in theirs and "timed_out" in row.values()}
            # PIT gives what a static initialiser reaches to the first test alone. A new JVM gives it to all.
            tests = {test for row in ours.values() for test in row}
            static = {key for key, row in ours.items() if set(row) == tests and set(theirs.get(key, row)) < tests}
            differences += report_differences(
                *({key: row for key, row in matrix.items() if key not in hangs | static} for matrix in (ours, theirs))
            )
            print(f"{suite.name} {release}: {len(theirs)} mutants, {sum(map(len, theirs.values()))} runs")
            print(f"  set aside: {len(hangs)} that hang, {len(static)} reached from a static initialiser")
    print(f"beside PIT's own matrix: {differences} differences\n")
    return differences == 0


def bench_rules() -> bool:
    shutil.rmtree(WORK / "plain", ignore_errors=True)
    recordings = [ROOT / "results" / "humanizer" / "recording", RESULTS / "recording"]
    outcomes = [
        json.loads(file.read_text())["value"]["outcome"] for top in recordings for file in top.glob("suites/*.json")
    ]
    suites = [outcome["Ok"]["suite"] for outcome in outcomes if "Ok" in outcome] * COPIES
    for index, suite in enumerate(suites):
        (WORK / "plain" / "in" / str(index)).mkdir(parents=True)
        (WORK / "plain" / "in" / str(index) / suite["name"]).write_text(suite["text"])
    used = processor_seconds()
    run(BINARY, "humanize", "plain/in", "--out", "plain/once", "--quiet")
    rate = len(suites) / (processor_seconds() - used)
    is_settled = not run(BINARY, "humanize", "plain/once", "--out", "plain/twice")
    size = sum(len(suite["text"]) for suite in suites) / len(suites) / 1000
    print(f"the rules, unverified: {rate:.0f} suites of {size:.1f} kB in a second of processor time (target 100)")
    print(f"a second pass changes {'nothing' if is_settled else 'SOMETHING'}\n")
    return rate >= 100 and is_settled


def main() -> None:
    parts = {"rules": bench_rules, "checks": bench_checks, "matrix": bench_matrix, "pit": compare_with_pit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    WORK.mkdir(parents=True, exist_ok=True)
    suitelab("run", ROOT / "bench" / "suites.yaml", "--out", RESULTS)
    # So that no download is timed.
    generated_suites()[0][0].our_matrix()
    met = [bench() for name, bench in parts.items() if only in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
