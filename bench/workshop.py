"""What the benchmarks that need a JVM share: one folder, one store and the jars."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench" / "checks"
HOME = Path(os.environ.get("SUITELAB_HOME", WORK / "home"))
BINARY = Path(os.environ.get("SUITELAB", ROOT / "target" / "release" / "suitelab"))
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
# What the store keeps between measurements: the subjects' jars.
KEPT = {"artifacts", "sources", "evosuite-options"}


class Stopwatch:
    """Adds up the time spent in its `with` blocks."""

    def __init__(self) -> None:
        self.seconds, self.last = 0.0, 0.0

    def __enter__(self) -> None:
        self.started = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self.last = time.monotonic() - self.started
        self.seconds += self.last


def empty_store() -> None:
    for kind in (HOME / "store").glob("*"):
        if kind.name not in KEPT:
            shutil.rmtree(kind)


def run(*command: str | Path, check: bool = True, timeout: float | None = None, folder: Path = WORK) -> str:
    environment = {**os.environ, "SUITELAB_HOME": str(HOME), "TZ": "UTC"}
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        errors="replace",
        cwd=folder,
        env=environment,
        timeout=timeout,
        check=False,
    )
    if check and done.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def artifact(coordinates: str) -> Path:
    _, name, version, *rest = coordinates.split(":")
    jar = WORK / "jars" / ("-".join([name, version, *rest[1:]]) + ".jar")
    if not jar.exists():
        run("mvn", "--batch-mode", "--quiet", COPY, f"-Dartifact={coordinates}", "-DoutputDirectory=jars")
    return jar
