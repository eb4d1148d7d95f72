"""Prints tests/fixtures/scipy-pairs.txt. Needs scipy, scikit-learn, statsmodels and krippendorff.

A line holds two paired samples, then Wilcoxon's W and p, Spearman's rho and p, quadratic kappa, ordinal and interval
alpha, and Holm's correction of the first sample over 200. What is undefined is nan.
"""

import math
import random
import warnings

import krippendorff
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.multitest import multipletests


def reference(first: list[int], second: list[int]) -> list[float]:
    varies = len(set(first + second)) > 1
    wilcoxon = stats.wilcoxon(first, second) if first != second else (math.nan, math.nan)
    spearman = stats.spearmanr(first, second) if len(first) > 1 else (math.nan, math.nan)
    scale = list(range(min(first + second), max(first + second) + 1))
    kappa = cohen_kappa_score(first, second, labels=scale, weights="quadratic") if varies else math.nan
    alphas = [
        krippendorff.alpha([first, second], level_of_measurement=level) if varies else math.nan
        for level in ("ordinal", "interval")
    ]
    holm = multipletests([value / 200 for value in first], method="holm")[1]
    return [*wilcoxon, *spearman, kappa, *alphas, *holm]


def main() -> None:
    warnings.simplefilter("ignore")
    draw = random.Random(1)
    cases = [([3], [1]), ([2, 2], [2, 2]), ([1, 2], [2, 4]), ([1, 2, 3], [1, 2, 3]), ([4, 4, 4], [1, 2, 5])]
    for size in (3, 5, 8, 13, 14, 28):
        for highest in (5, 200):
            cases.append(
                ([draw.randint(1, highest) for _ in range(size)], [draw.randint(1, highest) for _ in range(size)])
            )
    for size in (14, 50, 51):  # No ties and no zeros, on both sides of the exact test's bound.
        first = [draw.randint(60, 140) for _ in range(size)]
        cases.append((first, [value + (at + 1) * draw.choice((-1, 1, 1)) for at, value in enumerate(first)]))
    for first, second in cases:
        print(*first, "|", *second, "|", *(f"{value:.12g}" for value in reference(first, second)))


if __name__ == "__main__":
    main()
