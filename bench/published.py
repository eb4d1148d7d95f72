"""Gives a verdict on each of the 15 rewrites that the CTSES replication package published.
Then keeps the safe part of each, as `humanize --from` does, and gives a verdict on that.

The suites were generated on Defects4J's buggy revisions. Those and SF110 are found as docs/datasets.md says. Where a
bug's project needs an installed Defects4J, the nearest release on which the suite compiles stands in.
"""

import argparse
import csv
import json
import re
import shutil
from pathlib import Path
from typing import Any

from workshop import BINARY, WORK, run

RELEASES = {
    "commons-lang": "org.apache.commons:commons-lang3:3.3.2",
    "24_saxpath": "saxpath:saxpath:1.0-FCS",
    "JacksonCore": "com.fasterxml.jackson.core:jackson-core:2.3.0",
    "Time": "joda-time:joda-time:2.3",
    "Mockito": "org.mockito:mockito-core:2.0.31-beta",
}
# The suite that is labelled Compress 16 calls a constructor which that revision lacks, and Compress 29 has.
RELABELLED = {"Compress-16": "Compress-29"}
COLUMNS = ["verdict", "tests_preserved", "tests_not_preserved", "tests_unchecked", "kills_lost", "observations_lost"]
RESTORED = ["verdict", "rewrite_tests", "rewrite_tests_kept"]


def subject(pair: dict[str, Any]) -> dict[str, str]:
    project = pair["project_name"]
    if project in RELEASES:
        return {"maven": RELEASES[project]}
    if pair["dataset"] != "Defects4J":
        return {"sf110": project}
    bug = f"{project}-{pair['bug_id']}"
    return {"defects4j": f"{RELABELLED.get(bug, bug)}b"}


def write_experiment(pair: dict[str, Any], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    suite = f"{pair['class']}_ESTest"
    for side, text in (("old", pair["original_test"]), ("new", pair["refactored_test"])):
        (folder / side).mkdir(parents=True)
        (folder / side / f"{suite}.java").write_text(text)
    rewrite = {"folder": {"name": "rewrite", "path": "new"}}
    experiment = {
        "subjects": [{**subject(pair), "classes": [f"{pair['fqdn']}.{pair['class']}".lstrip(".")]}],
        "generators": {"published": {"folder": "old"}},
        "approaches": [rewrite, {"chain": [rewrite, "restore"]}],
    }
    (folder / "pair.yaml").write_text(json.dumps(experiment))
    return folder / "pair.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of pairs.jsonl")
    lines = (parser.parse_args().data / "pairs.jsonl").read_text().splitlines()
    print(
        f"| Class | Subject | Model | {' | '.join(COLUMNS)} | restored: {' | '.join(RESTORED)} | detail |", flush=True
    )
    for number, pair in enumerate(map(json.loads, lines), start=1):
        folder = WORK / "published" / str(number)
        run(BINARY, "run", write_experiment(pair, folder), "--out", folder / "out", check=False)
        with (folder / "out" / "records.csv").open(newline="") as file:
            _, record, restored = csv.DictReader(file)
        source = re.sub(r".*:(.*):", r"\1 ", next(iter(subject(pair).values())))
        cells = [pair["class"], source, pair["model"], *(record[name] for name in COLUMNS)]
        cells += [*(restored[name] for name in RESTORED), record["detail"][:100]]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
