"""Each layer of the source uses only those after it, and each library stays in its own layer."""

import re

from harness import ROOT

LAYERS = [
    "main",
    "app",
    "run",
    "checkpoint",
    "output",
    "formats",
    "measure",
    "steady",
    "fas",
    "transient",
    "timestep",
    "flow",
    "models",
    "scalar",
    "boundary",
    "multigrid",
    "geometry",
    "shapes",
    "reader",
    "ini",
    "case",
    "formula",
    "grid",
    "parallel",
    "kernels",
    "base",
]
LIBRARIES = {
    "mpi.h": ["src/parallel/"],
    "parallel/communicators.h": ["src/parallel/", "src/formats/h5file.c"],
    "hdf5.h": ["src/formats/"],
    "cuda_runtime.h": ["kernels/cuda/"],
    "omp.h": ["kernels/cpu/"],
    "jansson.h": ["src/formats/json.h"],
    "muParserDLL.h": ["src/formula/formula.c"],
}


def includes():
    for folder in ("src", "kernels"):
        for path in (ROOT / folder).rglob("*.[ch]*"):
            for header in re.findall(r'#include [<"](.*)[>"]', path.read_text()):
                yield str(path.relative_to(ROOT)), header


def layer_of(path):
    return LAYERS.index(re.split(r"[/.]", path.removeprefix("src/"))[0])


def test_no_layer_includes_an_earlier_one():
    ours = [(path, header) for path, header in includes() if header.split("/")[0] in LAYERS]
    assert len(ours) > 100
    assert [(path, header) for path, header in ours if layer_of(header) < layer_of(path)] == []


def test_each_library_stays_in_its_layer():
    uses = [(path, header) for path, header in includes() if header in LIBRARIES]
    assert {header for _, header in uses} == set(LIBRARIES)
    assert [use for use in uses if not use[0].startswith(tuple(LIBRARIES[use[1]]))] == []
