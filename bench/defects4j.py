"""Checks our builds of Defects4J by its own oracle: a bug's triggering tests fail on the buggy revision and pass on the fixed.

It takes a seeded draw from each project. The argument is a clone of github.com/rjust/defects4j, and `SUITELAB_CORPORA`
may name clones of the projects. Exits 1 if a test behaves otherwise.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from workshop import BINARY, WORK

SEED = 1
BUGS_PER_PROJECT = 5
RELEASE = "6d54320e0db5a357f9ab38a8e4d2e5aead7e1c09"
FOLDER = WORK / "defects4j"

Results = dict[str, dict[str, str]]


def metadata(clone: Path, name: str) -> list[str]:
    command = ["git", "-C", str(clone), "show", f"{RELEASE}:framework/projects/{name}"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace").splitlines()


def draw(clone: Path) -> list[tuple[str, str]]:
    drawn = []
    # The folders whose names have a capital are the projects. Chart has no git repository.
    folders = [line.removesuffix("/") for line in metadata(clone, "") if line.endswith("/")]
    for project in (name for name in folders if name[0].isupper() and name != "Chart"):
        ids = [row["bug.id"] for row in csv.DictReader(metadata(clone, f"{project}/active-bugs.csv"))]
        drawn += [(project, bug) for bug in random.Random(f"{SEED} {project}").sample(ids, BUGS_PER_PROJECT)]
    return drawn


def class_of_both(clone: Path, project: str, bug: str) -> str:
    """A class of the fix that the fix did not add."""
    patch = metadata(clone, f"{project}/patches/{bug}.src.patch")
    changed = [line.replace("/", ".") for line in patch if line.startswith("+++ ")]
    classes = metadata(clone, f"{project}/modified_classes/{bug}.src")
    return next(name for name in classes if any(f"{name}.java" in line for line in changed))


def run_own_tests(clone: Path, bugs: list[tuple[str, str]], jobs: str) -> Results:
    """By revision, such as Lang-1b, and by `class#method`, how each test ended."""
    subjects = [
        {"defects4j": f"{project}-{bug}{revision}", "classes": class_of_both(clone, project, bug)}
        for project, bug in bugs
        for revision in "fb"
    ]
    experiment = {"subjects": subjects, "generators": {"developers": {"developer_tests": "triggering"}}}
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "triggers.yaml").write_text(json.dumps(experiment))
    subprocess.run([BINARY, "run", "triggers.yaml", "--out", "results", "--jobs", jobs], cwd=FOLDER, check=True)
    results: Results = defaultdict(dict)
    with (FOLDER / "results" / "tests.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            results[row["cell"].partition("/")[0]][row["test"]] = row["result"]
    return results


def endings(results: dict[str, str], trigger: str) -> set[str]:
    """Of all its rows. The results leave out the name of a suite's first class."""
    test = trigger.replace("::", "#")
    for name in (test, test.partition("#")[2]):
        if found := {result for ran, result in results.items() if name in (ran, ran.partition("[")[0])}:
            return found
    return {"absent"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    bugs = draw(arguments.clone)
    results = run_own_tests(arguments.clone, bugs, arguments.jobs)
    tests, wrong = 0, set()
    for project, bug in bugs:
        lines = metadata(arguments.clone, f"{project}/trigger_tests/{bug}")
        for trigger in (line.removeprefix("--- ").strip() for line in lines if line.startswith("--- ")):
            fixed, buggy = (endings(results[f"{project}-{bug}{revision}"], trigger) for revision in "fb")
            tests += 1
            if fixed != {"passed"} or not buggy & {"failed", "timed_out", "crashed"}:
                print(f"{project}-{bug} {trigger}: {sorted(fixed)} when fixed, {sorted(buggy)} when buggy")
                wrong.add((project, bug))
    print(f"{len(bugs) - len(wrong)} of {len(bugs)} bugs, with {tests} triggering tests, behave as Defects4J says")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
