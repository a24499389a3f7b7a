"""[result] sections: their names, their history, and runs that go on with other ones."""

import math

import numpy as np
import pytest

from killing import interrupted
from messages import found_complete, mentions, suggestion
from result_cases import MEASURED, quantities, results
from results import everything
from sections import box_of, cylinder, inlet, outlet, section, transient
from stl_files import cube_triangles, obj_file

DUCT = (
    box_of("12 8 1", "2 1 1", 0.1, periodic="z")
    | inlet("1 0 0")
    | outlet()
    | cylinder("front-post", "1 0.5 0", 0.2)
    | {"probe.a.at": "0.3 0.5 0.5", "probe.2.at": "1.7 0.5 0.5", "constants.U": 2}
    | {"scalar.T.diffusivity": 0.1, "boundary.in.value.T": 1}
)
IN_TIME = DUCT | transient(dt=0.01, max_steps=20) | {"statistics.start": 0}


def columns(result):
    header, *rows = (result.folder / "results.csv").read_text().splitlines()
    return dict(
        zip(header.split(","), zip(*(row.split(",") for row in rows), strict=True), strict=True)
    )


@pytest.mark.parametrize("name", MEASURED)
def test_results_have_the_same_bits_on_any_ranks_and_across_a_restart(flowsolve, name):
    case = MEASURED[name]
    whole = flowsolve.run(case, output="whole")
    assert None not in whole.summary["results"].values()
    interrupted(flowsolve, case, 3, "--split", "3,1,1", ranks=3)
    resumed = flowsolve.run(case)
    assert everything(resumed) == everything(whole)
    plain = {key: value for key, value in case.items() if not key.startswith("result.")}
    assert flowsolve.run(plain, output="plain").digest == whole.digest


def test_names_may_hold_what_looks_like_arithmetic(flowsolve):
    parts = {b"left wheel; #1": cube_triangles((1.4, 0, -1), (1.6, 0.2, 2))}
    parts["a\u2013b".encode()] = cube_triangles((1.4, 0.8, -1), (1.6, 1, 2))
    (flowsolve.directory / "car.obj").write_bytes(obj_file(parts))
    case = DUCT | {"solid.car.file": "car.obj", "solid.car.flux.T": 1}
    case |= results(dp="U-a.p-2.p", drag="-front-post.force_x", more="dp*2.e0 - 'front-post'.area")
    first, second = (name.decode() for name in parts)
    case |= results(one=f'car."{first}".force_x', other=f"{second}.flow.T")
    summary = flowsolve.run(case).summary
    post, parts = summary["surfaces"]["front-post"], summary["surfaces"]["car"]["parts"]
    dp = 2 - summary["probes"]["a"]["p"] - summary["probes"]["2"]["p"]
    assert summary["results"] == pytest.approx(
        {
            "dp": dp,
            "drag": -post["force"][0],
            "more": 2 * dp - post["area"],
            "one": parts[first]["force"][0],
            "other": parts[second]["scalar_flow"]["T"],
        },
        rel=1e-13,
    )
    resolved = flowsolve.run(case, "--check").stdout
    assert flowsolve.run(resolved, output="again").summary["results"] == summary["results"]
    mistyped = flowsolve.run(case | results(one='car."left whel; #1".force_x'), "--check", status=2)
    assert mentions(mistyped.stderr, "part", "did you mean", first)


MISTAKES = {
    "in.flowrate": [suggestion("in.flow_rate")],
    "front-pots.force_x": [suggestion("front-post")],
    "Fluid.volume": [suggestion("fluid")],
    "out.mean.t": [suggestion("out.mean.T")],
    "a.force_x": ["force_x", "u, v, w, p, T"],
    "2*out": ["out.force_x"],
    "UU*a.p": [suggestion("U")],
    "x*a.p": ["not x"],
    "(a.p + a.u": ["(a.p+a.u", "brackets"],
    "a.p a.u": ["operator", "a.u"],
    "ymin.area": ["slice", "boundary", "rename"],
}


def test_mistakes_are_refused_before_the_run(flowsolve):
    case = DUCT | section("slice.ymin", normal="x", at=1) | results(time=1)
    case |= results(**{f"r{n}": formula for n, formula in enumerate(MISTAKES)})
    refused = flowsolve.run(case, status=2)
    assert not refused.folder.exists() and mentions(refused.stderr, "[result time]", "column")
    for n, terms in enumerate(MISTAKES.values()):
        (line,) = (line for line in refused.stderr.splitlines() if f"[result r{n}]" in line)
        assert mentions(line, *terms), line


def test_a_result_that_is_not_finite_is_explained(flowsolve):
    case = DUCT | {"probe.buried.at": "1 0.5 0.5"}
    case |= results(
        hidden="max(buried.p, 0)",
        ratio="1/ymin.flow_rate",
        root="sqrt(in.flow_rate)",
        twice="2*root",
    )
    run = flowsolve.run(case)
    assert set(run.summary["results"].values()) == {None}
    hidden, ratio, root, twice = run.stderr.splitlines()
    assert mentions(hidden, "[result hidden]", "buried.p", "solid")
    assert mentions(ratio, "zero", "ymin.flow_rate = 0") and mentions(root, "negative", -1)
    assert mentions(twice, "[result twice]", "root")


def test_a_run_goes_on_with_results_that_are_new_changed_or_gone(flowsolve):
    kept = results(kept="a.p")
    interrupted(flowsolve, IN_TIME | kept | results(changed="t", gone="1", moved="2.u"), 10)
    later = (
        IN_TIME
        | kept
        | results(changed="2*t", new="t", moved="2.u")
        | {"probe.2.at": "1.7 0.1 0.5"}
    )
    run = flowsolve.run(later)
    assert mentions(run.stderr, "changed.1", "moved.1") and mentions(run.stdout, "new = ", "over")
    table = columns(run)
    filled = {name: [n for n, cell in enumerate(cells) if cell] for name, cells in table.items()}
    assert filled["kept"] == list(range(21))
    assert filled["changed.1"] == filled["moved.1"] == filled["gone"] == list(range(11))
    assert filled["changed"] == filled["moved"] == filled["new"] == list(range(11, 21))
    assert run.summary["mean"]["results"]["changed"] == pytest.approx(0.3, rel=0.02)
    whole = flowsolve.run(IN_TIME | kept, output="whole").summary
    assert run.summary["mean"]["results"]["kept"] == whole["mean"]["results"]["kept"]

    again = flowsolve.run(later | results(last="5*t"))
    assert found_complete(again) and mentions(again.stdout, "last = 1")
    assert mentions(again.stderr, "[result last]", "--restart") and columns(again) == table


def test_a_results_file_of_the_users_is_kept(flowsolve):
    own = flowsolve.directory / "out" / "results.csv"
    own.parent.mkdir()
    own.write_text("my,own\n")
    assert mentions(flowsolve.run(DUCT | quantities("a.p"), status=2).stderr, "results.csv")
    flowsolve.run(DUCT)
    assert own.read_text() == "my,own\n"


def test_the_console_has_the_mean_with_its_sampling_error(flowsolve):
    """Sines of even spacing and scattered phase have a flat spectrum up to their highest frequency.
    So their mean over a time T has the variance pi/(2 spacing T), however short the steps are."""
    draw, spacing, duration = np.random.default_rng(1), 0.01, 300
    waves = "+".join(
        f"sin({(n + 0.5) * spacing:.3f}*t+{draw.uniform(0, 2 * np.pi):.2f})" for n in range(300)
    )
    case = box_of("2 2 1", "1 1 1", 0, periodic="x y z") | transient(dt=0.1, end_time=duration)
    case |= {"statistics.start": 0, "output.history_every": 1000}
    run = flowsolve.run(case | results(noise=f"7+{waves}", drift="t", late="sqrt(t - 150)"))
    mean, sampling = run.summary["mean"]["results"], run.summary["sampling"]
    error = sampling["noise"]["error"]
    assert error == pytest.approx(math.sqrt(np.pi / (2 * spacing * duration)), rel=0.4)
    assert f"noise = {mean['noise']:.6g} +/- {error:.2g} " in run.stdout
    assert (sampling["noise"]["too_short"], sampling["drift"]["too_short"]) == (False, True)
    assert sampling["late"]["duration"] == pytest.approx(150, abs=0.1)
