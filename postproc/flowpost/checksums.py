"""Verifies a checkpoint as the solver does, since HDF5 does not notice a changed bit in a dataset.

The hashes are those of src/base/hash.h, src/measure/digest.c and src/checkpoint/checkpoint_write.c.
"""

import struct
from collections.abc import Iterator
from functools import reduce
from typing import Any, TypeVar

import h5py
import numpy as np
from numpy.typing import NDArray

from flowpost.errors import FlowpostError
from flowpost.grid import AXES

ALL_BITS = 2**64 - 1
PIECES, PIECE_BITS = 3, 22
VALUES_READ_AT_ONCE = 2**20
# Few enough to stay in the processor's cache.
VALUES_HASHED_AT_ONCE = 2**14

Bits = TypeVar("Bits", int, NDArray[Any])


def verify_header(file: h5py.File) -> None:
    """The step, the time, the problem, the grid and the case."""
    checksum = _join(_join(0, int(file.attrs["step"])), _bits_of(file.attrs["time"]))
    checksum = _hash_bytes(checksum, bytes(file["problem"][()]))
    for axis, periodic in zip(AXES, file["grid/periodic"], strict=True):
        checksum = _hash_bytes(_join(checksum, int(periodic)), file["grid"][axis][()].tobytes())
    counts = (file["run"].attrs[name] for name in ("halo_exchanges", "halo_bytes"))
    _compare(file, _hash_bytes(checksum, struct.pack("<2q", *counts)), "its grid or problem")
    _compare(file["case"], _hash_bytes(0, bytes(file["case"][()])), "its case")


def verify_group(group: h5py.Group) -> None:
    for member in group.values():
        if isinstance(member, h5py.Group):
            verify_group(member)
        else:
            _compare(member, checksum_of(member), member.name)


def checksum_of(dataset: h5py.Dataset) -> int:
    """Of a field, or of a list of numbers."""
    if dataset.ndim < len(AXES):
        return _hash_bytes(0, dataset[()].tobytes())
    sums, done = [0] * PIECES, 0
    for values in _in_parts(dataset):
        bits = np.where(np.isnan(values), np.uint64(ALL_BITS), values.view(np.uint64))
        positions = np.arange(done + 1, done + 1 + bits.size, dtype=np.uint64)
        hashes = _scramble(_scramble(positions) ^ bits)
        for piece in range(PIECES):
            sums[piece] += int(((hashes >> piece * PIECE_BITS) & 2**PIECE_BITS - 1).sum())
        done += bits.size
    # The solver rounds each sum to a double.
    checksum = reduce(_join, (int(float(total)) for total in sums), 0)
    datum = dataset.attrs.get("datum", 0)
    return _join(checksum, _bits_of(datum)) if datum else checksum


def _compare(stored: h5py.HLObject, checksum: int, what: str) -> None:
    if int(stored.attrs["checksum"]) != checksum:
        raise FlowpostError(f"{stored.file.filename} is damaged: the checksum of {what} is wrong")


def _in_parts(field: h5py.Dataset) -> Iterator[NDArray[np.float64]]:
    layers = max(1, VALUES_READ_AT_ONCE // (field.shape[1] * field.shape[2]))
    for low in range(0, field.shape[0], layers):
        slab = field[low : low + layers].ravel()
        for first in range(0, slab.size, VALUES_HASHED_AT_ONCE):
            yield slab[first : first + VALUES_HASHED_AT_ONCE].astype(np.float64, copy=False)


def _scramble(bits: Bits) -> Bits:
    """The finaliser of the SplitMix64 generator (Steele, Lea & Flood)."""
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & ALL_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & ALL_BITS
    mixed: Bits = bits ^ bits >> 31
    return mixed


def _join(checksum: int, more: int) -> int:
    return _scramble(_scramble(checksum + 1 & ALL_BITS) ^ more)


def _hash_bytes(checksum: int, data: bytes) -> int:
    words = (word for (word,) in struct.iter_unpack("<Q", data + bytes(-len(data) % 8)))
    return _join(reduce(_join, words, checksum), len(data))


def _bits_of(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number), "little")
