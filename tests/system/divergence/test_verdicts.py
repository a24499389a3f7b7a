"""Sound runs are left alone; unsound ones are caught, diagnosed, and never checkpointed."""

import shutil

import pytest

from cases import cavity
from messages import mentions
from results import contents
from scalar_cases import plane
from sections import section, transient

IN_TIME = cavity("12 12 1") | {"solver.mode": "transient", "solver.end_time": 1}
HEATED = IN_TIME | {"scalar.T.diffusivity": 0.01, "checkpoint.every_steps": 1}
RASH = cavity("16 16 1", 1000) | {
    "solver.mode": "transient",
    "solver.dt": 0.625,
    "checkpoint.every_steps": 1,
}
SPOT = RASH | {
    "fluid.kinematic_viscosity": 0.1,
    "solver.diffusion": "explicit",
    "solver.dt": 0.004,
    "solver.max_steps": 36,
    "scalar.T.diffusivity": 0.35,
    "scalar.T.initial": "300 + (x > 0.5)*(y > 0.5)",
}
ORIFICE = {
    "grid.cells": "24 24 1",
    "grid.size": "1 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 0.5,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "min(4*t, 1), 0, 0",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solid.plate.shape": "formula",
    "solid.plate.level": "max(abs(x-0.5) - 0.1, 0.065 - abs(y-0.5))",
    "solver.mode": "transient",
    "solver.end_time": 0.3,
}


@pytest.mark.parametrize("step", [{}, {"solver.dt": 0.05}])
def test_an_orifice_may_speed_up_an_inlet_that_starts_from_rest(flowsolve, step):
    result = flowsolve.run(ORIFICE | step)
    assert result.state("u").max() > 7
    assert bool(result.stderr) == bool(step)


def test_an_orifice_may_speed_up_an_inlet_that_is_slower_than_a_wall(flowsolve):
    lid = {"boundary.lid.face": "ymax", "boundary.lid.velocity": "1 0 0"}
    result = flowsolve.run(ORIFICE | lid | {"solver.dt": 0.025})
    assert result.state("u").max() > 7 and mentions(result.stderr, "warning", "stable")


@pytest.mark.parametrize(
    "changes", [{}, {"solver.precision": "single"}, {"scalar.T.initial": 298, "scalar.T.source": 1}]
)
def test_still_air_of_one_temperature_may_differ_from_the_reference(flowsolve, changes):
    case = plane("24 24") | {"fluid.kinematic_viscosity": 0.01, "fluid.gravity": "0 -9.81 0"}
    case |= section("scalar.T", diffusivity=0.01, initial=293, expansion="1/298", reference=298)
    result = flowsolve.run(case | transient(end_time=5) | changes)
    free_fall = 0.4
    assert abs(result.state("v")).max() < 1e-3 * free_fall


def test_an_unstable_scalar_is_judged_by_its_range_also_after_a_restart(flowsolve):
    result = flowsolve.run(SPOT, status=3)
    assert mentions(result.stderr, (300, 301), "explicit diffusion", "dt")
    assert result.summary["steps"] < 15 and result.steps_in("checkpoints") == []
    stopped = flowsolve.run(SPOT | {"solver.max_steps": 11}, "--fresh")
    assert mentions(stopped.stderr, "explicit diffusion") and stopped.state("scalars/T").max() > 301
    assert flowsolve.run(SPOT, status=3).stderr == result.stderr


def test_rash_steps_displace_no_checkpoint_and_do_not_end_in_silence(flowsolve):
    sound = flowsolve.run(RASH | {"solver.dt": 0.05, "solver.max_steps": 20})
    before = contents(sound.folder / "checkpoints")
    shutil.copytree(sound.folder, flowsolve.directory / "short")
    failed = flowsolve.run(RASH | {"solver.max_steps": 99}, status=3)
    assert contents(failed.folder / "checkpoints") == before
    short = flowsolve.run(RASH | {"solver.max_steps": 23}, output="short")
    assert mentions(short.stderr, "step 23", "stable", "Courant")
    assert short.steps_in("checkpoints") == [19, 20, 23]
    flowsolve.run(RASH | {"solver.end_time": 5}, "--fresh", status=3)


def test_a_flow_that_survives_long_steps_gets_its_checkpoints(flowsolve):
    couette = RASH | {"grid.cells": "4 8 1", "grid.periodic": "x z", "solver.dt": 5}
    result = flowsolve.run(couette | {"solver.max_steps": 110})
    assert result.table("history.csv")["courant"][-1] > 10
    assert result.steps_in("checkpoints") == [109, 110]


CORNER = "x > 0.9 && y < 0.1"
BUOYANT = {"scalar.T.expansion": 1, "scalar.T.reference": 0, "fluid.gravity": "0 1 0"}


@pytest.mark.parametrize(
    ("settings", "formula", "field", "row"),
    [
        ({"scalar.T.source": f"{CORNER} ? 1/(0.5-t)^2 : 0"}, "[scalar T] source", "T", 0),
        ({"boundary.lid.value.T": "1/(0.5-t)"}, "[boundary lid] value.T", "T", 11),
        ({"boundary.lid.flux.T": "1/(0.5-t)^2"} | BUOYANT, "[boundary lid] flux.T", "T", 11),
        (
            {"scalar.T.source": f"{CORNER} ? exp(2000*t) : 0", "solver.dt": 0.02},
            "[scalar T] source",
            "T",
            0,
        ),
        (
            {"fluid.acceleration": f"0, {CORNER} ? exp(2000*t) : 0, 0", "solver.dt": 0.02}
            | {"solver.convection": "central"},
            "[fluid] acceleration",
            "v",
            1,
        ),
    ],
)
def test_a_formula_without_bound_is_named_with_its_place(flowsolve, settings, formula, field, row):
    result = flowsolve.run(HEATED | settings | {"checkpoint.every_steps": 1000}, status=3)
    trouble = result.summary["trouble"]
    assert (trouble["field"], trouble["cell"][1]) == (field, row)
    assert mentions(result.stderr, formula) and result.summary["steps"] < 200
    assert field != "T" or not mentions(result.stderr, "[solver] dt")


@pytest.mark.parametrize(
    ("key", "value", "terms"),
    [
        ("initial.velocity", "1e200*y*sin(pi*x), 0, 0", ["cell", (6, 11, 0)]),
        ("fluid.acceleration", "0, 1e200*x, 0", ["accelerations", 9.58e199]),
    ],
)
def test_a_start_that_overflows_is_bad_input(flowsolve, key, value, terms):
    (flowsolve.directory / "out").mkdir()
    (flowsolve.directory / "out/STOP").touch()
    result = flowsolve.run(IN_TIME | {key: value}, status=2)
    assert mentions(result.stderr, key.replace(".", "] "), *terms)
    assert list(contents(result.folder)) == ["STOP"]
