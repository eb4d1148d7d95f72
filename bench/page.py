"""Times how long Chromium takes to open a report from disk, beside an empty page. Exits 1 past two seconds."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from workshop import WORK, run

MOST_SECONDS = 2.0
RUNS = 5


def seconds_to_open(address: str, expected: str) -> float:
    """The median, with the browser's own start."""
    times = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as profile:
            started = time.monotonic()
            page = run("chromium", "--headless", "--no-sandbox", f"--user-data-dir={profile}", "--dump-dom", address)
            times.append(time.monotonic() - started)
        if expected not in page:
            sys.exit(f"{address} was not drawn")
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    report = parser.parse_args().report.resolve()
    WORK.mkdir(parents=True, exist_ok=True)
    empty = seconds_to_open("about:blank", "<body>")
    # Only the page's script draws the list of suites, so finding it shows that the script has run.
    seconds = seconds_to_open(f"{report.as_uri()}#suites", 'id="range"')
    print(f"{report.stat().st_size / 1e6:.1f} MB in {seconds:.2f} s, beside {empty:.2f} s for an empty page")
    sys.exit(seconds > MOST_SECONDS)


if __name__ == "__main__":
    main()
