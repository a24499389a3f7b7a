"""Non-Newtonian fluids against exact flows, and what a user is told about them."""

import numpy as np
import pytest

from killing import interrupted
from messages import mentions
from non_newtonian_cases import (
    BLOOD,
    DENSITY,
    FLUIDS,
    RADIUS,
    YIELDING,
    Duct,
    Fluid,
    power_law,
    probed_gradient,
    viscometer,
    viscometer_torque,
    yielding,
)
from results import fingerprint, order_of
from scalar_cases import centres, snapshot
from sections import section, transient

CHANNEL, PIPE = Duct(False, 32), Duct(True, 24)
THINNING, BINGHAM = FLUIDS["thinning"], FLUIDS["bingham"]


@pytest.mark.parametrize("name", FLUIDS)
def test_a_force_drives_the_exact_flow_through_a_channel(flowsolve, name):
    fluid = FLUIDS[name]
    result = flowsolve.run(CHANNEL.accelerated(fluid) | {"output.fields": "viscosity"})
    radii = np.abs(centres(result)[1])
    exact = fluid.speed(radii)
    assert np.abs(result.state("u") - exact).max() < 0.01 * exact.max()
    stress = fluid.wall_stress * radii / RADIUS
    is_sheared = (radii > 0.7 * RADIUS) & (radii < 0.9 * RADIUS)
    ratios = snapshot(result, "viscosity") * fluid.rate(stress) / stress
    assert ratios[is_sheared] == pytest.approx(1, abs=0.01)


def test_a_curved_wall_is_of_nearly_second_order(flowsolve):
    errors = []
    for duct in (PIPE, Duct(True, 48)):
        result = flowsolve.run(duct.held(THINNING), "--fresh")
        errors.append(duct.found_stress(result) / THINNING.wall_stress - 1)
    assert abs(errors[0]) < 0.01 and order_of(errors) > 1.6
    metzner_reed = 8 * DENSITY * PIPE.mean_speed(THINNING) ** 2 / THINNING.wall_stress
    assert result.summary["reynolds_number"] == pytest.approx(metzner_reed, rel=0.02)


def test_a_plug_forms_between_an_inlet_and_an_outlet(flowsolve):
    result = flowsolve.run(CHANNEL.fed(BINGHAM, along=16) | {"solver.tolerance": 1e-3})
    assert probed_gradient(result) == pytest.approx(CHANNEL.pressure_gradient(BINGHAM), rel=0.01)


def test_a_round_plug_settles_at_the_outlet(flowsolve):
    case = Duct(True, 22).fed(BINGHAM, along=8) | {"solver.tolerance": 1e-4, "solver.max_steps": 60}
    assert flowsolve.run(case).summary["status"] == "converged"


def test_a_viscometer_has_the_exact_torque(flowsolve):
    loads = flowsolve.run(viscometer(48, 0.5)).summary["surfaces"]
    torques = [-loads["bob"]["torque"][2], loads["cup"]["torque"][2]]
    assert torques == pytest.approx([viscometer_torque(0.5)] * 2, rel=0.01)


def test_a_wide_plug_is_within_ten_tolerances(flowsolve):
    case = CHANNEL.accelerated(Fluid(yielding(8, 0.08, 1), 10))
    rough = flowsolve.run(case | {"solver.tolerance": 1e-3}, output="rough").state("u")
    tight = flowsolve.run(case | {"solver.tolerance": 1e-5}).state("u")
    assert np.abs(rough - tight).max() < 1e-2 * tight.max()


def test_a_start_from_rest_settles_on_the_exact_flow(flowsolve):
    result = flowsolve.run(CHANNEL.accelerated(BINGHAM) | transient(end_time=1.5))
    assert CHANNEL.found_speed(result) == pytest.approx(CHANNEL.mean_speed(BINGHAM), rel=0.01)


def test_the_unit_of_time_does_not_matter(flowsolve):
    in_seconds = flowsolve.run(CHANNEL.accelerated(THINNING)).state("u")
    in_hours = Fluid(power_law(2 * 3600**1.5, 0.5), 10 * 3600**2)
    result = flowsolve.run(CHANNEL.accelerated(in_hours), "--fresh")
    assert result.state("u") / 3600 == pytest.approx(in_seconds, rel=1e-4)


@pytest.mark.parametrize("name", YIELDING)
def test_ranks_and_restarts_give_the_same_bits(flowsolve, name):
    whole = flowsolve.run(YIELDING[name], output="whole", status=None)
    interrupted(flowsolve, YIELDING[name], 2, ranks=3)
    continued = flowsolve.run(YIELDING[name], status=whole.status)
    assert continued.digest == whole.digest
    assert fingerprint(continued.newest("fields")) == fingerprint(whole.newest("fields"))


SLOW = CHANNEL.held(THINNING)
FAST = SLOW | {"fluid.bulk_velocity_x": 60}
CARREAU = CHANNEL.periodic() | section("fluid", density=1060, **BLOOD)


def without(case, key):
    return {name: value for name, value in case.items() if name != key}


REFUSED = {
    "no density": (without(SLOW, "fluid.density"), ["power_law", "density"]),
    "no index": (without(SLOW, "fluid.flow_index"), ["flow_index", "missing"]),
    "index": (SLOW | {"fluid.flow_index": 0}, ["flow_index", 0.1]),
    "two viscosities": (SLOW | {"fluid.dynamic_viscosity": 1}, ["dynamic_viscosity", "power_law"]),
    "no model": (without(SLOW, "fluid.viscosity_model"), ["consistency", "newtonian"]),
    "another's key": (SLOW | {"fluid.yield_stress": 1}, ["yield_stress", "power_law"]),
    "swapped": (CARREAU | {"fluid.infinite_shear_viscosity": 1}, ["zero_shear_viscosity"]),
    "a model": (SLOW | {"fluid.turbulence": "sst"}, ["sst", "Newtonian"]),
    "turbulent": (FAST, ["Reynolds", "turbulent", "turbulence = none"]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_impossible_fluid_is_refused(flowsolve, name):
    case, terms = REFUSED[name]
    assert mentions(flowsolve.run(case, "--check", status=2).stderr, *terms)


WARNED = {
    "laminar as told": (FAST | {"fluid.turbulence": "none"}, ["Reynolds", "turbulent"]),
    "thin layer": (CHANNEL.accelerated(Fluid(yielding(9.5, 0.02, 1), 10)), ["thinner", 0.0005]),
    "developed": (CHANNEL.fed(THINNING) | {"boundary.in.profile": "developed"}, ["Newtonian"]),
    "no flow": (CHANNEL.accelerated(Fluid(yielding(12, 0.2, 1), 10)), ["yield_stress", "rest"]),
}


@pytest.mark.parametrize("name", WARNED)
def test_a_doubtful_case_gets_a_warning(flowsolve, name):
    case, terms = WARNED[name]
    assert mentions(flowsolve.run(case, "--check").stderr, *terms)
