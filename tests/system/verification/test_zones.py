"""Fans on their curves, the same bits with zones, and the zones that are refused."""

import pytest

from killing import interrupted
from messages import mentions, suggestion
from results import everything
from sections import block, box_of, outlet, section, transient
from zone_cases import PADDLE, ZONED, write_curve, zone

# The grille loses 20 * 0.25 * 2 Q^2 / 2 = 5 Q^2, which meets the curve at Q = 1.
FAN = (
    box_of("40 4 1", "4 1 1", 0.01, periodic="z")
    | {"fluid.density": 2, "table.curve.file": "curve.csv"}
    | section("boundary.sides", face="ymin ymax", type="slip")
    | outlet("xmin", "in")
    | outlet()
    | zone("fan", "3.01 -1 -1", "3.04 2 2", fan_curve="curve", direction="-3 0 0")
    | zone("grille", "1 -1 -1", "1.25 2 2", inertial_resistance=20)
    | {"result.fan.value": "fan.flow_rate", "result.out.value": "in.flow_rate"}
)


@pytest.mark.parametrize("solver", [{}, transient(end_time=10)])
def test_a_fan_finds_its_operating_point(flowsolve, solver):
    write_curve(flowsolve)
    result = flowsolve.run(FAN | solver)
    assert result.summary["results"] == pytest.approx({"fan": 1, "out": 1}, rel=1e-5)
    assert result.stderr == ""


def test_a_fan_against_a_tight_filter_needs_no_fallback(flowsolve):
    (flowsolve.directory / "curve.csv").write_text("0, 60\n0.025, 0\n")
    case = box_of("50 10 1", "0.5 0.1 0.1", 1.5e-5, periodic="z") | outlet("xmin", "in") | outlet()
    case |= {"table.curve.file": "curve.csv", "result.fan.value": "fan.flow_rate"}
    case |= zone("fan", "0.1 -1 -1", "0.125 1 1", fan_curve="curve", direction="1 0 0")
    case |= zone("filter", "0.3 -1 -1", "0.32 1 1", permeability=2e-11)
    result = flowsolve.run(case)
    resistance = 1.5e-5 * 0.02 / (2e-11 * 0.01)
    assert result.summary["results"]["fan"] == pytest.approx(60 / (resistance + 2400), rel=2e-3)
    assert not mentions(result.stdout, "going on with")


def test_a_fan_says_when_it_runs_outside_its_curve(flowsolve):
    write_curve(flowsolve)
    result = flowsolve.run(FAN | {"boundary.out.pressure": 45})
    assert mentions(result.stderr, "fan", "outside", "curve", 3, (0, 2))


@pytest.mark.parametrize("name", ZONED)
def test_ranks_and_a_restart_give_the_same_result(flowsolve, name):
    write_curve(flowsolve)
    expected = everything(flowsolve.run(ZONED[name], output="whole"))
    interrupted(flowsolve, ZONED[name], 2, ranks=3)
    assert everything(flowsolve.run(ZONED[name])) == expected


def test_ranks_give_the_same_bulk_velocity_through_a_tight_plug(flowsolve):
    case = box_of("15 7 8", "1.5 1 1", 0.02, periodic="x") | transient(max_steps=5)
    case |= zone("plug", "0.9 -1 -1", "1.2 2 2", permeability=1e-6)
    case |= {"fluid.bulk_velocity_x": 0.6, "initial.noise": 0.1}
    assert flowsolve.run(case, ranks=2).digest == flowsolve.run(case, output="whole").digest


def test_faulty_keys_are_all_named(flowsolve):
    write_curve(flowsolve)
    case = FAN | {"zone.fan.fan_curve": "curv", "zone.fan.direction": "0 0 0"}
    case |= {"zone.grille.rotation": "1 0 0"} | block("a", "0 0 0", "1 1 1", turns_with="fan")
    lines = flowsolve.run(case, status=2).stderr.splitlines()
    for terms in (
        ("fan_curve", suggestion("curve")),
        ("direction", "blows"),
        ("rotation", "one cell", "z"),
        ("turns_with", "no rotation"),
    ):
        assert any(mentions(line, *terms) for line in lines), terms


@pytest.mark.parametrize(
    ("change", "terms"),
    [
        (zone("lost", "-0.1 -0.03 -0.03", "0.1 0.03 0.03"), ("lost", "no fluid")),
        ({"zone.rotor.pivot": "0.2 0 0"}, ("rotor", "edge", "round")),
        (block("baffle", "-0.05 0.25 -1", "0.05 1 1"), ("baffle", "round", "turns_with")),
    ],
)
def test_an_impossible_zone_is_refused(flowsolve, change, terms):
    assert mentions(flowsolve.run(PADDLE | change, status=2).stderr, *terms)
