"""Prints tests/fixtures/scipy-ranks.txt. Needs scipy and scikit-posthocs.

A line holds blocks of values with commas between them. Then come Friedman's statistic and p, the critical difference
at 0.05, and Nemenyi's p for the first treatment against each other one.
"""

import math
import random

import numpy
import scikit_posthocs
from scipy import stats


def reference(blocks: list[list[int]]) -> list[float]:
    treatments = len(blocks[0])
    statistic, p = stats.friedmanchisquare(*zip(*blocks, strict=True))
    error = math.sqrt(treatments * (treatments + 1) / (12 * len(blocks)))
    critical = stats.studentized_range.ppf(0.95, treatments, math.inf) * error
    pairs = scikit_posthocs.posthoc_nemenyi_friedman(numpy.array(blocks))
    return [statistic, p, critical, *pairs.iloc[0, 1:]]


def main() -> None:
    draw = random.Random(1)
    for treatments in (3, 4, 9):
        for count in (2, 7, 40):
            for highest in (3, 100):
                # Later treatments tend to be greater, so that small p-values occur too.
                blocks = [[draw.randint(0, highest * (4 + at) // 4) for at in range(treatments)] for _ in range(count)]
                written = ", ".join(" ".join(map(str, block)) for block in blocks)
                print(written, "|", *(f"{value:.12g}" for value in reference(blocks)))


if __name__ == "__main__":
    main()
