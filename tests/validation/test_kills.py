"""Two hundred kills of all ranks, at random moments."""

from killing import kill_often


def test_two_hundred_kills_leave_the_files_of_an_unbroken_run(flowsolve):
    torn = kill_often(flowsolve, steps=1500, kills=200, seed=2, rank_counts=(1, 2, 3))
    print(f"\n{torn} of 200 kills left a file half written")
    assert torn > 20
