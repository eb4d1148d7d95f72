"""Compares our coverage with failing tests included with JaCoCo's own agent and command line.

The suites are GPT-4o's and Mistral's from a clone of github.com/Cwendkuuni/CCTR, for classes of Commons Lang. The
first five with a failing test are compared. Exits 1 if any figure differs.
"""

import argparse
import csv
import json
import math
import random
import re
import shutil
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from peers import JAVA, Suite, path, tool
from workshop import BINARY, WORK, artifact, run

LIBRARY = "org.apache.commons:commons-lang3:3.3.2"
SUITES = "LLM-Generated-Test-Suite/Generated-Test-Suite-Compilable/SF110-Compilable-OK"
FOLDER = WORK / "coverage"
COMPARED = 5
COUNTERS = ["instruction", "line", "branch", "method"]


def drawn_files(clone: Path) -> list[str]:
    """One suite for each class and model, in an order that the seed fixes."""
    listed = run("git", "-C", clone, "ls-tree", "-r", "--name-only", "HEAD", SUITES).splitlines()
    files = [file for file in listed if re.search(r"/org/apache/commons/lang3/.*Test\.java$", file)]
    random.Random(1).shuffle(files)
    return list({(Path(file).name, "/GPT/" in file): file for file in files}.values())


def our_record(suite: Suite) -> dict[str, str]:
    experiment = {
        "subjects": [{"name": "lang", "classpath": str(suite.libraries[0]), "classes": suite.target}],
        "generators": {"model": {"folder": "suite"}},
    }
    (FOLDER / "e.yaml").write_text(json.dumps(experiment))
    run(BINARY, "run", FOLDER / "e.yaml", "--out", FOLDER / "results")
    with (FOLDER / "results" / "records.csv").open(newline="") as file:
        return next(csv.DictReader(file))


def jacocos_shares(suite: Suite) -> list[float]:
    suite.compile()
    data, report, classes = FOLDER / "jacoco.exec", FOLDER / "jacoco.xml", FOLDER / "classes"
    # The agent adds a field to each class that it instruments, which a subject that uses reflection would see.
    agent = f"-javaagent:{tool('org.jacoco.agent')}=destfile={data},includes={suite.target}:{suite.target}$*"
    junit = "-cp", path(*suite.class_path()), "org.junit.runner.JUnitCore", suite.name
    run(JAVA / "java", "-ea", agent, *junit, check=False)
    with zipfile.ZipFile(suite.libraries[0]) as jar:
        own = re.compile(re.escape(suite.target.replace(".", "/")) + r"(\$.*)?\.class")
        jar.extractall(classes, [name for name in jar.namelist() if own.fullmatch(name)])
    run(JAVA / "java", "-jar", tool("org.jacoco.cli"), "report", data, "--classfiles", classes, "--xml", report)
    shares = {}
    for counter in ElementTree.parse(report).findall("counter"):
        covered, missed = int(counter.attrib["covered"]), int(counter.attrib["missed"])
        shares[counter.attrib["type"].lower()] = covered / (covered + missed)
    return [shares[name] for name in COUNTERS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    clone = parser.parse_args().clone.resolve()
    WORK.mkdir(parents=True, exist_ok=True)
    print("| Class | Failing tests | Lines, passing tests | Lines, all tests | JaCoCo | All four equal |")
    print("| --- | --- | --- | --- | --- | --- |")
    results: list[bool] = []
    for name in drawn_files(clone):
        shutil.rmtree(FOLDER, ignore_errors=True)
        file = FOLDER / "suite" / Path(name).name
        file.parent.mkdir(parents=True)
        file.write_text(run("git", "-C", clone, "show", f"HEAD:{name}"))
        target = name[name.index("org/apache") :].removesuffix("Test.java").replace("/", ".")
        suite = Suite(file, target, [artifact(LIBRARY)])
        record = our_record(suite)
        if record["cause"] != "tests_failed":
            continue
        ours = [float(record[f"all_tests_{counter}_coverage"]) for counter in COUNTERS]
        theirs = jacocos_shares(suite)
        results.append(all(map(math.isclose, ours, theirs)))
        lines = " | ".join(f"{share:.1%}" for share in (float(record["line_coverage"]), ours[1], theirs[1]))
        print(f"| {target.rpartition('.')[2]} | {record['tests_failed']} | {lines} | {results[-1]} |")
        if len(results) == COMPARED:
            break
    sys.exit(len(results) < COMPARED or not all(results))


if __name__ == "__main__":
    main()
