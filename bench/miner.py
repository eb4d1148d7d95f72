"""Scores the miner of contexts on the held-out labels, with the published sources of their libraries."""

import csv
import zipfile

from workshop import BINARY, ROOT, WORK, artifact, run

LABELS = ROOT / "datasets" / "contexts-held-out.csv"


def main() -> None:
    sources = WORK / "miner"
    sources.mkdir(parents=True, exist_ok=True)
    with LABELS.open(newline="") as file:
        projects = {row["project"] for row in csv.DictReader(file)}
    for project in projects:
        with zipfile.ZipFile(artifact(f"{project}:jar:sources")) as jar:
            jar.extractall(sources, [name for name in jar.namelist() if name.endswith(".java")])
    print(run(BINARY, "inputs", "score", sources, "--labels", LABELS), end="")


if __name__ == "__main__":
    main()
