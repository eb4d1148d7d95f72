"""Times `suitelab compare` and `suitelab measure` beside their peers, on the same files in one run.

Needs `java` and `mvn` for PMD and the suites. Exits 1 if a target is missed.
"""

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from codebleu import calc_codebleu
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
SUITELAB = ROOT / "target" / "release" / "suitelab"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"
PMD_VERSION = "7.3.0"
# A pair is one test class in two releases, so it differs as people really change tests.
RELEASES = [
    ("org.apache.commons:commons-lang3", "3.4", "3.12.0"),
    ("org.apache.commons:commons-collections4", "4.0", "4.4"),
    ("commons-io:commons-io", "2.4", "2.11.0"),
    ("commons-codec:commons-codec", "1.10", "1.15"),
]
# The sizes of the TestHumanizer suites. Larger files would flatter us: the peers' ROUGE-L is quadratic.
SUITE_BYTES = range(1_000, 40_000)
RULESET = """<ruleset name="cyclomatic" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0">
<description>The complexity of every method</description>
<rule ref="category/java/design.xml/CyclomaticComplexity">
<properties><property name="methodReportLevel" value="1"/></properties></rule></ruleset>"""


@dataclass
class Usage:
    seconds: float
    megabytes: float
    rows: list[dict[str, str]]


class NoSynonyms:
    """Stands in for WordNet, which we do without. It only makes the peer faster."""

    def synsets(self, _word: str) -> list[str]:
        return []


def run(*command: str | Path) -> Usage:
    """The CPU time and peak memory of a command, start-up included, and the CSV it printed."""
    output = WORK / "output.csv"
    with output.open("w") as file:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL).pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    with output.open(newline="") as file:
        return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, list(csv.DictReader(file)))


def ours(*arguments: str | Path) -> Usage:
    return run(SUITELAB, *arguments, "--format", "csv")


def maven(*arguments: str) -> None:
    subprocess.run(["mvn", "--batch-mode", "--quiet", *arguments], cwd=WORK, check=True)


def test_sources(artifact: str, version: str) -> dict[str, bytes]:
    jar = WORK / "jars" / f"{artifact.split(':')[1]}-{version}-test-sources.jar"
    if not jar.exists():
        maven(
            f"{DEPENDENCY_PLUGIN}:copy", f"-Dartifact={artifact}:{version}:jar:test-sources", "-DoutputDirectory=jars"
        )
    with zipfile.ZipFile(jar) as archive:
        suites = [entry for entry in archive.infolist() if re.search(r"Test(Case)?\.java$", entry.filename)]
        return {entry.filename: archive.read(entry) for entry in suites if entry.file_size in SUITE_BYTES}


def released_pairs() -> dict[str, tuple[str, str]]:
    pairs: dict[str, tuple[str, str]] = {}
    for artifact, *versions in RELEASES:
        old, new = (test_sources(artifact, version) for version in versions)
        pairs |= {name: (old[name].decode("latin-1"), new[name].decode("latin-1")) for name in old if name in new}
    return pairs


def pairs_in(original: Path, candidate: Path) -> dict[str, tuple[str, str]]:
    names = [str(file.relative_to(original)) for file in original.rglob("*.java")]
    return {name: ((original / name).read_text(), (candidate / name).read_text()) for name in names}


def write_pairs(name: str, pairs: dict[str, tuple[str, str]], copies: int = 1) -> tuple[Path, Path]:
    sides = WORK / name / "original", WORK / name / "candidate"
    shutil.rmtree(WORK / name, ignore_errors=True)
    for file, texts in pairs.items():
        for side, text in zip(sides, texts, strict=True):
            first, *others = (side / str(copy) / file for copy in range(copies))
            for path in (first, *others):
                path.parent.mkdir(parents=True, exist_ok=True)
            first.write_text(text.replace("\r\n", "\n"), encoding="utf-8")
            for path in others:
                path.hardlink_to(first)
    return sides


def preprocessed(file: Path) -> str:
    text = re.sub(r"/\*.*?\*/", "", re.sub(r"//.*", "", file.read_text(encoding="utf-8")), flags=re.DOTALL)
    return "\n".join(line for line in text.split("\n") if line.strip())


def peer_scores(original: Path, candidate: Path) -> dict[str, float]:
    reference, other = preprocessed(original), preprocessed(candidate)
    parts = calc_codebleu([reference], [other], lang="java")
    return {
        "codebleu_ngram": parts["ngram_match_score"],
        "codebleu_weighted_ngram": parts["weighted_ngram_match_score"],
        "codebleu_syntax": parts["syntax_match_score"],
        "meteor": single_meteor_score(reference.split(), other.split(), wordnet=NoSynonyms()),
        "rouge_l": RougeScorer(["rougeL"]).score(reference, other)["rougeL"].fmeasure,
    }


def report(name: str, figures: str, is_met: bool) -> bool:
    print(f"{name:26} {figures:88} {'ok' if is_met else 'MISSED'}")
    return is_met


def similarity(original: Path, candidate: Path) -> bool:
    own = ours("compare", original, candidate, "--comment-removal", "as-published")
    files = [(original / row["file"], candidate / row["file"]) for row in own.rows]
    peer_scores(*files[0])
    started = time.process_time()
    theirs = [peer_scores(*pair) for pair in files]
    seconds = time.process_time() - started
    differences = [
        max(abs(float(row[name]) - peer[name]) for name in peer) for row, peer in zip(own.rows, theirs, strict=True)
    ]
    print(
        f"{sum(difference <= 1e-4 for difference in differences)} of {len(files)} pairs agree with the peers within 0.0001"
    )
    ratio = seconds / own.seconds
    return report(
        "similarity",
        f"{own.seconds:.2f} s against the peers' {seconds:.1f} s: 1/{ratio:.0f} (target 1/40)",
        ratio >= 40,
    )


def measure(folder: Path) -> bool:
    if not (WORK / "pmd").exists():
        needs = "".join(
            f"<dependency><groupId>net.sourceforge.pmd</groupId><artifactId>{name}</artifactId>"
            f"<version>{PMD_VERSION}</version></dependency>"
            for name in ("pmd-cli", "pmd-java")
        )
        own = "<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>0</version>"
        (WORK / "pmd.xml").write_text(f"<project>{own}<dependencies>{needs}</dependencies></project>")
        maven("--file", "pmd.xml", f"{DEPENDENCY_PLUGIN}:copy-dependencies", "-DoutputDirectory=pmd")
    (WORK / "ruleset.xml").write_text(RULESET)
    options = ["--format", "csv", "--no-cache", "--no-progress", "--no-fail-on-violation", "--no-fail-on-error"]
    check = ["java", "-cp", str(WORK / "pmd" / "*"), "net.sourceforge.pmd.cli.PmdCli", "check", *options]
    # The ratio is near its target and shared machines drift, so take turns and report the median round.
    rounds = [(run(*check, "-R", WORK / "ruleset.xml", "-d", folder), ours("measure", folder)) for _ in range(3)]
    pmd, usage = sorted(rounds, key=lambda both: both[0].seconds / both[1].seconds)[1]
    sums = dict.fromkeys((row["file"] for row in usage.rows), 0)
    for row in pmd.rows:
        if found := re.search(r"^The (?:method|constructor) .* of (\d+)\.$", row["Description"]):
            sums[row["File"]] += int(found[1])
    print(
        f"{sum(str(sums[row['file']]) == row['cyclomatic'] for row in usage.rows)} of {len(sums)} files agree with PMD"
    )
    ratio = pmd.seconds / usage.seconds
    return report(
        "measure", f"{usage.seconds:.2f} s against PMD's {pmd.seconds:.1f} s: 1/{ratio:.1f} (target 1/10)", ratio >= 10
    )


def lengthened(text: str) -> str:
    """Ten times the members, in the same class."""
    declaration = re.search(r"^[\w ]*class \w+[^{]*\{", text, flags=re.MULTILINE)
    start, end = declaration.end() if declaration else 0, text.rindex("}")
    return text[:start] + text[start:end] * 10 + text[end:]


def scaling(pairs: dict[str, tuple[str, str]], base: tuple[Path, Path]) -> list[bool]:
    longer = {name: (lengthened(one), lengthened(other)) for name, (one, other) in pairs.items()}
    larger = {"10 x the files": write_pairs("many", pairs, 10), "10 x the size": write_pairs("long", longer)}
    results = []
    for command in ("compare", "measure"):
        once = ours(command, *base).seconds
        for label, folders in larger.items():
            factor = ours(command, *folders).seconds / once
            results.append(report(f"{command}, {label}", f"{factor:.1f} x the time (target 15 at most)", factor <= 15))
    usage = ours("compare", *write_pairs("many", pairs, -(-30_000 // len(pairs))))
    figures = f"{usage.megabytes:.0f} MB for {len(usage.rows)} pairs (target 500 MB)"
    return [*results, report("memory", figures, usage.megabytes <= 500)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="originals and candidates of your own")
    folders = parser.parse_args().folders
    WORK.mkdir(parents=True, exist_ok=True)
    pairs = pairs_in(*folders) if folders else released_pairs()
    base = write_pairs("base", pairs)
    print(f"{len(pairs)} pairs, {sum(len(one) + len(other) for one, other in pairs.values()) / 1e6:.1f} MB; CPU times")
    # Scaling first: a child's peak memory starts from ours, which the peers inflate.
    sys.exit(not all([*scaling(pairs, base), similarity(*base), measure(base[0].parent)]))


if __name__ == "__main__":
    main()
