"""Checks what callers pass, and gives it the types that the native module takes.

An array that has the right type and layout already is not copied.
"""

import enum
import operator
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError

PathLike = str | os.PathLike[str]
MAX_VERTICES = 2_000_000_000

Scalar = TypeVar("Scalar", bound=np.generic)
Choice = TypeVar("Choice", bound=enum.Enum)


def numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ArgumentError(f"{name} has masked values")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"{name}: {error}") from None
    if array.dtype.kind not in "iuf":
        raise ArgumentError(f"{name} must be integers or floats, not {array.dtype}")
    return array


def rows(name: str, values: ArrayLike, *widths: int) -> NDArray[Any]:
    array = numbers(name, values)
    if array.shape == (0,):
        return array.reshape(0, widths[0])
    if array.ndim != 2 or array.shape[1] not in widths:
        shapes = " or ".join(f"(n, {width})" for width in widths)
        raise ArgumentError(f"{name} must have the shape {shapes}, not {array.shape}")
    return array


def vectors(name: str, values: ArrayLike) -> NDArray[Any]:
    array = numbers(name, values)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise ArgumentError(f"{name} must have the shape (..., 3), not {array.shape}")
    return array


def native(array: NDArray[Any], dtype: type[Scalar]) -> NDArray[Scalar]:
    """Contiguous, aligned and in this machine's byte order."""
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    # What overflows becomes infinite, which is refused later.
    with np.errstate(over="ignore"):
        return np.require(array, dtype, ["C", "A"])


def indices(triangles: ArrayLike, vertex_count: int | None) -> tuple[NDArray[np.uint32], int]:
    """Rows of three, and the number of vertices. They are checked before they are narrowed."""
    array = numbers("triangles", triangles)
    if array.ndim == 1 and array.size % 3 == 0:
        array = array.reshape(-1, 3)
    array = rows("triangles", array, 3)
    limit = count("vertex_count", vertex_count, MAX_VERTICES) if vertex_count is not None else None
    if array.dtype.kind == "f":
        is_whole = np.isfinite(array) & (array == np.floor(array))
        if not is_whole.all():
            raise ArgumentError(f"index {array[~is_whole][0]} is not a whole number")
    low, high = (int(array.min()), int(array.max())) if array.size else (0, -1)
    if low < 0 or high >= (MAX_VERTICES if limit is None else limit):
        of_vertices = "" if limit is None else f" for {limit} vertices"
        raise ArgumentError(f"index {low if low < 0 else high} is out of range{of_vertices}")
    return native(array, np.uint32), high + 1 if limit is None else limit


def count(name: str, value: int, most: int = 2**32 - 1, least: int = 0) -> int:
    number = operator.index(value)
    if not least <= number <= most:
        raise ArgumentError(f"{name} must be from {least} to {most}, not {number}")
    return number


def one_or_many(given: Any) -> list[Any]:
    """A text is one, and so is an array of no dimensions, as one query's answers are."""
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def thread_count(threads: int) -> int:
    return count("threads", threads, 1024)


def choice(name: str, word: str, words: type[Choice]) -> Choice:
    if word not in words.__members__:
        raise ArgumentError(f"{name} must be one of {', '.join(words.__members__)}, not {word!r}")
    return words[word]


def path_of(path: PathLike) -> Path:
    text = os.fsdecode(path)
    if not text or "\0" in text:
        raise ArgumentError(f"{text!r} is not a path")
    return Path(text)


def paths_of(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    if isinstance(paths, str | bytes | os.PathLike):
        return [path_of(paths)]
    return [path_of(path) for path in paths]
