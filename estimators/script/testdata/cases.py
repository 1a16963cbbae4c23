import ctypes
import os
import random
import sys
import time

import numpy as np


def normal(t):
    return np.exp(-t * t / 2) / np.sqrt(2 * np.pi)


def told(**params):
    return {"x": [0, 1], "y": [1, 1], "params": params}


def chatty(t):
    os.write(1, b"noise" * 100000)
    return normal(t)


def late(t):
    if t.max() > 50:
        raise ValueError("too far")
    return normal(t)


def fit(x, case="normal", noise=None, **keys):
    global centre
    if case == "noisy":
        print("from the script")
        os.system("echo from a child")
        if os.name == "posix":
            ctypes.CDLL(None).puts(b"from C")
            ctypes.CDLL(None).fflush(None)
        assert sys.stdin.read() == ""
        x.sort()
        return chatty
    if case == "types":
        want = dict(digits="007", empty="", h=0.1, k=3, lo=-np.inf, off=False, on=True, rule="\u00e9 50%", third=1 / 3)
        assert repr(keys) == repr(want), keys
        assert list(x) == [0.1, 2, -1, 0.5] and os.environ["OPENBLAS_NUM_THREADS"] == "1"
    if case == "error":
        raise RuntimeError("my own w\u00f6rds")
    if case == "global":
        centre = keys["centre"]
        return lambda t: normal(t - centre)
    if case == "pid":
        return told(pid=os.getpid())
    if case == "random":
        return told(legacy=np.random.rand(), generator=np.random.default_rng().random(), plain=random.random())
    if case == "noise" and noise:
        return told(sd=noise.get("sd", 0), f=noise.density([0, 1])[1])
    if case == "crash":
        os._exit(7)
    if case == "hang":
        time.sleep(1000)
    return {
        "scalar": np.mean,
        "relative": lambda t: normal(t) / normal(t).sum(),
        "nothing": None,
        "text": lambda t: t.astype(str),
        "ragged": ([1, 2, 3], [1, 2]),
        "unsorted": {"x": [0, 2, 1], "y": [1, 1, 1]},
        "nan": ([0, 1, 2], [0, np.nan, 0]),
        "point": ([1], [1]),
        "late": late,
    }.get(case, normal)
