"""Where sheets and wires meet conducting solids and zones, and patches meet images."""

import pytest

from conjugate_cases import cooled_parts
from images import PRESSURES, random_pack, rock
from messages import mentions
from sections import block, box_of, cylinder, section, sphere
from thin_cases import ALL_THREE
from zone_cases import PADDLE, zone

WIRE = cylinder("wire", "1.53 0.31 0", 0.01)
SHEET = block("sheet", "0.6 0.73 -1", "1.2 0.7301 1")


def test_the_power_of_a_conductor_and_a_wire_leaves_past_a_sheet(flowsolve):
    result = flowsolve.run(cooled_parts(0.02) | SHEET | WIRE | {"solid.wire.power.T": 0.05})
    assert mentions(result.stderr, "as a wire", "as a sheet")
    assert result.summary["results"]["loss"] == pytest.approx(0.15, rel=1e-4)


def test_a_thin_conductor_fills_cells(flowsolve):
    case = cooled_parts(0.02) | block("fin", "0.6 0.2 -1", "0.61 0.9 1")
    result = flowsolve.run(case | {"solid.fin.conductivity.T": 10}, "--check")
    assert mentions(result.stderr, "fin", "fills a whole cell")


def test_a_porous_zone_converges_among_thin_parts(flowsolve):
    case = ALL_THREE | zone("filter", "0.8 -1 -1", "1.1 2 2", permeability=1e-5)
    assert flowsolve.run(case).summary["steps"] <= 40


REFUSED = {
    "value": (cooled_parts(0.02) | WIRE | {"solid.wire.value.T": 1}, ["value.T", "conducts"]),
    "transfer": (
        cooled_parts(0.02) | WIRE | section("solid.wire", **{"transfer.T": 1, "ambient.T": 0}),
        ["wire", "transfer.T"],
    ),
    "pin": (cooled_parts(0.02) | WIRE | {"solid.wire.conductivity.T": 9}, ["wire", "pin", 0.0067]),
    "turning": (PADDLE | cylinder("rod", "0.01 0.21 0", 0.005), ["rotor", "fixed wire", "rod"]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_wire_cannot_do_is_refused(flowsolve, name):
    case, causes = REFUSED[name]
    assert mentions(flowsolve.run(case, status=2).stderr, *causes)


STILL = (
    box_of("16 16 16", "16 16 16", 1, origin="-8 -8 -8")
    | section("scalar.T", conductivity=1, heat_capacity=1)
    | {"boundary.cold.face": "xmin", "boundary.cold.value.T": 0}
)


def conducting(case):
    return (
        STILL
        | case
        | {key.replace("shape", "conductivity.T"): 9 for key in case if key.endswith(".shape")}
    )


def test_the_cells_that_are_named_for_a_pin_do_for_all_pins(flowsolve):
    case = conducting(cylinder("thick", "-3 -3 0", 0.85) | cylinder("thin", "3.2 0.3 0", 0.6))
    assert mentions(flowsolve.run(case, "--check", status=2).stderr, "[solid thin]", 0.4)
    flowsolve.run(case | {"grid.cells": "40 40 16"}, "--check")


def test_corners_tips_and_spheres_are_no_pins(flowsolve):
    crystal = "abs(x-3.1)/2 + abs(y-3.3)/2 + abs(z-0.2)/6 - 1"
    cone = "max(sqrt((x+3.9)^2 + (y+3.2)^2) + (z-7)/5, -7-z)"
    case = section("solid.crystal", shape="formula", level=crystal)
    case |= section("solid.cone", shape="formula", level=cone) | sphere("ball", "4 -4 0.3", 1.8)
    flowsolve.run(conducting(case), "--check")


def test_an_outlet_on_an_image_is_refused(flowsolve):
    case = rock(flowsolve.directory, random_pack(10, 0.5, 2)) | PRESSURES
    case |= section("boundary.tap", on="rock", where="x > 8", type="outlet")
    assert mentions(flowsolve.run(case, status=2).stderr, "image", "rock", "face of the box")
