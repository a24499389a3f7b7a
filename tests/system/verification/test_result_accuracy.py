"""The quantities of [result] sections, against exact solutions and sums over the stored fields."""

import numpy as np
import pytest

from patch_cases import ACROSS, DRAINED, channel
from result_cases import quantities, results
from sections import block, box_of, cylinder, inlet, outlet, section, sphere, transient
from stl_files import cube_triangles, obj_file


def across(name, at, normal="x"):
    return section(f"slice.{name}", normal=normal, at=at)


def test_drag_is_the_momentum_that_the_flow_loses_between_two_slices(flowsolve):
    """The fields' own sums have the pressure, the flux of momentum and the viscous stress."""
    density, viscosity, h = 3, 0.05, 1 / 32
    case = (
        box_of("96 32 1", "3 1 1", viscosity, periodic="z")
        | inlet("1 0 0")
        | outlet(pressure=50)
        | section("boundary.sides", face="ymin ymax", type="slip")
        | cylinder("post", "1.02 0.47 0", 0.15)
        | across("before", 0.5)
        | across("behind", 2)
        | {"fluid.density": density, "solver.tolerance": 1e-9}
        | results(Cd="post.force_x/(0.5*3*post.frontal_area_x)")
        | quantities("post.pressure_force_x", "before.force_x", "behind.force_x")
    )
    run = flowsolve.run(case)
    found, u, p = run.summary["results"], run.state("u")[..., 0], run.state("p")[..., 0]

    def stress(face):
        return (p[face - 1] + p[face]) / 2 - viscosity * (u[face + 1] - u[face - 1]) / h

    before, behind = (density * h * (stress(face) + u[face] ** 2).sum() for face in (16, 64))
    assert found["Cd"] == pytest.approx((before - behind) / (0.5 * density * 0.3), rel=1e-3)
    on_slices = found["before_force_x"] - found["behind_force_x"]
    assert on_slices == pytest.approx(density * h * (stress(16) - stress(64)).sum(), rel=1e-3)
    assert found["Cd"] == run.table("results.csv")["Cd"][-1]
    assert f"Cd = {found['Cd']:.6g}\n" in run.stdout


def test_a_third_of_stokess_drag_is_the_pressures(flowsolve):
    """The share is of first order, so two grids are extrapolated."""
    r = "sqrt(x^2 + y^2 + z^2)"
    radial = f"0.75*x*({r}^-5 - {r}^-3)"
    flow = f"1 - 0.75/{r} - 0.25/{r}^3 + x*{radial}, y*{radial}, z*{radial}"
    case = (
        box_of("32 16 16", "4 2 2", 1000, origin="-2 0 0")
        | inlet(flow, "xmin xmax ymax zmax")
        | section("boundary.symmetry", face="ymin zmin", type="slip")
        | sphere("ball", "0 0 0", 1)
        | results(share="ball.pressure_force_x/ball.force_x")
    )
    fine = flowsolve.run(case).summary["results"]["share"]
    coarse = flowsolve.run(case | {"grid.cells": "16 8 8"}, "--fresh").summary["results"]["share"]
    assert 2 * fine - coarse == pytest.approx(1 / 3, rel=0.01)


def test_the_loss_of_total_pressure_in_a_pipe_is_poiseuilles(flowsolve):
    """Weighted by the flow, a parabola has twice the kinetic energy of its mean velocity."""
    case = (
        box_of("12 22 22", "3 1.1 1.1", 0.1, origin="0 -0.56 -0.54")
        | inlet("2*max(1 - 4*(y^2 + z^2), 0), 0, 0")
        | outlet(pressure=1e5)
        | cylinder("pipe", "0 0 0", 0.5, axis="x", invert="yes")
        | across("a", 1)
        | across("b", 2.5)
        | {"fluid.density": 2, "boundary.in.flow_rate": "pi/4"}
        | results(loss="a.total_pressure-b.total_pressure")
        | results(
            **{
                f"{at}_head": f"{at}.total_pressure - {at}.mean_pressure"
                for at in ("b", "in", "out")
            }
        )
        | quantities("a.flow_rate", "a.area", "fluid.mean_u", "fluid.max_speed", "fluid.volume")
        | quantities("pipe.frontal_area_x", "pipe.frontal_area_y", "in.frontal_area_x")
    )
    run = flowsolve.run(case)
    found, u, p = run.summary["results"], run.state("u"), run.state("p")
    wetted = 1 - run.state("solid_share")[0]

    def carried(face):
        speed = np.divide(u[face], wetted, out=0 * wetted, where=wetted > 0)
        return 2 * np.average((p[face - 1] + p[face] + speed**2) / 2, weights=u[face])

    assert found["loss"] == pytest.approx(carried(4) - carried(10), rel=1e-5)
    assert found.pop("loss") == pytest.approx(32 * 2 * 0.1 * 1.5, rel=0.03)
    assert found.pop("a_flow_rate") == pytest.approx(np.pi / 4, rel=1e-6)
    assert found.pop("pipe_frontal_area_y") == pytest.approx(3, rel=1e-5)
    exact = dict.fromkeys(["b_head", "in_head", "out_head", "fluid_max_speed"], 2)
    exact |= dict.fromkeys(["a_area", "in_frontal_area_x"], np.pi / 4)
    exact |= {"fluid_mean_u": 1, "fluid_volume": 3 * np.pi / 4, "pipe_frontal_area_x": 0}
    assert found == pytest.approx(exact, rel=0.03)


def test_slanted_patches_of_a_solid_have_the_means_of_poiseuille_flow(flowsolve):
    """Weighted by that flow, u^2 / 2 has the mean 27/35, and the offset y the variance 1/20."""
    case = channel(20, 0.1) | DRAINED | {"scalar.T.diffusivity": 1e-3}
    case |= section("boundary.in", type="inlet", flow_rate=1, profile="developed")
    case |= {"boundary.in.value.T": f"2 + {ACROSS}"}
    case |= results(loss="in.total_pressure - out.total_pressure")
    case |= quantities("out.total_pressure", "in.std.T", "out.mean.T", "out.frontal_area_x")
    found = list(flowsolve.run(case).summary["results"].values())
    assert found == pytest.approx([3.6, 27 / 35, 0.05**0.5, 2, 0.8], rel=0.03)


MIXER = (
    box_of("40 20 1", "2 1 1", 0.02, periodic="z")
    | inlet("1 0 0")
    | outlet()
    | outlet("ymax", "branch", where="x > 1.2 && x < 1.6")
    | block("step", "0.3 -1 -1", "0.5 0.3 2")
    | {"scalar.c.diffusivity": 0.005, "boundary.in.value.c": "300 + (y > 0.5)", "fluid.density": 2}
    | {"solver.tolerance": 1e-10}
)


def test_a_flow_split_and_a_mixing_index_are_the_sums_over_the_faces(flowsolve):
    case = MIXER | across("wake", 0.7) | across("between", 0.712) | across("end", 2)
    case |= results(at_end="end.flow.c/out.flow.c")
    case |= results(split="-branch.flow_rate/in.flow_rate", mixing="1 - out.std.c/in.std.c")
    case |= quantities(
        *(f"{of}.{word}.c" for of in ("wake", "fluid") for word in ("mean", "std", "min"))
    )
    case |= quantities(
        "in.flow.c", "between.flow.c", "out.mean.c", "out.total_pressure", "in.max.c"
    )
    run = flowsolve.run(case)
    found = run.summary["results"]
    u, v, c = (run.state(name)[..., 0] for name in ("u", "v", "scalars/c"))

    def moments(values, weights):
        mean = np.average(values, weights=weights)
        return mean, np.sqrt(np.average((values - mean) ** 2, weights=np.abs(weights)))

    assert found["split"] == pytest.approx(v[24:32, -1].sum() / u[0].sum(), rel=1e-12)
    assert found["mixing"] == pytest.approx(1 - moments(c[-1], u[-1])[1] / 0.5, rel=1e-9)
    assert found["out_mean_c"] == pytest.approx(moments(c[-1], u[-1])[0], rel=1e-13)
    speeds = u[-1] ** 2 + (v[-1, 1:] + v[-1, :-1]) ** 2 / 4
    assert found["out_total_pressure"] == pytest.approx(np.average(speeds, weights=u[-1]), rel=1e-9)
    assert found["between_flow_c"] == pytest.approx(-found["in_flow_c"], rel=1e-9)
    assert found["at_end"] == pytest.approx(1, rel=1e-12)
    assert found["in_max_c"] == 301
    assert u[14].min() < 0
    in_fluid = c[run.state("solid_share")[..., 0] < 1]
    for of, values, weights in (
        ("wake", (c[13] + c[14]) / 2, u[14]),
        ("fluid", in_fluid, 0 * in_fluid + 1),
    ):
        expected = (*moments(values, weights), values.min())
        assert [found[f"{of}_{word}_c"] for word in ("mean", "std", "min")] == pytest.approx(
            expected, rel=1e-9
        )


def test_walls_and_slices_have_their_own_values_in_a_linear_flow(flowsolve):
    """Couette flow, with heat that enters through a solid floor and leaves through the lid."""
    case = (
        box_of("3 12 1", "2 1 1", 0.3, periodic="x z", spacing_y="tanh 1")
        | section("boundary.lid", face="ymax", velocity="4 0 0", **{"flux.T": -0.7})
        | block("floor", "-9 -1 -9", "9 0.2 9", **{"value.T": 10})
        | {"scalar.T.diffusivity": 0.1, "solver.tolerance": 1e-10}
        | across("level", 0.53, "y")
        | quantities("lid.mean.T", "floor.max.T", "level.mean.T", "level.std.T", "level.flow.T")
        | quantities(
            "level.force_x", "level.torque_z", "lid.total_pressure", "level.total_pressure"
        )
    )
    expected = {"lid_mean_T": 10 - 7 * 0.8, "floor_max_T": 10, "level_mean_T": 10 - 7 * 0.33}
    expected |= {
        "level_std_T": 0,
        "level_flow_T": 1.4,
        "level_force_x": -3,
        "level_torque_z": 3 * 0.53,
    }
    expected |= {"lid_total_pressure": 8, "level_total_pressure": (5 * 0.33) ** 2 / 2}
    assert flowsolve.run(case).summary["results"] == pytest.approx(expected, rel=0.01, abs=1e-9)


def test_a_heated_cylinder_has_the_temperature_of_conduction(flowsolve):
    case = (
        box_of("34 34 1", "2.1 2.1 1", 1, periodic="z", origin="-1.04 -1.06 0")
        | cylinder("shell", "0 0 0", 1, invert="yes", **{"value.T": 0})
        | cylinder("rod", "0 0 0", 0.4, **{"flux.T": 2})
        | {"scalar.T.diffusivity": 0.5}
        | quantities("rod.mean.T", "rod.min.T", "rod.max.T")
    )
    found, exact = flowsolve.run(case).summary["results"], 4 * 0.4 * np.log(1 / 0.4)
    assert found["rod_mean_T"] == pytest.approx(exact, rel=0.005)
    assert [found["rod_min_T"], found["rod_max_T"]] == pytest.approx([exact, exact], rel=0.03)


def test_a_turbulent_wall_gets_back_the_temperature_that_gave_its_flux(flowsolve):
    case = (
        box_of("1 20 1", "1 2 1", 1e-5, periodic="x z")
        | {"fluid.turbulence": "sst", "fluid.bulk_velocity_x": 1, "scalar.T.diffusivity": 1.4e-5}
        | section("boundary.heated", face="ymin", **{"flux.T": 1e-3})
        | section("boundary.cooled", face="ymax", **{"value.T": 0})
        | quantities("heated.mean.T", "fluid.mean.T")
    )
    found = flowsolve.run(case).summary["results"]
    assert found["heated_mean_T"] == pytest.approx(2 * found["fluid_mean_T"], rel=0.01)


def test_a_slice_through_a_turning_solid_has_only_the_fluids_flow(flowsolve):
    case = (
        box_of("32 16 1", "2 1 1", 0.1, periodic="z")
        | inlet("1 0 0")
        | outlet()
        | cylinder("roller", "1 0.55 0", 0.23, velocity="5*(0.55 - y), 5*(x - 1), 0")
        | across("gap", 1.07)
        | quantities("gap.flow_rate")
    )
    assert flowsolve.run(case).summary["results"]["gap_flow_rate"] == pytest.approx(1, rel=1e-5)


def test_frontal_areas_are_shadows_within_the_box(flowsolve):
    near, far = (
        cube_triangles((0.1, 0.1, 0.6), (0.2, 0.4, 0.8)),
        cube_triangles((0.3, 0.27, 0.7), (0.4, 0.53, 0.93)),
    )
    (flowsolve.directory / "pair.obj").write_bytes(obj_file({b"near": near, b"far": far}))
    case = (
        box_of("16 16 16", "1 1 1", 1, periodic="z")
        | transient(max_steps=0)
        | sphere("half", "0.7 0 0.3", 0.2)
        | sphere("seam", "0.7 0.6 0.98", 0.15, wrap="yes")
        | section(
            "solid.ring",
            shape="formula",
            level="(sqrt((y-0.7)^2 + (z-0.4)^2) - 0.15)^2 + (x-0.3)^2 - 0.07^2",
        )
        | {"solid.pair.file": "pair.obj"}
        | quantities(
            *(f"{name}.frontal_area_x" for name in ("half", "seam", "ring", "pair", "pair.far"))
        )
    )
    exact = [np.pi * 0.02, np.pi * 0.15**2, np.pi * 0.042, 0.06 + 0.26 * 0.23 - 0.013, 0.26 * 0.23]
    assert list(flowsolve.run(case).summary["results"].values()) == pytest.approx(exact, rel=2e-4)


def test_the_mean_of_a_linear_result_is_that_of_the_loads_with_an_impulse_too(flowsolve):
    case = (
        box_of("16 8 1", "2 1 1", 0.1, periodic="z")
        | inlet("1 + (t > 0.25), 0, 0")
        | outlet()
        | cylinder("post", "1 0.5 0", 0.2)
        | transient(end_time=0.5)
        | {"statistics.start": 0.1, "output.history_every": 7, "probe.a.at": "0.3 0.5 0.5"}
        | results(drag="post.force_x", twice="2*drag", p="a.p", square="t^2")
    )
    mean = flowsolve.run(case).summary["mean"]
    drag = mean["surfaces"]["post"]["force"][0]
    assert mean["results"].pop("square") == pytest.approx((0.5**3 - 0.1**3) / 1.2, rel=2e-3)
    assert mean["results"] == pytest.approx(
        {"drag": drag, "twice": 2 * drag, "p": mean["probes"]["a"]["p"]}, rel=1e-10
    )
