"""What a reproduction yields."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# Published: in the book, the lectures or ShangtongZhang's plots. Recomputed: by an independent run.
Source = Literal["published", "recomputed"]


class Result(NamedTuple):
    name: str
    expected: Any  # A number, a table of them, or a claim in words.
    measured: Any
    ok: bool
    source: Source
    tolerance: float | None = None

    @staticmethod
    def equal(name: str, expected: Any, measured: Any, source: Source) -> "Result":
        return Result(name, expected, measured, expected == measured, source)

    @staticmethod
    def near(name: str, expected: Any, measured: Any, tolerance: float, source: Source) -> "Result":
        """Every number must be within the tolerance."""
        ok = np.shape(measured) == np.shape(expected) and np.allclose(
            measured, expected, rtol=0, atol=tolerance
        )
        return Result(name, expected, np.round(measured, 4).tolist(), bool(ok), source, tolerance)


class Figure(NamedTuple):
    name: str  # Of its file, with no suffix.
    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]]  # By label: x and y.
    log_x: bool = False
    log_y: bool = False
    y_limits: tuple[float, float] | None = None
    bands: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None  # By label: low and high.


Reproduction = Iterator[Result | Figure]
