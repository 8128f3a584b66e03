"""Data and peers for the scenarios: scenarios.py SCENARIO FOLDER. Prints lines of JSON."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sparse
from scipy.optimize import lsq_linear, nnls
from sklearn.linear_model import Lasso, LassoCV

folder = Path(sys.argv[2])


def timed(run, repeats: int = 3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = run()
        times.append(time.perf_counter() - start)
    return min(times), value


def write_csv() -> None:
    """2,000,000 x 41 as one file, its first tenth, and 101 parts."""
    rng = np.random.default_rng(1)
    truth = rng.random(40) * (rng.random(40) < 0.5)
    (folder / "parts").mkdir()
    with open(folder / "large.csv", "w") as large, open(folder / "tenth.csv", "w") as tenth:
        for part in range(101):
            X = rng.standard_normal((20_000, 40))
            table = np.column_stack([X, X @ truth + rng.standard_normal(20_000)])
            header = ",".join([f"f{j}" for j in range(40)] + ["y"]) + "\n"
            body = (("%.5f," * 40 + "%.5f\n") * 20_000) % tuple(table.ravel())
            (folder / "parts" / f"{part:03}.csv").write_text(header + body)
            for file in [large] * (part < 100) + [tenth] * (part < 10):
                file.write(body if part else header + body)


def read_csv() -> None:
    def run():
        table = pd.read_csv(folder / "large.csv").to_numpy()
        return nnls(table[:, :-1], table[:, -1])[0]

    seconds, coef = timed(run, 1)
    print(json.dumps({"seconds": seconds, "coef": coef.tolist()}))


def fit_sparse() -> None:
    """Lasso on noisy counts, and least squares on a target that only a few hundred columns can raise."""
    rng = np.random.default_rng(1)
    X = sparse.random_array((200_000, 20_000), density=5e-4, rng=rng, format="csc")
    signal = X @ (rng.uniform(1, 2, 20_000) * (rng.random(20_000) < 0.015))
    noisy = signal + 0.1 * rng.standard_normal(200_000)
    sparse.save_npz(folder / "sparse.npz", X)
    np.save(folder / "lasso.npy", noisy)
    np.save(folder / "linear.npy", noisy - 0.1)
    lasso = Lasso(alpha=2e-5, positive=True, fit_intercept=False)
    seconds, coef = timed(lambda: lasso.fit(X, noisy).coef_)
    objective = ((X @ coef - noisy) ** 2).mean() / 2 + 2e-5 * coef.sum()
    print(json.dumps({"peer": "Lasso", "model": "lasso", "seconds": seconds, "objective": objective}))
    seconds, found = timed(lambda: lsq_linear(X, noisy - 0.1, bounds=(0, np.inf)), 1)
    print(json.dumps({"peer": "lsq_linear", "model": "linear", "seconds": seconds, "objective": 2 * found.cost}))


def cross_validate() -> None:
    X, y = np.load(folder / "path.X.npy"), np.load(folder / "path.y.npy")[:, 0]
    alphas = next(w["alphas"] for w in json.loads((folder / "workloads.json").read_text()) if w["name"] == "path")
    settings = {"alphas": alphas, "cv": 5, "positive": True, "fit_intercept": False}
    seconds, model = timed(lambda: LassoCV(**settings).fit(X, y))
    converged = LassoCV(**settings, tol=1e-12, max_iter=1_000_000).fit(X, y)
    print(json.dumps({"seconds": seconds, "alpha": model.alpha_, "converged": converged.alpha_, "alphas": alphas}))


globals()[sys.argv[1]]()
