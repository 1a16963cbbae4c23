"""A deconvolution kernel estimate for Laplace noise, and a plain one without noise.

    bench run --truth normal --noise laplace:sd=0.5 --estimator python:file=examples/scripts/deconvolve.py,h=0.4
"""

import numpy as np


def fit(x, h=0.4, noise=None):
    if noise and noise.family != "laplace":
        raise ValueError("the noise must be Laplace, not " + noise.name)
    shift, scale = (noise.mu, noise.scale) if noise else (0, 0)

    def density(t):
        squares = ((t[:, None] + shift - x) / h) ** 2
        kernel = np.exp(-squares / 2) * (1 + (scale / h) ** 2 * (1 - squares))
        return kernel.mean(axis=1) / (h * np.sqrt(2 * np.pi))

    return density
