"""Times planning and reporting at the size of the TestHumanizer study. Exits 1 if a target is missed.

The reported records are made up, with a seed, and never leave target/bench. They test speed and layout, nothing else.
Usage: scale.py [CLASSES], where 112 classes are 30,240 suites.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from workshop import BINARY, ROOT

WORK = ROOT / "target/bench/scale"
SMELLS = sorted(path.stem for path in (ROOT / "src/analysis/metrics/smells/rules").glob("*.rs"))
EXPERIMENT = """
subjects: [{dataset: first.yaml}, {dataset: second.yaml}]
repeats: 15
models: {gpt-4o: {url: "http://127.0.0.1:9"}, mistral-large-2407: {url: "http://127.0.0.1:9"}}
approaches: [{rewrite: {context: [tests-only, code-centric, summary-based]}}, direct]
"""


def suitelab(*arguments: str | Path) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    started = time.monotonic()
    child = subprocess.Popen(
        [BINARY, *arguments],
        env={**os.environ, "SUITELAB_HOME": str(WORK / "home")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"suitelab {arguments} failed")
    return time.monotonic() - started, usage.ru_maxrss / 1024


def planning() -> bool:
    design = (ROOT / "experiments/testhumanizer.yaml").read_text().replace("../datasets", str(ROOT / "datasets"))
    costs = []
    for repeats in (15, 150):
        (WORK / "design.yaml").write_text(design.replace("repeats: 15", f"repeats: {repeats}"))
        costs.append(min(suitelab("run", WORK / "design.yaml", "--dry-run") for _ in range(3)))
    (seconds, memory), (more_seconds, more_memory) = costs
    print(f"planning the paper's design: {seconds:.2f} s, {memory:.0f} MB (target: under 2 s)")
    print(f"at ten times the size: {more_seconds / seconds:.1f} x the time, {more_memory / memory:.1f} x the memory")
    return seconds < 2 and more_seconds < 11 * seconds and more_memory < 11 * memory


def make_up(record: dict[str, Any], draw: random.Random) -> str:
    """Fills in a record, and returns its suite."""
    cell, of_class = record["columns"], random.Random(record["columns"]["class"])
    is_original, is_rewrite = cell["approach"] == "original", cell["approach"].startswith("rewrite")
    size, lean = int(of_class.lognormvariate(2.7, 0.7)) + 1, random.Random(cell["approach"]).random()
    tests, compiles = max(1, size - is_rewrite * draw.randrange(3)), is_original or draw.random() > 0.3 * lean
    cell.update(status="ok", cause=None, detail=None, parses=True, compiles=compiles, tests=tests, original_tests=size)
    metrics = record["metrics"] = {name: draw.randrange(3) for name in SMELLS}
    metrics.update(readability=draw.betavariate(4 + 4 * lean, 3), cyclomatic=tests + 2, cctr=tests * draw.randint(2, 9))
    metrics.update(tokens=tests * 120, code_lines=tests * 9, false_names=0, false_name_share=0.0)
    metrics.update(class_tokens=size * 150, class_code_lines=size * 11, class_methods=size)
    if is_rewrite:
        for name in ("codebleu", "meteor", "rouge_l", "ctses_avg", "ctses_1", "ctses_2", "cosine_codebert"):
            metrics[name] = draw.betavariate(6, 3)
        kept = tests * compiles
        cell.update(verdict="preserved" if kept == size else "not_preserved", proof="mutants" if compiles else "tests")
        cell.update(tests_preserved=kept, tests_not_preserved=size - kept, kills_lost=size - kept if compiles else None)
    if not is_original:
        record["calls"] = [{"id": cell["cell"], "prompt_tokens": 3000, "completion_tokens": 2000, "cost": 0.03}]
    if compiles:
        for kind in ("instruction", "line", "branch", "method"):
            cell[f"{kind}_coverage"] = draw.betavariate(8 if cell.get("generator") else 3, 1.5)
        cell.update(tests_passed=tests, mutants_killed=3 * size, mutants_timed_out=0, mutation_score=draw.random())
        record["test_results"] = [{"test": f"test{number}", "result": "passed"} for number in range(tests)]
    else:
        cell.update(status="failed", cause="compile_error", detail="A.java:3: cannot find symbol")
        cell.update(errors_cannot_find_symbol=draw.randrange(1, 9), errors_incompatible_types=draw.randrange(2))
        cell.update(errors_package_does_not_exist=0, errors_other=draw.randrange(2))
    return "class A {\n" + ("  @Test void test() {\n" + "    int made = up(1, 2, 3);\n" * 12 + "  }\n") * tests + "}\n"


def reporting(classes: int) -> bool:
    for name in ("first", "second"):
        listed = [f"org.example.{name.title()}{number}" for number in range(classes)]
        (WORK / f"{name}.yaml").write_text(json.dumps({"subjects": [{"sf110": "absent", "classes": listed}]}))
    (WORK / "made-up.yaml").write_text(EXPERIMENT)
    # No subject can be had, so this writes each cell's record without a JVM or a call.
    suitelab("run", WORK / "made-up.yaml")
    results, draw = WORK / "results/made-up", random.Random(1)
    shutil.rmtree(results / "suites")
    lines = [json.loads(line) for line in (results / "records.jsonl").read_text().splitlines()]
    for line in lines:
        folder = results / "suites" / line["record"]["columns"]["cell"]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "A.java").write_text(make_up(line["record"], draw))
    (results / "records.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (first, memory), (again, _) = (suitelab("report", WORK / "made-up.yaml") for _ in range(2))
    print(f"reporting {len(lines)} suites: {first:.1f} s, {memory:.0f} MB; again {again:.1f} s (target: under 15 s)")
    return first < 15


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    sys.exit(not all([planning(), reporting(int(sys.argv[1]) if sys.argv[1:] else 112)]))


if __name__ == "__main__":
    main()
