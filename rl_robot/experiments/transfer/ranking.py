"""Predicting jumpstart from attributes, and scoring the rankings that follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError

Matrix = NDArray[np.float64]

METHODS = ("learned", "best on average", "nearest task", "random")
_FOLDS = 10


def regressor() -> Any:
    try:
        from sklearn.ensemble import HistGradientBoostingRegressor
    except ModuleNotFoundError:
        raise UserError('transfer needs scikit-learn: pip install ".[transfer]"') from None
    return HistGradientBoostingRegressor(early_stopping=False, min_samples_leaf=5, random_state=0)


def predicted(sources: Matrix, jumpstart: Matrix, targets: Matrix) -> Matrix:
    """sources x targets, learned from the sources' `jumpstart` among themselves.

    What a target gains from any source alike, and its scale, do not order the sources. So the
    model learns each source's standing on a target, in standard deviations from their mean.
    """
    others = ~np.eye(len(sources), dtype=bool)
    known = np.where(others, jumpstart, np.nan)
    standing = (known - np.nanmean(known, axis=0)) / np.maximum(np.nanstd(known, axis=0), 1e-12)
    model = regressor()
    from threadpoolctl import threadpool_limits  # It comes with scikit-learn.

    with threadpool_limits(1):  # On a busy machine, its threads take 100 times as long.
        model.fit(_pairs(sources, sources)[others.ravel()], standing[others])
        return model.predict(_pairs(sources, targets)).reshape(len(sources), len(targets))


def _pairs(sources: Matrix, targets: Matrix) -> Matrix:
    source, target = np.broadcast_arrays(sources[:, None], targets[None])
    both = np.concatenate([source, target, source - target, np.abs(source - target)], axis=2)
    return both.reshape(-1, both.shape[2])


def held_out_scores(attributes: Matrix, jumpstart: Matrix) -> dict[str, Matrix]:
    """By method: each target's normalised DCG, and the jumpstart that its first choice forgoes.

    A held-out task is known to no method, as a source or as a target.
    """
    fold = np.random.default_rng(0).permutation(len(attributes)) % _FOLDS
    scaled = attributes / np.maximum(attributes.std(axis=0), 1e-12)
    scores = {method: np.zeros((len(attributes), 2)) for method in METHODS}
    for held in (fold == number for number in np.unique(fold)):
        known, truth = jumpstart[~held][:, ~held], jumpstart[~held][:, held]
        guesses = (
            predicted(attributes[~held], known, attributes[held]),
            known.mean(axis=1, keepdims=True) + 0 * truth,
            -np.linalg.norm(scaled[~held][:, None] - scaled[held], axis=2).round(9),
            0 * truth,
        )
        for method, guess in zip(METHODS, guesses, strict=True):
            scores[method][held] = list(map(quality, guess.T, truth.T))
    return scores


def quality(guess: Matrix, truth: Matrix) -> tuple[float, float]:
    """Normalised DCG, and the best jumpstart less that of the first choice.

    The worst source has a gain of 0. Tied sources share their gains, as a random order would.
    """
    gain, discount = truth - truth.min(), 1 / np.log2(2 + np.arange(len(truth)))
    _, tie, counts = np.unique(-guess, return_inverse=True, return_counts=True)
    ranked, ideal = (np.bincount(tie, gain) / counts).repeat(counts), np.sort(gain)[::-1]
    ndcg = ranked @ discount / (ideal @ discount) if ideal[0] else 1.0
    return float(ndcg), float(ideal[0] - ranked[0])
