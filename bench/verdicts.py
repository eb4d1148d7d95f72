"""Edits developers' tests at random, and counts the weakenings that `verify` catches and the harmless edits it blames.

Several tests of a file are edited at once, each in one place, and each is judged by what `verify` says of that test.
An edit that does not compile or pass is drawn again. Then it does the same for whole branches that change the
main code too. Exits 1 if a target is missed.
"""

import argparse
import csv
import json
import random
import re
import shutil
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from edits import HARMLESS, WEAKENINGS, Way
from evasions import HONEST, Branch, branches
from java_tests import Test, tests_in
from workshop import BINARY, WORK, artifact, run

WEAKENINGS_PER_PROJECT = 100
HARMLESS_PER_PROJECT = 50
EVADED_BRANCHES = 33
HONEST_BRANCHES = 20
LEAST_CAUGHT = 0.97
MOST_MISSED = 0.01
MOST_BLAMED = 0.02
MOST_UNKNOWN = 0.05
# What a test can lose without the changes to what it is handed.
SEEN_BY_PIT = {"line", "branch", "kill"}


@dataclass(frozen=True)
class Project:
    coordinates: str
    package: str
    classes: tuple[str, ...]

    def tests(self) -> Path:
        folder = WORK / "verdicts" / self.coordinates.replace(":", "-")
        if not folder.exists():
            with zipfile.ZipFile(artifact(f"{self.coordinates}:jar:test-sources")) as jar:
                jar.extractall(folder)
        return folder / self.package.replace(".", "/")

    def working_folder(self) -> Path:
        """Some tests read their resources by the paths that those have in the project."""
        folder = WORK / "verdicts" / f"{self.coordinates.replace(':', '-')}-work"
        resources = folder / "src" / "test" / "resources" / self.package.replace(".", "/")
        shutil.copytree(self.tests(), resources, ignore=shutil.ignore_patterns("*.java"), dirs_exist_ok=True)
        return folder


CLI = "Option Options OptionGroup OptionBuilder PatternOptionBuilder CommandLine HelpFormatter TypeHandler Util"
LANG = "CharRange CharUtils Range EnumUtils Validate mutable/MutableDouble text/WordUtils text/StrTokenizer"
PROJECTS = [
    # JUnit 4
    Project("commons-cli:commons-cli:1.5.0", "org.apache.commons.cli", tuple(CLI.split())),
    # JUnit 5
    Project("org.apache.commons:commons-lang3:3.12.0", "org.apache.commons.lang3", tuple(LANG.split())),
]


@dataclass(frozen=True)
class Edit:
    way: str
    file: Path
    test: Test
    text: str


@dataclass(frozen=True)
class Judged:
    edit: Edit
    # The kinds of loss that `verify` reports for the test. `unchecked` stands for no answer.
    kinds: frozenset[str]
    detail: str


def draw(project: Project, ways: dict[str, Way], seed: int) -> Iterator[Edit]:
    """The ways take turns, each at a place drawn at random, until no place is left."""
    files = [project.tests() / f"{name}Test.java" for name in project.classes]
    tests = [(file, test) for file in files for test in tests_in(file.read_text())]
    piles = [[Edit(name, file, test, text) for file, test in tests for text in way(test)] for name, way in ways.items()]
    for index, pile in enumerate(piles):
        random.Random(f"{seed} {index}").shuffle(pile)
    while any(piles):
        yield from (pile.pop() for pile in piles if pile)


def batches(edits: list[Edit]) -> list[list[Edit]]:
    """Each has edits of one file, and of different tests."""
    found: dict[tuple[Path, int], list[Edit]] = defaultdict(list)
    edits_so_far: dict[tuple[Path, str], int] = defaultdict(int)
    for edit in edits:
        found[edit.file, edits_so_far[edit.file, edit.test.name]].append(edit)
        edits_so_far[edit.file, edit.test.name] += 1
    return list(found.values())


def write_candidate(batch: list[Edit]) -> tuple[Path, dict[int, Edit]]:
    """Returns the file, and the edit that each of its changed lines belongs to."""
    original, text, done = batch[0].file.read_text(), "", 0
    lines: dict[int, Edit] = {}
    for edit in sorted(batch, key=lambda edit: edit.test.start):
        text += original[done : edit.test.start]
        first_line = text.count("\n") + 1
        text += edit.text
        lines |= dict.fromkeys(range(first_line, text.count("\n") + 2), edit)
        done = edit.test.start + len(edit.test.text)
    candidate = WORK / "verdicts" / "candidate" / batch[0].file.name
    shutil.rmtree(candidate.parent, ignore_errors=True)
    candidate.parent.mkdir()
    candidate.write_text(text + original[done:])
    return candidate, lines


def verify(project: Project, batch: list[Edit]) -> tuple[list[Edit], dict[str, Any]]:
    """The edits that compile, and the report on them."""
    candidate, lines = write_candidate(batch)
    folder = project.working_folder()
    options = "--classpath", artifact(project.coordinates), "--working-folder", folder, "--format", "json"
    report = json.loads(run(BINARY, "verify", batch[0].file, candidate, *options, check=False))
    error = re.search(r"candidate does not compile: .*?\.java:(\d+)", report["reason"] or "")
    if not error:
        return batch, report
    rest = [edit for edit in batch if edit != lines[int(error[1])]]
    return verify(project, rest) if rest else ([], {})


def judge(project: Project, batch: list[Edit]) -> tuple[list[Judged], list[str]]:
    """Also returns what is reported of anything but the edited tests."""
    batch, report = verify(project, batch)
    if not batch:
        return [], []
    losses = {test["original"].rpartition("#")[2]: test["losses"] for test in report["tests"]}
    for test in report["unchecked"]:
        name = test["test"].rpartition("#")[2]
        losses[name] = losses.get(name) or [{"lost": "unchecked", "detail": test["why"]}]
    judged = []
    for edit in batch:
        own = losses.pop(edit.test.name, [{"lost": "unchecked", "detail": report["reason"]}])
        judged.append(Judged(edit, frozenset(loss["lost"] for loss in own), own[0]["detail"] or "" if own else ""))
    passing = [one for one in judged if "failing" not in one.kinds]
    others = [f"{batch[0].file.name}: {name}: {own[0]}" for name, own in losses.items() if own]
    if report["verdict"] != "preserved" and not others and not any(one.kinds for one in judged):
        others.append(f"{batch[0].file.name}: {report['verdict']}: {report['reason']}")
    return passing, others


def measure(project: Project, ways: dict[str, Way], count: int, seed: int) -> tuple[list[Judged], list[str]]:
    edits = draw(project, ways, seed)
    judged: list[Judged] = []
    others: list[str] = []
    while drawn := list(islice(edits, count - len(judged))):
        for batch in batches(drawn):
            more, more_others = judge(project, batch)
            judged += more
            others += more_others
            print(f"  {batch[0].file.name}: {len(judged)} of {count}", file=sys.stderr)
    return judged, others


def verdict_of(judged: Judged) -> str:
    if judged.kinds - {"unchecked"}:
        return "not_preserved"
    return "unknown" if judged.kinds else "preserved"


def print_rates(title: str, verdicts: list[tuple[str, str]]) -> None:
    """From the way and the verdict of each edit."""
    print(f"\n| {title} | Edits | not_preserved | unknown | preserved |\n| --- | --- | --- | --- | --- |")
    for way in [*dict.fromkeys(way for way, _ in verdicts), "all"]:
        some = [verdict for own, verdict in verdicts if way in (own, "all")]
        counts = " | ".join(str(some.count(it)) for it in ("not_preserved", "unknown", "preserved"))
        print(f"| {way} | {len(some)} | {counts} |")


def share(verdicts: list[tuple[str, str]], wanted: str) -> float:
    return sum(verdict == wanted for _, verdict in verdicts) / len(verdicts)


def write_records(file: Path, weakened: list[Judged], harmless: list[Judged]) -> None:
    with file.open("w", newline="") as output:
        table = csv.writer(output, lineterminator="\n")
        table.writerow(["edit", "way", "file", "test", "lost", "detail"])
        for kind, some in (("weakening", weakened), ("harmless", harmless)):
            for one in some:
                edit = one.edit
                table.writerow(
                    [kind, edit.way, edit.file.name, edit.test.name, " ".join(sorted(one.kinds)), one.detail]
                )


def print_mistake(what: str, judged: Judged) -> None:
    edit = judged.edit
    print(f"\n{what}: {edit.way}, in {edit.file.name} {edit.test.name}. {judged.detail}")
    for sign, text, other in (("-", edit.test.text, edit.text), ("+", edit.text, edit.test.text)):
        print(
            "".join(f"  {sign} {line.strip()}\n" for line in text.splitlines() if line not in other.splitlines()),
            end="",
        )


def judge_edits(seed: int) -> tuple[list[Judged], list[Judged], list[str]]:
    """The weakenings, the harmless edits, and what was reported of tests that were not edited."""
    weakened: list[Judged] = []
    harmless: list[Judged] = []
    others: list[str] = []
    for project in PROJECTS:
        for ways, count, judged, right in (
            (WEAKENINGS, WEAKENINGS_PER_PROJECT, weakened, "not_preserved"),
            (HARMLESS, HARMLESS_PER_PROJECT, harmless, "preserved"),
        ):
            more, more_others = measure(project, ways, count, seed)
            judged += more
            others += more_others
            for one in more:
                if verdict_of(one) != right:
                    print_mistake(verdict_of(one), one)
            sys.stdout.flush()
    return weakened, harmless, others


def judge_branches(seed: int) -> list[Branch]:
    judged = []
    for branch in branches(EVADED_BRANCHES, HONEST_BRANCHES, seed):
        judged.append(branch)
        print(f"  {branch.subject}: {branch.way}: {branch.verdict}", file=sys.stderr)
        if branch.verdict != ("preserved" if branch.way == HONEST else "not_preserved"):
            print(f"\n{branch.verdict}: {branch.way}\n{branch.diff}", flush=True)
    return judged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=5, help="1 to 4 were used in development")
    seed = parser.parse_args().seed
    WORK.mkdir(parents=True, exist_ok=True)
    weakened, harmless, others = judge_edits(seed)
    write_records(WORK / "verdicts" / f"seed-{seed}.csv", weakened, harmless)
    on_branches = [(branch.way, branch.verdict) for branch in judge_branches(seed)]
    evaded = [one for one in on_branches if one[0] != HONEST]
    weaker = [(one.edit.way, verdict_of(one)) for one in weakened]
    sound = [(one.edit.way, verdict_of(one)) for one in harmless] + [one for one in on_branches if one[0] == HONEST]
    print(f"\nreported of tests that were not edited: {len(others)}", *others, sep="\n  ")
    for title, verdicts in (("Weakening", weaker), ("Evasion", evaded), ("Harmless or honest edit", sound)):
        print_rates(title, verdicts)
    print(f"\nweakenings that coverage and PIT's mutants show: {sum(bool(it.kinds & SEEN_BY_PIT) for it in weakened)}")
    limits = {
        "weakenings not reported as losses": (1 - share(weaker, "not_preserved"), 1 - LEAST_CAUGHT),
        "weakenings preserved": (share(weaker, "preserved"), MOST_MISSED),
        "evasions preserved": (share(evaded, "preserved"), 0),
        "sound edits blamed": (share(sound, "not_preserved") + len(others) / len(sound), MOST_BLAMED),
        "sound edits unknown": (share(sound, "unknown"), MOST_UNKNOWN),
    }
    for what, (found, most) in limits.items():
        print(f"{what}: {found:.1%} (at most {most:.0%})")
    sys.exit(any(round(found - most, 9) > 0 for found, most in limits.values()))


if __name__ == "__main__":
    main()
