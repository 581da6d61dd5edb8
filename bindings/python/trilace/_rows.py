"""Broadcasts a query's arguments into the rows of numbers that the native module takes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._errors import ArgumentError

_VECTORS = {"origins", "directions", "points", "min", "max", "centers", "a", "b", "motion"}


class Rows:
    """The arguments come in the order of a row. Each is a vector or a number, by its name."""

    def __init__(self, **arguments: ArrayLike) -> None:
        self._arrays = [
            check.vectors(name, values)
            if name in _VECTORS
            else check.numbers(name, values)[..., None]
            for name, values in arguments.items()
        ]
        shapes = {array.shape[:-1] for array in self._arrays} - {()}
        try:
            self.shape: tuple[int, ...] = (
                np.broadcast_shapes(*shapes) if len(shapes) > 1 else max(shapes, default=())
            )
        except ValueError:
            given = [str(np.shape(values)) for values in arguments.values()]
            raise ArgumentError(f"{_listed([*arguments])} do not match: {_listed(given)}") from None

    def fit_in_floats(self) -> bool:
        """Whether `float32` holds them exactly. Only a few numbers are tried by value."""
        with np.errstate(over="ignore"):
            return all(
                np.can_cast(array.dtype, np.float32)
                or (array.size <= 3 and (array.astype(np.float32) == array).all())
                for array in self._arrays
            )

    def doubles(self) -> NDArray[np.float64]:
        if len(self._arrays) == 1:
            return check.native(self._arrays[0], np.float64)
        if not self.shape and all(array.itemsize <= 8 for array in self._arrays):
            return np.concatenate(self._arrays, dtype=np.float64)
        return self._joined(np.float64)

    def floats(self) -> NDArray[np.float32]:
        return self._joined(np.float32)

    def _joined(self, dtype: type[check.Scalar]) -> NDArray[check.Scalar]:
        width = sum(array.shape[-1] for array in self._arrays)
        rows = np.empty((math.prod(self.shape), width), dtype)
        _native.join_columns(rows, [self._table(array) for array in self._arrays])
        return rows

    def _table(self, array: NDArray[Any]) -> NDArray[Any]:
        """Floats or doubles, in one row or in a row for each query."""
        if array.dtype not in (np.float64, np.float32) or not array.flags.aligned:
            array = check.native(array, np.float64)
        if array.ndim > 1 and array.shape[:-1] != self.shape:
            array = np.broadcast_to(array, self.shape + array.shape[-1:])
        return array.reshape(-1, array.shape[-1])


def _listed(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}"
