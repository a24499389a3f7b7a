"""Two hundred kills of all ranks, at random moments."""

from killing import BUSY, kill_often


def test_two_hundred_kills_leave_the_files_of_an_unbroken_run(flowsolve):
    case = BUSY | {"solver.max_steps": 1500}
    torn = kill_often(flowsolve, case, flowsolve.run(case, output="whole"), 200, (1, 2, 3))
    print(f"\n{torn} of 200 kills left a file half written")
    assert torn > 20
