"""Opens HDF5 files briefly and without locks, so that reader and solver never hinder each other."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from flowpost.errors import FlowpostError


@contextmanager
def reading(path: Path, read_ahead: bool = True) -> Iterator[h5py.File]:
    """Without `read_ahead`, values that lie far apart are fetched without those between."""
    try:
        with h5py.File(_open(path, read_ahead)) as file:
            yield file
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "it is damaged, or not an HDF5 file"
        raise FlowpostError(f"cannot read {path}: {cause}") from error
    except KeyError as error:
        raise FlowpostError(f"{path} is not a result of flowsolve, or is damaged") from error


def text_of(file: h5py.File, name: str) -> str:
    return bytes(file[name][()]).decode(errors="replace")


def _open(path: Path, read_ahead: bool) -> h5py.h5f.FileID:
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_file_locking(False, True)
    if not read_ahead:
        access.set_sieve_buf_size(0)
    try:
        return h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDONLY, access)
    except OSError as error:
        if "locking" not in str(error):
            raise
    # This process already has the file open with locks, and HDF5 allows no mixture.
    return h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDONLY)
