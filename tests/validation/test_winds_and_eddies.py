"""Winds and synthetic eddies, from the inlet to where they arrive."""

import h5py
import numpy as np
import pytest

from inflow_cases import FRICTION_VELOCITY, LOG_WIND, ROUGHNESS_LENGTH, eddy_stream, empty_terrain
from sections import block, box_of, inlet, outlet, section
from validation.curves import published_curve
from validation.plots import Curve, Levels, Panel
from validation.recorder import NO_FILES

# J. Wind Eng. Ind. Aerodyn. 46-47.
RICHARDS = "Richards & Hoxey 1993"
# J. Wind Eng. (Japan) 76. The block's width, and the wind at the height of its roof.
MENG = "Meng & Hibi 1998"
WIDTH, ROOF_WIND = 0.08, 4.51
SNAPSHOT_INTERVAL = 0.1


@pytest.mark.parametrize("model", ["sst", "spalart_allmaras", "k_epsilon"])
def test_log_wind(recording, flowsolve, model):
    heights = np.r_[0, np.cumsum(1.1 ** np.arange(40))]
    np.savetxt(flowsolve.directory / "z.txt", 500 * heights / heights[-1])
    case = empty_terrain("50 1 40", spacing_z="file z.txt") | {"fluid.turbulence": model}
    with recording as recorder:
        result = recorder.run(case)
        z, u = result.points("u")[2][0, 0], result.state("u")[-1, 0]
        exact = FRICTION_VELOCITY / 0.41 * np.log(1 + z / ROUGHNESS_LENGTH)
        recorder.compare_curves("speed at the outlet", u[1:], exact[1:], 0.03, RICHARDS)
        stress = result.summary["surfaces"]["ground"]["force"][0] / (5000 * 100)
        recorder.compare("mean friction velocity", stress**0.5, FRICTION_VELOCITY, 0.03, RICHARDS)
        held = recorder.run(case | inlet(LOG_WIND, "zmax", "sky")).state("u")[-1, 0]
        recorder.compare_curves("speed under a driven top", held[1:], exact[1:], 0.03, RICHARDS)
        ours = [Curve("slip top", z, u), Curve("driven top", z, held)]
        law = Curve("the inlet's law", z, exact)
        recorder.plot(Panel("z", "u at the outlet", ours, [law], is_log_x=True))


def interpolation(z, values):
    """A formula that is linear between the points, as a sum of ramps."""
    bends = np.diff(np.r_[0, np.diff(values) / np.diff(z), 0])
    ramps = (f"{bend:+.10g}*max(z - {at}, 0)" for bend, at in zip(bends, z, strict=True))
    return f"{values[0]} {' '.join(ramps)}"


def building_case(inflow):
    inflow = inflow[1:]
    intensity = np.sqrt(inflow["k"] / 1.5) / inflow["U"]
    length = 0.09**0.75 * inflow["k"] ** 1.5 / inflow["epsilon"]
    grid = {
        "origin": "-0.44 0 0",
        "spacing_x": "focus -0.08, 0.16, 36",
        "spacing_y": "focus 0, 0.08, 12",
        "spacing_z": "focus 0, 0.2, 25",
    }
    return (
        box_of("62 26 38", "1.68 0.55 0.9", 1.5e-5, **grid)
        | block("building", "-0.04 -0.04 -1", "0.04 0.04 0.16")
        | inlet(f"{interpolation(inflow['z'], inflow['U'])}, 0, 0")
        | {"boundary.in.turbulence_intensity": interpolation(inflow["z"], intensity)}
        | {"boundary.in.turbulence_length": interpolation(inflow["z"], length)}
        | section("boundary.ground", face="zmin", roughness=28 * 1.8e-4)
        | section("boundary.symmetry", face="ymin", type="slip")
        | outlet()
    )


def hit_rate(ours, measured):
    allowed = np.maximum(0.25 * np.abs(measured), 0.03 * ROOF_WIND)
    return np.mean(np.abs(ours - measured) <= allowed)


def test_building(recording):
    inflow, points = (published_curve(f"aij_case_a{name}.csv") for name in ("_inflow", ""))
    if inflow is None or points is None:
        pytest.skip("FLOWSOLVE_REFERENCE has no measurements of this building")
    places = WIDTH * np.c_[points["x_b"], np.abs(points["y_b"]), points["z_b"]]
    probes = {f"probe.p{n}.at": " ".join(map(str, at)) for n, at in enumerate(places)}
    with recording as recorder:
        found = recorder.run(building_case(inflow) | probes | NO_FILES).summary["probes"]
        ours = np.array([[found[f"p{n}"][name] for name in "uvw"] for n in range(len(places))])
        ours[points["y_b"] < 0, 1] *= -1
        measured = np.c_[points["U"], points["V"], points["W"]]
        for n, name in enumerate("uvw"):
            rate = hit_rate(ours[:, n], measured[:, n])
            recorder.compare(f"hit rate of {name}", rate, 1, 0.34, MENG, is_relative=False)
        scatter = Curve("flowsolve", measured[:, 0], ours[:, 0], ".")
        recorder.plot(Panel(f"u of {MENG}", "u", [scatter, Curve("equal", [-2, 6], [-2, 6])]))


def velocities_after(result, time):
    """Indexed by snapshot, component, x, y and z."""
    paths = sorted((result.folder / "fields").glob("*.h5"))
    for path in paths[round(time / SNAPSHOT_INTERVAL) :]:
        with h5py.File(path) as file:
            yield np.array(file["velocity"]).T


def test_synthetic_eddies(recording):
    cells, intensity, length, behind = 32, 0.1, 1 / 8, 4
    case = eddy_stream(cells, intensity, length) | {
        "grid.cells": "16 64 64",
        "grid.size": "0.5 2 2",
    }
    case |= {"solver.end_time": 3, "output.every": SNAPSHOT_INTERVAL, "checkpoint.keep": 0}
    with recording as recorder:
        velocity = np.array(list(velocities_after(recorder.run(case), 0.6)))
        velocity[:, 0] -= 1
        rms = np.sqrt((velocity**2).mean(axis=(0, 3, 4)))
        for name, ours in zip("uvw", rms[:, behind], strict=True):
            recorder.compare(f"rms of {name}", ours, intensity, 0.1, "as given")
        v, w = velocity[:, 1, behind], velocity[:, 2, behind]
        shifts = np.arange(4 * behind + 1)
        products = [np.mean(v * np.roll(v, n, 1) + w * np.roll(w, n, 2)) for n in shifts]
        correlation = np.array(products) / products[0]
        integral = (correlation.sum() - 0.5) / cells
        recorder.compare("integral length", integral, length, 0.15, "as given")
        x = (np.arange(rms.shape[1]) + 0.5) / cells
        curves = [Curve(name, x, ours) for name, ours in zip("uvw", rms, strict=True)]
        recorder.plot(
            Panel("x", "rms", curves, levels=Levels("as given", [intensity]), y_range=(0, 0.12)),
            Panel("separation", "correlation", [Curve("flowsolve", shifts / cells, correlation)]),
        )
