"""A voxel image gives the same results on any ranks and threads, and across a restart."""

from images import PERIODIC, PRESSURES, random_pack, rock
from killing import interrupted
from messages import mentions
from results import everything
from sections import transient

FIGURES = ("porosity", "connected_porosity", "permeability")
RESULTS = {f"result.{name}.value": f"rock.{name}" for name in FIGURES}
IMAGE = random_pack(18, 0.2, 2.5)


def test_a_steady_flow_through_pores(flowsolve):
    case = rock(flowsolve.directory, IMAGE) | PERIODIC | RESULTS
    alone = flowsolve.run(case, threads=2, output="alone")
    assert alone.summary["results"] == {name: alone.summary[name] for name in FIGURES}
    assert alone.summary["connected_porosity"] < alone.summary["porosity"]
    assert alone.summary["porosity"] == (~IMAGE).mean()
    assert alone.summary["steps"] <= 20 and alone.stderr == ""
    assert mentions(alone.stdout, "porosity", "permeability")
    interrupted(flowsolve, case, 5)
    assert everything(flowsolve.run(case, ranks=3)) == everything(alone)


def test_a_transient_flow_and_its_surface(flowsolve):
    case = rock(flowsolve.directory, random_pack(10, 0.5, 2)) | PRESSURES | RESULTS
    case |= transient(max_steps=2, dt=0.1) | {"output.surfaces": "rock"}
    alone = flowsolve.run(case, output="alone")
    assert alone.steps_in("surfaces/rock")[-1] == 2
    assert everything(flowsolve.run(case, ranks=3)) == everything(alone)
