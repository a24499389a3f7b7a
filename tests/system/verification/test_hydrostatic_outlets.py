"""Outlets under gravity, and pressures that are formulas."""

import numpy as np
import pytest

from killing import interrupted
from messages import mentions
from results import everything, force_on, order_of, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, transient

STEADY = {"solver.tolerance": 1e-10}
SOLVERS = {
    "steady": STEADY,
    "explicit": transient(max_steps=40, diffusion="explicit"),
    "implicit": transient(max_steps=40, dt=0.05, diffusion="implicit"),
}
BRIEFLY = transient(max_steps=30)
SINGLE = {"solver.precision": "single"}


def plane(cells="24 16", size="2 1", viscosity=0.05, **grid):
    return box_of(f"{cells} 1", f"{size} 1", viscosity, periodic="z", **grid)


def buoyant(initial, diffusivity=0.05, gravity="0 -10 0", name="T", expansion=1, reference=0):
    keys = {"diffusivity": diffusivity, "expansion": expansion, "reference": reference}
    return section(f"scalar.{name}", initial=initial, **keys) | {"fluid.gravity": gravity}


def wind(speed=1):
    lids = section("boundary.lids", face="ymin ymax", type="slip")
    return lids | inlet(f"{speed} 0 0") | outlet() | {"initial.velocity": f"{speed} 0 0"}


def given(value, *boundaries, name="T"):
    return {f"boundary.{boundary}.value.{name}": value for boundary in boundaries}


def departure(result, speed=0):
    return max(np.abs(result.state(name) - speed * (name == "u")).max() for name in "uvw")


@pytest.mark.parametrize("speed", [0.2, 3])
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_stratified_wind_leaves_as_it_came(flowsolve, solver, speed):
    case = plane(spacing_y="tanh_min 1.2") | wind(speed) | {"boundary.out.pressure": 7}
    case |= buoyant("2 + y") | given("2 + y", "in", "lids") | given(2.5, "out")
    if solver == "steady":
        case |= {"scalar.T.initial": 0, "initial.velocity": "0 0 0"}
    result = flowsolve.run(case | SOLVERS[solver] | {"solver.max_steps": 60})
    assert departure(result, speed) < 1e-8
    assert surfaces(result)["out"]["mean_pressure"] == pytest.approx(7, abs=1e-10)


@pytest.mark.parametrize(("precision", "bound"), [("double", 1e-11), ("single", 2e-5)])
def test_any_layers_of_two_scalars_pass(flowsolve, precision, bound):
    heat, salt = "300 + tanh(8*(y - 0.6))", "35 - y^2"
    case = plane(spacing_y="tanh 1") | wind() | BRIEFLY | {"solver.precision": precision}
    case |= buoyant(heat, 0, expansion=0.1, reference=295) | given(heat, "in")
    case |= buoyant(salt, 0, name="S", expansion=-0.2, reference=35) | given(salt, "in", name="S")
    assert departure(flowsolve.run(case | {"boundary.out.pressure": 101325}), 1) < bound


@pytest.mark.parametrize("solver", ["steady", "explicit"])
def test_oblique_gravity_and_an_open_side(flowsolve, solver):
    level = "0.6*y + 0.8*z"
    case = box_of("8 10 12", "2 1 1", 0.05, spacing_z="tanh 1") | wind() | SOLVERS[solver]
    case |= {"boundary.lids.face": "ymin ymax zmin zmax"}
    case |= buoyant(level, gravity="0 -6 -8") | given(level, "in", "lids")
    assert departure(flowsolve.run(case), 1) < 1e-8


def test_a_stratified_wind_passes_under_an_open_top(flowsolve):
    case = plane(spacing_y="tanh 1") | wind() | outlet("ymax", "sky") | BRIEFLY
    case |= {"boundary.lids.face": "ymin"} | buoyant("exp(y)", 0) | given("exp(y)", "in")
    assert departure(flowsolve.run(case), 1) < 1e-11


AT_REST = {
    "whole": outlet(),
    "patch": outlet(where="y > 0.3 && y < 0.8"),
    "two bands": outlet(where="y < 0.3 || y > 0.8"),
    "two patches": outlet(where="y < 0.4") | outlet(name="upper", where="y > 0.4"),
    "all round": outlet("xmin xmax ymin ymax"),
    "on a sill": outlet() | block("sill", "1.5 -1 -1", "3 0.33 2"),
    "split": outlet() | cylinder("plug", "2 0.45 0", 0.2),
}


@pytest.mark.parametrize("name", AT_REST)
@pytest.mark.parametrize("solver", ["steady", "explicit"])
def test_water_under_an_acceleration_stays_at_rest(flowsolve, solver, name):
    case = plane(spacing_y="tanh 1") | AT_REST[name] | SOLVERS[solver]
    result = flowsolve.run(case | {"fluid.acceleration": "3, -9.81*(1 + y), 0"})
    assert departure(result) < 1e-9


@pytest.mark.parametrize("name", AT_REST)
@pytest.mark.parametrize(
    ("layers", "gravity"),
    [("3 + 0.6*x + 0.8*y", "-6 -8 0"), ("tanh(8*(y - 0.55))", "0 -10 0")],
    ids=["oblique", "two layers"],
)
def test_a_stratification_stays_at_rest(flowsolve, name, layers, gravity):
    case = plane(spacing_y="tanh 1") | AT_REST[name] | BRIEFLY
    assert departure(flowsolve.run(case | buoyant(layers, 0, gravity))) < 1e-9


def slow_wind(diffusivity):
    """Its longest internal waves are nearly twice as fast."""
    case = plane("32 16", "3 1", 0.003) | wind(0.55)
    return case | buoyant("2 + y", diffusivity) | given("2 + y", "in")


def test_a_wind_slower_than_its_waves_lets_them_die(flowsolve):
    case = slow_wind(0) | transient(end_time=60) | {"initial.noise": 1e-3}
    assert departure(flowsolve.run(case), 0.55) < 1e-4


def test_such_a_wind_is_found_from_a_uniform_start(flowsolve):
    case = slow_wind(0.003) | given("2 + y", "lids") | {"scalar.T.initial": 0}
    assert departure(flowsolve.run(case | STEADY), 0.55) < 1e-8


def test_layers_that_have_mixed_get_the_head_of_the_mixture(flowsolve):
    case = plane("48 12", "6 1") | wind(0.3) | buoyant(2.5, 0.3) | given("2 + y", "in") | STEADY
    assert np.abs(flowsolve.run(case).state("u")[-1] - 0.3).max() < 1e-3


def test_gravity_that_changes_moves_nothing(flowsolve):
    case = plane() | outlet() | BRIEFLY | {"solver.divergence_tolerance": 1e-12}
    assert departure(flowsolve.run(case | {"fluid.acceleration": "0, -10 + sin(3*t), 0"})) < 1e-9


POISEUILLE = 1 + 2 / 16**2  # the exact flow of the discrete equations, for a drive of 12 nu
BOTH_ENDS = outlet("xmin", "in") | outlet()
DRIVES = {
    "two pressures": BOTH_ENDS | {"boundary.in.pressure": 4.8},
    "one formula": outlet("xmin xmax", pressure="2.4*(2 - x)"),
    "acceleration": BOTH_ENDS | {"fluid.acceleration": "2.4 -9.81 0"},
    "own head": outlet("xmin", "in", pressure="4.8 - 9.81*y") | outlet(pressure="-9.81*y"),
}


@pytest.mark.parametrize("name", DRIVES)
def test_a_channel_under_gravity_has_poiseuille_flow(flowsolve, name):
    case = plane(viscosity=0.2) | {"fluid.acceleration": "0 -9.81 0"} | DRIVES[name] | STEADY
    result = flowsolve.run(case)
    assert result.state("u").mean(axis=1) == pytest.approx(POISEUILLE, rel=1e-8)
    assert np.abs(result.state("v")).max() < 1e-8
    weight = force_on(result, "ymin")[1] + force_on(result, "ymax")[1]
    assert weight == pytest.approx(-2 * 9.81, rel=1e-8)


def test_a_chimney_draws(flowsolve):
    case = plane("16 24", "1 2", 0.2) | outlet("ymin", "foot") | outlet("ymax") | STEADY
    case |= buoyant(0.24) | section("boundary.flue", face="xmin xmax") | given(0.24, "flue", "foot")
    assert surfaces(flowsolve.run(case))["out"]["flow_rate"] == pytest.approx(POISEUILLE, rel=1e-7)


def test_an_elbow_between_two_outlets_drains(flowsolve):
    """The two faces of the box meet, but the openings do not."""
    case = plane("20 20", "1 1", 0.2) | outlet("ymax", "in") | outlet() | STEADY
    bend = "abs(sqrt((x - 1)^2 + (y - 1)^2) - 0.6) - 0.15"
    case |= section("solid.pipe", shape="formula", level=bend, invert="yes")
    falling = flowsolve.run(case | {"fluid.acceleration": "0 -1 0"})
    flow = surfaces(falling)["out"]["flow_rate"]
    pressed = flowsolve.run(case | {"boundary.in.pressure": 0.6}, "--fresh")
    assert flow == pytest.approx(surfaces(pressed)["out"]["flow_rate"], rel=0.01)


ROOM = plane("16 16", "1 1") | buoyant(0) | section("boundary.stove", face="xmin") | STEADY
ROOM |= given(1, "stove") | given(0, "out")


@pytest.mark.parametrize("where", ["y < 0.75", "y < 0.25 || y > 0.75"])
def test_a_warm_room_exchanges_air_with_still_surroundings(flowsolve, where):
    case = ROOM | outlet(where=where)
    result = flowsolve.run(case)
    through = result.state("u")[-1, :, 0]
    through = through[through != 0]
    assert through[0] < -0.01 and through[-1] > 0.01
    exact = flowsolve.run(case | {"boundary.out.hydrostatic": "no"}, "--fresh", output="exact")
    assert np.abs(result.state("u") - exact.state("u")).max() < 1e-8


def test_stratified_surroundings_balance_a_room_like_them(flowsolve):
    case = plane() | outlet() | buoyant("y^2", 0) | given("y^2", "out") | BRIEFLY
    assert departure(flowsolve.run(case)) < 1e-11


def test_without_the_head_an_outlet_has_exactly_its_pressure(flowsolve):
    case = plane() | outlet(hydrostatic="no") | {"fluid.acceleration": "0 -9.81 0"} | BRIEFLY
    result = flowsolve.run(case)
    assert abs(surfaces(result)["out"]["torque"][2]) < 0.5 * 9.81 / 12
    assert result.state("u")[-1, 0, 0] > 0.1 > -0.1 > result.state("u")[-1, -1, 0]


def test_a_heated_channel_does_not_feel_where_it_is_cut(flowsolve):
    def run(length):
        case = plane(f"{16 * length} 16", f"{length} 1", 0.02) | inlet("6*y*(1 - y), 0, 0")
        case |= outlet() | buoyant(0, 0.02, "0 -5 0") | section("boundary.lid", face="ymax")
        case |= given(0, "in") | given(1, "lid") | {"solver.tolerance": 1e-7}
        return flowsolve.run(case, "--fresh").state("u")[48]

    assert np.abs(run(3) - run(6)).max() < 0.05


def pulsed(**solver):
    """Plug flow, with du/dt = cos(3 t)."""
    case = plane("8 4") | section("boundary.lids", face="ymin ymax", type="slip") | BOTH_ENDS
    case |= {"fluid.density": 2, "initial.velocity": "1 0 0", "boundary.out.pressure": 101325}
    return case | {"boundary.in.pressure": "101325 + 4*cos(3*t)"} | transient(**solver)


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_a_pressure_that_changes_is_followed_to_second_order(flowsolve, diffusion):
    errors = []
    for dt in (0.04, 0.02, 0.01):
        case = pulsed(end_time=0.8, dt=dt, diffusion=diffusion, divergence_tolerance=1e-12)
        result = flowsolve.run(case, "--fresh")
        errors.append(departure(result, 1 + np.sin(2.4) / 3))
    assert order_of(errors) > 1.9 and errors[-1] < 1e-4
    assert surfaces(result)["in"]["mean_pressure"] == pytest.approx(101325 + 4 * np.cos(2.4))


def test_an_atmospheric_formula_costs_single_precision_no_digits(flowsolve):
    result = flowsolve.run(pulsed(end_time=0.8, dt=0.01) | SINGLE)
    assert departure(result, 1 + np.sin(2.4) / 3) < 1e-5


@pytest.mark.parametrize(
    "shape", ["(t > 30.31 && t < 30.33)/0.02", "(2 - x)/2*exp(-((t - 30.3)/0.01)^2)/0.01/sqrt(pi)"]
)
def test_the_automatic_step_finds_a_pulse_of_pressure(flowsolve, shape):
    pulse = f"101325 + 4*{shape}"
    case = pulsed(end_time=50) | {"boundary.in.pressure": pulse, "initial.velocity": "0 0 0"}
    assert departure(flowsolve.run(case), 1) < 0.01


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"pressure": "t"}, "steady"), ({"pressure": "log(y - 0.5)"}, "not a number")],
)
def test_a_bad_pressure_is_refused(flowsolve, keys, cause):
    result = flowsolve.run(plane() | outlet(**keys), status=2)
    assert mentions(result.stderr, "[boundary out] pressure", cause)


CROWDED = box_of("20 18 16", "2 1 1", 0.03, spacing_y="tanh 1") | inlet("1 0 0")
CROWDED |= outlet(pressure="0.1*x") | outlet("ymax", "sky", where="x > 1.4")
CROWDED |= buoyant("y + z", gravity="0 -1 -0.5") | given("y + z", "in")
CROWDED |= cylinder("plug", "2 0.4 0", 0.2) | section("probe.exit", at="2 0.75 0.5")


@pytest.mark.parametrize(
    "mode",
    [
        transient(max_steps=8) | {"fluid.gravity": "0 -30 0", "boundary.in.value.T": "y + 0.1*t"},
        {"solver.tolerance": 1e-3},
        transient(max_steps=8) | {"boundary.out.pressure": "x*t", "fluid.acceleration": "0 0 -t"},
    ],
)
def test_the_head_has_the_same_bits_on_any_ranks_and_across_a_restart(flowsolve, mode):
    whole = everything(flowsolve.run(CROWDED | mode, output="whole"))
    interrupted(flowsolve, CROWDED | mode, 3, "--split", "1,2,2", ranks=4)
    assert everything(flowsolve.run(CROWDED | mode)) == whole


def slow_channel(length, viscosity, walls):
    """U = 0.05 N H for a difference of 1 between floor and lid."""
    case = plane(f"{4 * length} 12", f"{length} 1", viscosity) | inlet("1 0 0") | outlet()
    case |= section("boundary.lids", face="ymin ymax", type=walls)
    return case | buoyant(0, viscosity, "0 -400 0")


@pytest.mark.parametrize(("layers", "outside", "initial"), [(0, 1, 1), ("y", 3, 0), ("y", -1, -1)])
def test_an_outlets_value_starts_no_exchange_flow(flowsolve, layers, outside, initial):
    case = slow_channel(3, 0.02, "slip") | given(layers, "in", "lids") | given(outside, "out")
    assert departure(flowsolve.run(case | {"scalar.T.initial": initial}), 1) < 1e-4


def test_backflow_of_a_steady_flow_carries_the_outlets_value_on_any_ranks(flowsolve):
    """The outlet's heat flow counts that value, so the heat balances only if it came in."""
    case = slow_channel(3, 0.02, "slip") | {"boundary.lids.face": "ymin"}
    case |= section("boundary.lid", face="ymax", type="slip") | given(0, "in") | given(1, "lid")
    case |= given(1.5, "out")
    whole = flowsolve.run(case, output="whole")
    assert whole.state("u")[-1].min() < -0.1
    heat = sum(surface["scalar_flow"]["T"] for surface in surfaces(whole).values())
    assert heat == pytest.approx(0, abs=1e-5)
    interrupted(flowsolve, case, 3, "--split", "1,2,1", ranks=2)
    assert everything(flowsolve.run(case)) == everything(whole)


@pytest.mark.parametrize("solver", [{}, transient(end_time=8)], ids=["steady", "transient"])
def test_slow_layers_that_diffuse_do_not_feel_where_they_are_cut(flowsolve, solver):
    def run(length):
        case = slow_channel(length, 0.02, "wall") | given("y", "in") | {"scalar.T.initial": "y"}
        return flowsolve.run(case | solver, "--fresh").state("u")[:17]

    short, long = run(4), run(12)
    assert short[-1].min() > 0 and np.abs(short - long)[:9].max() < 0.1


def test_a_steady_flow_does_not_hover_between_the_inlets_head_and_its_own(flowsolve):
    case = slow_channel(3, 0.001, "wall") | inlet("6*y*(1 - y), 0, 0") | given("y", "in")
    leaving = flowsolve.run(case).state("u")[-1]
    assert leaving.min() > 0 and leaving == pytest.approx(leaving[::-1], abs=1e-4)
