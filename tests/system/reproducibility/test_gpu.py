"""The GPU gives the CPU's bits, and is clean under compute-sanitizer."""

import os
import re
import shutil

import pytest

from backflow_cases import BUOYANT, RODS, STEP, TWO_PRESSURES
from cases import AWKWARD, UNSTEADY, cavity
from conjugate_cases import CONJUGATE
from failures import FAILURES
from harness import Flowsolve
from images import PRESSURES, random_pack, rock
from inflow_cases import eddy_stream
from killing import interrupted
from messages import gigabytes_in, mentions
from non_newtonian_cases import YIELDING
from patch_cases import BUSY_KINDS, busy_pipe, measured
from result_cases import MEASURED
from results import everything, outcome, unsteady_outcome
from scalar_cases import CARRYING
from sections import box_of, inlet, outlet, sphere, transient
from single_cases import SINGLE, SINGLES
from solid_cases import OBSTRUCTED
from steady_cases import steady_case
from stl_files import cube_triangles, obj_file
from thin_cases import THIN
from turbulent_cases import turbulent_case
from turbulent_heat import TURBULENT_CARRYING
from unsteady_turbulence_cases import MODELLED_IN_TIME
from witness import watch_mpi
from zone_cases import ZONED, write_curve


@pytest.fixture(autouse=True, scope="module")
def _needs_a_gpu(tmp_path_factory):
    if not Flowsolve(tmp_path_factory.mktemp("trial")).has_gpu():
        (pytest.fail if os.environ.get("FLOWSOLVE_REQUIRE_GPU") else pytest.skip)("no GPU")


@pytest.mark.parametrize("name", AWKWARD)
def test_gpu_and_cpu_agree(flowsolve, name):
    on_gpu = flowsolve.run(AWKWARD[name], "--device", "auto", output="gpu")
    on_cpu = flowsolve.run(AWKWARD[name])
    assert (on_gpu.summary["device"], on_cpu.summary["device"]) == ("gpu", "cpu")
    assert outcome(on_gpu) == outcome(on_cpu)
    assert on_gpu.newest("fields").read_bytes() == on_cpu.newest("fields").read_bytes()


@pytest.mark.parametrize("model", ["none", "sst"])
def test_the_fields_on_a_surface(flowsolve, model):
    case = box_of("20 16 16", "1 1 1", 1e-3) | inlet("1 0 0") | outlet() | transient(max_steps=3)
    case |= sphere("hot", "0.3 0.5 0.5", 0.2) | sphere("heater", "0.7 0.5 0.5", 0.15)
    case |= {"scalar.T.diffusivity": 1e-3, "boundary.in.value.T": 0, "fluid.turbulence": model}
    case |= {"solid.hot.value.T": 1, "solid.heater.flux.T": 1, "solid.wire.flux.T": 1}
    case |= {"solid.wire.shape": "cylinder", "solid.wire.axis": "z", "solid.wire.radius": 0.004}
    case |= {"solid.wire.center": "0.6 0.12 0.5"}
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu")
    assert on_gpu.steps_in("surfaces/hot") == [3]
    assert everything(on_gpu) == everything(flowsolve.run(case))


def test_the_permeability_of_an_image(flowsolve):
    case = rock(flowsolve.directory, random_pack(24, 0.25, 3)) | PRESSURES
    case |= {"result.k.value": "rock.permeability", "result.n.value": "rock.connected_porosity"}
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(case))


@pytest.mark.parametrize("name", ZONED)
def test_zones_on_a_gpu(flowsolve, name):
    write_curve(flowsolve)
    on_gpu = flowsolve.run(ZONED[name], "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(ZONED[name]))


@pytest.mark.parametrize("name", CONJUGATE)
def test_solids_that_conduct(flowsolve, name):
    on_gpu = flowsolve.run(CONJUGATE[name], "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(CONJUGATE[name]))


def test_the_loads_and_flows_of_named_parts(flowsolve):
    cube = cube_triangles([0.27, 0.31, 0.22], [0.61, 0.72, 0.69])
    (flowsolve.directory / "cube.obj").write_bytes(obj_file({b"a": cube[:4], b"b": cube[4:]}))
    case = box_of("10 10 10", "1 1 1", 0.1) | inlet("1 0 0") | outlet() | transient(max_steps=3)
    case |= {"scalar.T.diffusivity": 0.1, "boundary.in.value.T": 0, "statistics.start": 0}
    case |= {"solid.cube.file": "cube.obj", "solid.cube.flux.T": 1}
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(case))


@pytest.mark.parametrize("kind", BUSY_KINDS)
def test_inlets_and_outlets_on_a_solid(flowsolve, kind):
    case = busy_pipe(flowsolve.directory, kind)
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu", status=None)
    assert measured(on_gpu) == measured(flowsolve.run(case, status=on_gpu.status))


@pytest.mark.parametrize("name", ["primes", "odd_periodic", "shared_levels"])
def test_four_ranks_on_one_gpu(flowsolve, monkeypatch, name):
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", first)
    shared = flowsolve.run(AWKWARD[name], "--device", "gpu", ranks=4, output="gpu")
    assert [mentions(line, "4 ranks", "GPU") for line in shared.stderr.splitlines()].count(
        True
    ) == 1
    assert outcome(shared) == outcome(flowsolve.run(AWKWARD[name]))


@pytest.mark.parametrize("path", ["host", "GPU to GPU"])
def test_halos_take_the_path_that_mpi_allows(flowsolve, monkeypatch, path):
    if path == "host":
        monkeypatch.setenv("FLOWSOLVE_GPU_AWARE_MPI", "0")
    elif not os.environ.get("FLOWSOLVE_REQUIRE_GPU_AWARE_MPI"):
        pytest.skip("FLOWSOLVE_REQUIRE_GPU_AWARE_MPI does not say that this MPI is CUDA-aware")
    case = UNSTEADY["explicit"]
    shared = flowsolve.run(case, "--device", "gpu", "--timings", ranks=4, output="gpu")
    assert re.search(rf"messages.*\b{path}\b", shared.stdout)
    assert shared.digest == flowsolve.run(case).digest


@pytest.mark.parametrize(
    ("device", "ranks", "early"), [("auto", 4, 4), ("gpu", 1, 0), ("cpu", 2, 0)]
)
def test_only_several_ranks_on_gpus_open_them_before_mpi(flowsolve, device, ranks, early):
    watch_mpi(flowsolve)
    result = flowsolve.run(AWKWARD["primes"], "--device", device, ranks=ranks)
    assert result.stderr.count("MPI starts with a GPU") == early
    assert early or "asked about CUDA" not in result.stderr
    assert result.summary["device"] == ("cpu" if device == "cpu" else "gpu")


def test_ranks_with_one_local_rank_send_halos_through_the_host(flowsolve):
    flowsolve.wrapper = ["env", "OMPI_COMM_WORLD_LOCAL_RANK=0"]
    case = UNSTEADY["explicit"]
    shared = flowsolve.run(case, "--device", "gpu", "--timings", ranks=2, output="gpu")
    assert "through the host" in shared.stdout
    assert shared.digest == flowsolve.run(case).digest


def test_a_faulty_case_is_refused_while_the_driver_starts(flowsolve):
    result = flowsolve.run(AWKWARD["primes"] | {"grid.cells": "0"}, "--device", "gpu", status=2)
    assert mentions(result.stderr, "cells")


def test_a_run_moves_between_devices_and_rank_counts(flowsolve):
    case = AWKWARD["odd_periodic"]
    interrupted(flowsolve, case, 2, ranks=3)
    interrupted(flowsolve, case, 4, "--device", "gpu")
    assert outcome(flowsolve.run(case, ranks=2)) == outcome(flowsolve.run(case, output="whole"))


def test_backing_off_and_diverging_are_the_same_on_both(flowsolve):
    reckless = cavity("48 48 1", 5000) | {"solver.relaxation": 0.99999}
    overflowing = cavity("12 10 8") | {"initial.velocity": "x > 0.7 ? 1e200 : 0, 0, 0"}
    for case, status in ((reckless, 0), (overflowing, 3)):
        on_gpu = flowsolve.run(case, "--fresh", "--device", "gpu", output="gpu", status=status)
        on_cpu = flowsolve.run(case, "--fresh", status=status)
        assert (on_gpu.digest, on_gpu.stderr) == (on_cpu.digest, on_cpu.stderr)


# Developed flow, conjugate gradients, steps in pseudo time, and false extrema.
@pytest.mark.parametrize("seed", [4, 8, 101, 121])
def test_the_safe_steady_methods_are_the_same_on_both(flowsolve, seed):
    on_gpu = flowsolve.run(steady_case(seed), "--device", "gpu", output="gpu")
    on_cpu = flowsolve.run(steady_case(seed))
    assert (on_gpu.digest, on_gpu.stderr) == (on_cpu.digest, on_cpu.stderr)


@pytest.mark.parametrize("name", UNSTEADY)
def test_a_transient_run_moves_between_devices(flowsolve, name):
    case = UNSTEADY[name]
    expected = unsteady_outcome(flowsolve.run(case, output="cpu"))
    assert unsteady_outcome(flowsolve.run(case, "--device", "gpu", output="gpu")) == expected
    interrupted(flowsolve, case, 2, "--device", "gpu", ranks=2)
    interrupted(flowsolve, case, 17, ranks=3)
    assert unsteady_outcome(flowsolve.run(case, "--device", "gpu")) == expected


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck"])
def test_compute_sanitizer_finds_nothing_in_a_time_step(flowsolve, tool):
    flowsolve.wrapper = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "99"]
    step = {"solver.max_steps": 1, "solver.diffusion": "implicit", "statistics.start": 0}
    result = flowsolve.run(UNSTEADY["explicit"] | step, "--device", "gpu")
    assert "SUMMARY: 0 " in result.stdout


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck"])
@pytest.mark.parametrize(
    ("name", "ranks"), [("odd_periodic", 2), ("shared_levels", 1), ("flat", 1)]
)
def test_compute_sanitizer_finds_nothing(flowsolve, tool, name, ranks):
    assert shutil.which("compute-sanitizer"), "compute-sanitizer, from the CUDA toolkit, is needed"
    flowsolve.wrapper = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "99"]
    case = AWKWARD[name] | {"solver.max_steps": 1}
    result = flowsolve.run(case, "--device", "gpu", ranks=ranks, status=4)
    assert "SUMMARY: 0 " in result.stdout


@pytest.mark.parametrize("name", THIN)
def test_sheets_wires_and_slits_are_the_same_on_both(flowsolve, name):
    case = THIN[name] | {"solid.heater.shape": "cylinder", "solid.heater.axis": "z"}
    case |= {"solid.heater.center": "0.33 0.72 0", "solid.heater.radius": 0.01}
    case |= {"solid.heater.flux.T": 1, "result.warmth.value": "heater.mean.T"}
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(case))


@pytest.mark.parametrize("name", MODELLED_IN_TIME)
def test_a_transient_run_with_a_variable_viscosity_is_the_same_on_both(flowsolve, name):
    case = MODELLED_IN_TIME[name]
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(case))


@pytest.mark.parametrize("name", OBSTRUCTED | CARRYING | SINGLES)
def test_a_run_with_solids_scalars_or_single_precision_moves_between_devices(flowsolve, name):
    case = (OBSTRUCTED | CARRYING | SINGLES)[name]
    expected = everything(flowsolve.run(case, output="cpu"))
    assert everything(flowsolve.run(case, "--device", "gpu", output="gpu")) == expected
    interrupted(flowsolve, case, 1, "--device", "gpu", "--split", "1,1,2", ranks=2)
    interrupted(flowsolve, case, 3, ranks=3)
    assert everything(flowsolve.run(case, "--device", "gpu")) == expected


@pytest.mark.parametrize("tool", ["memcheck", "initcheck"])
@pytest.mark.parametrize("name", ["steady", "explicit", "wrapped", "eddies", *CARRYING, *SINGLES])
def test_compute_sanitizer_finds_nothing_among_solids(flowsolve, tool, name):
    flowsolve.wrapper = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "99"]
    case = (OBSTRUCTED | CARRYING | SINGLES)[name] | {"grid.cells": "14 11 10"}
    if name == "explicit":
        case["solver.diffusion"] = "implicit"
    assert "SUMMARY: 0 " in interrupted(flowsolve, case, 1, "--device", "gpu").stdout


BACKFLOWS = {
    "passive": STEP,
    "buoyant": STEP | BUOYANT,
    "single": STEP | SINGLE | {"solver.tolerance": 1e-4},
    "outlet as inlet": TWO_PRESSURES | RODS,
}
UNMIXED = {"scalar.dye.backflow": "nearest"}


@pytest.mark.parametrize("name", BACKFLOWS)
def test_backflow_carries_the_same_mean_on_both(flowsolve, name):
    case = BACKFLOWS[name]
    on_cpu = flowsolve.run(case)
    assert everything(flowsolve.run(case, "--device", "gpu", output="gpu")) == everything(on_cpu)
    assert flowsolve.run(case | UNMIXED, output="unmixed", status=None).digest != on_cpu.digest


@pytest.mark.parametrize("tool", ["memcheck", "initcheck"])
def test_compute_sanitizer_finds_nothing_in_backflow(flowsolve, tool):
    case = BACKFLOWS["buoyant"]
    unmixed = interrupted(flowsolve, case | UNMIXED, 2, output="unmixed")
    flowsolve.wrapper = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "99"]
    result = interrupted(flowsolve, case, 2, "--device", "gpu")
    assert "SUMMARY: 0 " in result.stdout and result.digest != unmixed.digest


STIRRED = {
    "solver.mode": "transient",
    "initial.noise": 0.1,
    "scalar.T.diffusivity": 1e-4,
    "scalar.T.initial": "sin(9*x + 5*y)*cos(7*z)",
    "boundary.lid.value.T": 1,
}
LARGE = {
    "steady": {},
    "walls": STIRRED,
    "periodic": STIRRED | {"grid.periodic": "x z", "fluid.turbulence": "wale"},
    "single": STIRRED | SINGLE | {"grid.periodic": "x", "scalar.T.convection": "quick"},
    "ball": STIRRED | sphere("b", "0.4 0.5 0.5", 0.15),
}


@pytest.mark.parametrize("name", LARGE)
def test_threads_that_take_several_planes_agree_with_the_cpu(flowsolve, name):
    """They do so only on large grids. Here the last planes do not fill a group."""
    case = cavity("163 127 103") | {"output.fields": "none", "checkpoint.keep": 0} | LARGE[name]
    on_cpu = interrupted(flowsolve, case, 2)
    assert interrupted(flowsolve, case, 2, "--fresh", "--device", "gpu").digest == on_cpu.digest


@pytest.mark.parametrize("name", TURBULENT_CARRYING)
def test_scalars_in_turbulent_flow_are_the_same_on_both(flowsolve, name):
    on_gpu = interrupted(flowsolve, TURBULENT_CARRYING[name], 4, "--device", "gpu", output="gpu")
    assert outcome(on_gpu) == outcome(interrupted(flowsolve, TURBULENT_CARRYING[name], 4))


@pytest.mark.parametrize("seed", range(14))
def test_ordinary_turbulent_cases_are_the_same_on_both(flowsolve, seed):
    case = turbulent_case(seed) | {"solver.max_steps": 40}
    on_gpu = flowsolve.run(case, "--device", "gpu", output="gpu", status=None)
    on_cpu = flowsolve.run(case, status=None)
    assert (on_gpu.digest, on_gpu.summary["surfaces"]) == (
        on_cpu.digest,
        on_cpu.summary["surfaces"],
    )


@pytest.mark.parametrize("tool", ["memcheck", "initcheck"])
def test_compute_sanitizer_finds_nothing_in_turbulent_flow(flowsolve, tool):
    flowsolve.wrapper = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "99"]
    result = interrupted(flowsolve, TURBULENT_CARRYING["steady"], 1, "--device", "gpu")
    assert "SUMMARY: 0 " in result.stdout


def test_the_k_epsilon_model_is_the_same_on_both(flowsolve):
    case = TURBULENT_CARRYING["steady"] | {"fluid.turbulence": "k_epsilon"}
    on_gpu = interrupted(flowsolve, case, 4, "--device", "gpu", output="gpu")
    assert on_gpu.digest == interrupted(flowsolve, case, 4).digest


@pytest.mark.parametrize("name", YIELDING)
def test_a_non_newtonian_fluid_is_the_same_on_both(flowsolve, name):
    on_gpu = interrupted(flowsolve, YIELDING[name], 4, "--device", "gpu", output="gpu")
    assert on_gpu.digest == interrupted(flowsolve, YIELDING[name], 4).digest


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_has_one_report_on_both(flowsolve, name):
    on_gpu = flowsolve.run(FAILURES[name][0], "--device", "gpu", output="gpu", status=3)
    assert on_gpu.stderr == flowsolve.run(FAILURES[name][0], status=3).stderr


@pytest.mark.parametrize("name", MEASURED)
def test_results_are_the_same_on_both(flowsolve, name):
    on_gpu = flowsolve.run(MEASURED[name], "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(MEASURED[name]))


def test_synthetic_eddies_are_the_same_on_both(flowsolve):
    case = eddy_stream(12, 0.1, 0.2) | {"solver.max_steps": 5}
    assert flowsolve.run(case, "--device", "gpu", output="gpu").digest == flowsolve.run(case).digest


def test_a_change_of_precision_is_the_same_on_both(flowsolve):
    case = SINGLES["single steady duct"]
    flowsolve.run(case | {"solver.precision": "double"}, output="double")
    on_gpu = flowsolve.run(case, "--restart", "double", "--device", "gpu", output="gpu")
    assert everything(on_gpu) == everything(flowsolve.run(case, "--restart", "double"))


def test_numbers_below_the_normal_ones_are_the_same_on_both(flowsolve):
    case = UNSTEADY["explicit"] | SINGLE
    case |= {"scalar.dye.diffusivity": 1e-3, "scalar.dye.initial": "1e-39*x"}
    assert flowsolve.run(case, "--device", "gpu", output="gpu").digest == flowsolve.run(case).digest


def test_a_case_that_is_too_large_for_the_gpu_is_refused(flowsolve):
    result = flowsolve.run(cavity("2048 2048 1024"), "--device", "gpu", status=1)
    needed, free = gigabytes_in(result.stderr)
    assert mentions(result.stderr, "memory", "GPU", "at least") and needed > free
