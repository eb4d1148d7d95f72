"""Sets our compile results for CCTR's answers beside the list of suites that compiled for its authors.

It reads the records of experiments/published-answers.yaml and the file names in a clone of
github.com/Cwendkuuni/CCTR. It prints a summary, and writes both results for every suite beside the records.
"""

import argparse
import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workshop import ROOT

RESULTS = ROOT / "results" / "published-answers"
COMPILABLE = "LLM-Generated-Test-Suite/Generated-Test-Suite-Compilable"
MODEL_FOLDERS = {"gpt-4o": "GPT", "mistral-large": "MISTRAL"}


class Answer(NamedTuple):
    """One answer, as the authors' folders name it. SF110's classes have no bug."""

    model: str
    project: str
    simple_name: str
    bug: str
    iteration: str


class Row(NamedTuple):
    cell: str
    dataset: str
    generator: str
    compiles_here: bool
    compiles_for_authors: bool
    cause: str


def compiled_for_authors(clone: Path) -> set[Answer]:
    command: list[str | Path] = ["git", "-C", clone, "ls-tree", "-r", "--name-only", "HEAD", COMPILABLE]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if not listed:
        sys.exit(f"{clone} is no clone of github.com/Cwendkuuni/CCTR: git finds no {COMPILABLE} there")
    answers = set()
    for file in listed.splitlines():
        if not file.endswith(".java"):
            continue
        dataset, model, project, simple_name, *rest = PurePosixPath(file).relative_to(COMPILABLE).parts
        if dataset.startswith("Defects4J"):
            answers.add(Answer(model, project, simple_name, bug=rest[0], iteration=rest[1]))
        else:
            # The compiled copies number their projects, as in `107_weka`, and the raw answers do not.
            answers.add(Answer(model, without_number(project), simple_name, bug="", iteration=rest[0]))
    return answers


def without_number(project: str) -> str:
    number, _, name = project.partition("_")
    return name if number.isdigit() else project


def answer_of(record: dict[str, str]) -> Answer:
    _, project, simple_name, bug, iteration, _ = PurePosixPath(record["imported_from"]).parts
    model = MODEL_FOLDERS[record["generator"]]
    return Answer(model, without_number(project), simple_name, "" if bug == "null" else bug, iteration)


def compared(authors: set[Answer]) -> list[Row]:
    with (RESULTS / "records.csv").open(newline="") as file:
        records = [record for record in csv.DictReader(file) if record["imported_from"]]
    return [
        Row(
            record["cell"],
            record["dataset"],
            record["generator"],
            compiles_here=record["compiles"] == "true",
            compiles_for_authors=answer_of(record) in authors,
            cause=record["cause"],
        )
        for record in records
        if record["approach"] == "original"
    ]


def print_summary(rows: list[Row]) -> None:
    print("| Dataset | Model | Answers | Compile here | For the authors | Only here | Only for the authors |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for dataset, generator in sorted({(row.dataset, row.generator) for row in rows}):
        group = [row for row in rows if (row.dataset, row.generator) == (dataset, generator)]
        counts = Counter((row.compiles_here, row.compiles_for_authors) for row in group)
        only_here = counts[True, False]
        only_theirs = counts[False, True]
        shares = [counts[True, True] + only for only in (only_here, only_theirs)]
        rates = " | ".join(f"{share} ({share / len(group):.1%})" for share in shares)
        print(f"| {dataset} | {generator} | {len(group)} | {rates} | {only_here} | {only_theirs} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    rows = compared(compiled_for_authors(parser.parse_args().clone))
    with (RESULTS / "beside-the-authors.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *rows])
    print_summary(rows)


if __name__ == "__main__":
    main()
