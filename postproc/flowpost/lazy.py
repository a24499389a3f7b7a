"""Variables that read from the disk only what is asked of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from flowpost.grid import Array
from flowpost.hdf5 import reading

# For each dimension, the ascending indices that are wanted; none of the ranges is empty.
Block = tuple[range, ...]
Reader = Callable[[Block], Array]

NARROW_CELLS = 4


@dataclass(frozen=True)
class Stored:
    """Reads a dataset with the dimensions z, y, x, or one component of a vector."""

    path: Path
    name: str
    component: int | None = None

    def __call__(self, block: Block) -> Array:
        key = tuple(slice(part[0], part[-1] + 1, part.step) for part in block)
        last = () if self.component is None else (self.component,)
        with reading(self.path, read_ahead=len(block[-1]) > NARROW_CELLS) as file:
            return np.asarray(file[self.name][key + last])


@dataclass(frozen=True)
class Stacked:
    """Puts a dimension in front, with a reader for each index; where it has none, NaN."""

    readers: Sequence[Reader | None]
    dtype: np.dtype[Any]

    def __call__(self, block: Block) -> Array:
        values = np.full([len(part) for part in block], np.nan, self.dtype)
        for layer, index in zip(values, block[0], strict=True):
            if reader := self.readers[index]:
                layer[...] = reader(block[1:])
        return values


@dataclass(frozen=True)
class Wrapped:
    """Repeats the first of the `count` values along a periodic dimension at its end."""

    reader: Reader
    dimension: int
    count: int

    def __call__(self, block: Block) -> Array:
        wanted = block[self.dimension]
        parts = [wanted[:-1], range(1)] if wanted[-1] == self.count else [wanted]
        before, after = block[: self.dimension], block[self.dimension + 1 :]
        pieces = [self.reader((*before, part, *after)) for part in parts if part]
        return np.concatenate(pieces, self.dimension)


class _LazyArray(BackendArray):
    def __init__(self, reader: Reader, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.reader = reader
        self.shape = shape
        self.dtype = dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> Array:
        picked = [range(size)[part] for size, part in zip(self.shape, key, strict=True)]
        kept = [len(part) for part in picked if isinstance(part, range)]
        if 0 in kept:
            return np.empty(kept, self.dtype)
        block = tuple(part if isinstance(part, range) else range(part, part + 1) for part in picked)
        return self.reader(block).astype(self.dtype, copy=False).reshape(kept)


def lazy_variable(reader: Reader, sizes: dict[str, int], dtype: np.dtype[Any]) -> xr.Variable:
    array = _LazyArray(reader, tuple(sizes.values()), dtype)
    return xr.Variable(tuple(sizes), indexing.LazilyIndexedArray(array))
