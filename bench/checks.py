"""Times suitelab's checks, mutation matrix, `verify` and rules beside the plain tools, and compares their results.

Both sides get one job and are timed by the clock, with their start-up. suitelab starts each measurement with an empty
store. Exits 1 if a target is missed or a result differs.
"""

import argparse
import csv
import json
import random
import resource
import shutil
import statistics
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import edits
import java_tests
import modules
from peers import Matrix, Suite, pit_matrix, suitelab
from workshop import BINARY, HOME, ROOT, WORK, Stopwatch, artifact, empty_store, run

SEED = 1
RESULTS = WORK / "results"
SUITES = ROOT / "bench" / "suites.yaml"
# Commons Lang moved from JUnit 4 to JUnit 5 between these releases.
DEVELOPER_RELEASES = ["3.4", "3.12.0"]
SUITES_PER_RELEASE = 3
# In bytes. These are classes of about 100 to 400 lines of code.
CLASS_SIZES = range(4_000, 12_000)


def verdict(what: str, ours: Stopwatch, theirs: Stopwatch, target: float, differences: int) -> bool:
    ratio = theirs.seconds / ours.seconds
    met = ratio >= target and differences == 0
    print(f"{what}: {ours.seconds:.1f} s against {theirs.seconds:.1f} s, {ratio:.1f} times faster (target {target})")
    print(f"{differences} differences: {'met' if met else 'MISSED'}\n", flush=True)
    return met


def check_generated_suites() -> None:
    shutil.rmtree(RESULTS, ignore_errors=True)
    shutil.copytree(ROOT / "results" / "sf110" / "recording", RESULTS / "recording")
    suitelab("run", SUITES, "--out", RESULTS, "--replay")


def generated_suites() -> list[tuple[Suite, dict[str, str]]]:
    with (RESULTS / "records.csv").open(newline="") as file:
        records = [row for row in csv.DictReader(file) if row["compiles"] == "true"]
    suites = []
    for row in records:
        own_jar = next((HOME / "store" / "artifacts").glob(f"*/0000-{row['project']}.jar"))
        source = next((RESULTS / "suites" / row["cell"]).glob("*_ESTest.java"))
        suites.append((Suite(source, row["class"], sorted(own_jar.parent.glob("0*.jar"))), row))
    return suites


def bench_checks() -> bool:
    ours, theirs, differences = Stopwatch(), Stopwatch(), 0
    empty_store()
    with ours:
        check_generated_suites()
    for suite, record in generated_suites():
        # Once for a class, not for each suite, so the peer is not charged for it.
        suite.instrument()
        with theirs:
            failures, covered = suite.cover()
        same = len(failures) == int(record["tests_failed"])
        # For a suite with a failing test, our counts are those of the passing tests alone.
        if not failures:
            same &= covered == [record[f"{name}_covered"] for name in ("instructions", "lines", "branches")]
        if not same:
            print(f"  {suite.name} differs: {len(failures)} failures, and it covers {covered}")
            differences += 1
    return verdict(f"compile, run and coverage of {len(generated_suites())} suites", ours, theirs, 4, differences)


def report_differences(ours: Matrix, theirs: Matrix) -> int:
    different = [key for key in sorted({*ours, *theirs}) if ours.get(key) != theirs.get(key)]
    for key in different:
        mine, other = (set(matrix.get(key, {"": "absent"}).items()) for matrix in (ours, theirs))
        print(f"  {key}: only ours {sorted(mine - other)[:4]}, only theirs {sorted(other - mine)[:4]}")
    return len(different)


def developer_suites() -> list[Suite]:
    """A seeded draw from the suites that pass with no other file of their project."""
    suites = []
    for release in DEVELOPER_RELEASES:
        library = artifact(f"org.apache.commons:commons-lang3:{release}")
        with zipfile.ZipFile(library) as jar:
            names = [
                entry.filename.removesuffix(".class") for entry in jar.infolist() if entry.file_size in CLASS_SIZES
            ]
        random.Random(SEED).shuffle(names)
        drawn: list[Suite] = []
        with zipfile.ZipFile(artifact(f"org.apache.commons:commons-lang3:{release}:jar:test-sources")) as jar:
            for name in names:
                if len(drawn) < SUITES_PER_RELEASE and f"{name}Test.java" in jar.namelist():
                    folder = WORK / "sources" / release / Path(name).name
                    suite = Suite(Path(jar.extract(f"{name}Test.java", folder)), name.replace("/", "."), [library])
                    verdict = run(BINARY, "verify", suite.file, suite.file, *suite.options(), check=False)
                    if verdict.startswith("preserved") and "not checked" not in verdict.partition("\n")[0]:
                        drawn.append(suite)
        suites += drawn
    return suites


def bench_developer_matrix() -> bool:
    ours, theirs, differences, is_never_slower = Stopwatch(), Stopwatch(), 0, True
    for suite in developer_suites():
        empty_store()
        with ours:
            own = suite.our_matrix()
        with theirs:
            suite.compile()
            report = suite.pit("--fullMutationMatrix", "true")
        pits = pit_matrix(report)
        hangs = {key for key, row in own.items() if key not in pits and "timed_out" in row.values()}
        # PIT gives what a static initialiser reaches to the first test alone. A new JVM gives it to all.
        tests = {test for row in own.values() for test in row}
        static = {key for key, row in own.items() if set(row) == tests and set(pits.get(key, row)) < tests}
        compared = ({key: row for key, row in matrix.items() if key not in hangs | static} for matrix in (own, pits))
        differences += report_differences(*compared)
        is_never_slower &= ours.last <= theirs.last
        print(f"{suite.name}: {len(own)} mutants, {ours.last:.1f} s against {theirs.last:.1f} s")
        print(f"  set aside: {len(hangs)} that hang, {len(static)} reached from a static initialiser", flush=True)
    return verdict("the matrix of a developer's suite", ours, theirs, 3, differences) and is_never_slower


def with_one_test_changed(suite: Suite) -> Suite:
    text = suite.file.read_text()
    ways = [edits.HARMLESS[name] for name in ("a message added", "a value given a name")]
    choices = [(test, edited) for test in java_tests.tests_in(text) for way in ways for edited in way(test)]
    test, edited = random.Random(SEED).choice(choices)
    file = WORK / "edited" / suite.file.name
    shutil.rmtree(file.parent, ignore_errors=True)
    file.parent.mkdir()
    file.write_text(text[: test.start] + edited + text[test.start + len(test.text) :])
    return Suite(file, suite.target, suite.libraries)


def bench_verify() -> bool:
    ours, theirs, differences = Stopwatch(), Stopwatch(), 0
    for suite in developer_suites():
        edited = with_one_test_changed(suite)
        empty_store()
        with ours:
            printed = run(BINARY, "verify", suite.file, edited.file, *suite.options(), "--jobs", "1", check=False)
        with theirs:
            for version in (suite, edited):
                version.compile()
                version.pit()
        differences += not printed.startswith("preserved")
        print(f"{suite.name}: {ours.last:.1f} s against {theirs.last:.1f} s", flush=True)
    return verdict("`verify` with one test changed", ours, theirs, 8, differences)


def bench_modules(chosen: list[modules.Module]) -> bool:
    ratios, differences = [], 0
    for module in chosen:
        ours, theirs = Stopwatch(), Stopwatch()
        module.unpack()
        empty_store()
        with ours:
            own = module.our_matrix()
        with theirs:
            statuses = module.pit()
        ratios.append(theirs.seconds / ours.seconds)
        pairs = sum(map(len, own.values()))
        print(f"{module.name}: {len(own)} mutants, {pairs} pairs, {ours.seconds:.1f} s against {theirs.seconds:.1f} s")
        print(f"  {ratios[-1]:.1f} times faster", flush=True)
        differences += modules.report_differences_from_pit(module, own, statuses)
    mean = statistics.geometric_mean(ratios)
    met = mean >= 20 and min(ratios) >= 5 and differences == 0
    print(f"the matrix of a whole module: {mean:.1f} times faster (target 20), and {min(ratios):.1f} at least (5)")
    print(f"{differences} differences: {'met' if met else 'MISSED'}\n", flush=True)
    return met


def compare_with_new_loaders(chosen: list[modules.Module]) -> bool:
    """It times nothing."""
    differences = 0
    for module in chosen:
        module.unpack()
        quick = module.our_matrix(jobs=2)
        different = report_differences(quick, module.our_matrix("--fresh-loaders", jobs=2))
        print(
            f"{module.name}: {sum(map(len, quick.values()))} pairs; {different} mutants differ from new loaders",
            flush=True,
        )
        differences += different
    return differences == 0


def bench_jobs() -> bool:
    """On the module that takes longest."""
    one, two = Stopwatch(), Stopwatch()
    module = modules.VALIDATOR
    module.unpack()
    matrices = []
    for jobs, stopwatch in ((1, one), (2, two)):
        empty_store()
        with stopwatch:
            matrices.append(module.our_matrix(jobs=jobs))
    return verdict(f"two jobs beside one, on {module.name}", two, one, 1.6, report_differences(*matrices))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bench_rules() -> bool:
    shutil.rmtree(WORK / "plain", ignore_errors=True)
    recordings = [ROOT / "results" / name / "recording" for name in ("defects4j", "sf110")]
    outcomes = [
        json.loads(file.read_text())["value"]["outcome"] for top in recordings for file in top.glob("suites/*.json")
    ]
    suites = [outcome["Ok"]["suite"] for outcome in outcomes if "Ok" in outcome]
    for index, suite in enumerate(suites):
        (WORK / "plain" / "in" / str(index)).mkdir(parents=True)
        (WORK / "plain" / "in" / str(index) / suite["name"]).write_text(suite["text"])
    used = processor_seconds()
    run(BINARY, "humanize", "plain/in", "--out", "plain/once", "--quiet")
    rate = len(suites) / (processor_seconds() - used)
    is_settled = not run(BINARY, "humanize", "plain/once", "--out", "plain/twice")
    size = sum(len(suite["text"]) for suite in suites) / len(suites) / 1000
    print(f"the rules, unverified: {rate:.0f} suites of {size:.1f} kB in a second of processor time")
    print(f"a second pass changes {'nothing' if is_settled else 'SOMETHING'}\n")
    return is_settled


def main() -> None:
    parts: dict[str, Callable[[], bool]] = {
        "rules": bench_rules,
        "checks": bench_checks,
        "pit": bench_developer_matrix,
        "verify": bench_verify,
        "modules": lambda: bench_modules(chosen),
        "jobs": bench_jobs,
        "loaders": lambda: compare_with_new_loaders(chosen),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    by_name = {module.name: module for module in modules.ALL}
    parser.add_argument("--module", choices=by_name, action="append", help="instead of all six")
    arguments = parser.parse_args()
    only = arguments.only or parts
    chosen = [by_name[name] for name in arguments.module or by_name]
    WORK.mkdir(parents=True, exist_ok=True)
    # So that no download is timed.
    check_generated_suites()
    generated_suites()[0][0].our_matrix()
    met = [parts[name]() for name in only]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
