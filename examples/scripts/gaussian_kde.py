"""SciPy's kernel estimate.

    bench run --truth mw10 --estimator python:file=examples/scripts/gaussian_kde.py,bw=silverman --estimator kde
"""

from scipy.stats import gaussian_kde


def fit(x, bw="scott"):
    return gaussian_kde(x, bw_method=bw)
