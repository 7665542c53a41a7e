"""Reads tables on standard input, and prints what SciPy makes of them."""
import json
import sys

import numpy as np
from scipy import stats


def rate(table):
    passes, trials = np.array([[case["Passes"], case["Trials"]] for case in table]).T
    mean = np.mean(passes / trials)
    pass_k = [np.mean(stats.hypergeom.pmf(k, trials, passes, k)) for k in range(1, trials[0] + 1)]
    if trials[0] == 1 or mean in (0, 1):
        interval = stats.binomtest(round(mean * len(table)), len(table)).proportion_ci(method="wilson")
    else:
        # SciPy has no clustered interval. Wilson's ends are the roots of this quadratic, here with the cases' own variance.
        n, z2 = len(table), stats.chi2.ppf(0.95, 1)
        narrowing = z2 * n * (mean * (1 - mean) - np.var(passes / trials)) / (n + z2)
        interval = sorted(np.roots([n + z2, -(2 * n * mean + z2), n * mean**2 + narrowing]))
    return [mean, *interval, *pass_k]


def comparison(table):
    differences, tests = np.array(table["Differences"]), table["Comparisons"]
    moved = differences[differences != 0]
    if len(set(abs(moved))) == 1:
        p = stats.binomtest(int(sum(moved > 0)), len(moved)).pvalue
    else:
        p = stats.permutation_test((moved,), np.mean, permutation_type="samples", n_resamples=np.inf, vectorized=True).pvalue
    padded = np.append(differences, [-1, 1])
    error = stats.sem(padded, ddof=0)
    interval = stats.norm.interval(1 - 0.05 / tests, np.mean(padded), error)
    detectable = (stats.norm.isf(0.025 / tests) + stats.norm.ppf(0.8)) * error
    return [np.mean(differences), min(p * tests, 1), *interval, detectable]


given = json.load(sys.stdin)
json.dump([rate(table) for table in given["Rates"]] + [comparison(table) for table in given["Comparisons"]], sys.stdout)
