"""Stops, kills, second jobs, and what the machine lacks."""

import errno
import json
import os
import random
import re
import signal
import subprocess

import pytest

from cases import cavity
from harness import case_text, command_line
from killing import BUSY, kill_all, kill_often, living, wait_until
from messages import found_complete, gigabytes_in, megabytes_per_rank, mentions, resumed_at
from privileges import heed_permissions, need_namespaces
from results import contents

ENDLESS = cavity("8 7 6") | {
    "solver.mode": "transient",
    "solver.dt": 0.01,
    "solver.max_steps": 10**8,
}
SHORT = ENDLESS | {"solver.max_steps": 4, "checkpoint.every_steps": 2}


def running(flowsolve, ranks=1):
    process = flowsolve.start(ENDLESS, ranks=ranks)
    history = flowsolve.directory / "out" / "history.csv"
    wait_until(lambda: history.exists() and history.read_text().count("\n") > 3)
    return process


def assert_goes_on(flowsolve):
    steps = max(int(path.stem) for path in (flowsolve.directory / "out/checkpoints").glob("*.h5"))
    case = ENDLESS | {"solver.max_steps": steps + 2}
    resumed = flowsolve.run(case)
    assert resumed_at(resumed) == steps
    assert resumed.digest == flowsolve.run(case, output="whole").digest


def ending(flowsolve):
    summary = json.loads((flowsolve.directory / "out/summary.json").read_text())
    return summary["status"], summary["reason"]


def assert_stops_in_order(flowsolve, process):
    process.communicate(timeout=60)
    assert process.returncode == 0
    assert ending(flowsolve) == ("stopped", "signal")
    assert_goes_on(flowsolve)


@pytest.fixture
def _signals_as_on_a_terminal():
    """The tests may themselves run under nohup, or in the background."""
    numbers = (signal.SIGINT, signal.SIGHUP)
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    yield
    for number, handler in zip(numbers, before, strict=True):
        signal.signal(number, handler)


@pytest.mark.usefixtures("_signals_as_on_a_terminal")
@pytest.mark.parametrize(
    ("name", "ranks"), [("USR1", 1), ("USR1", 2), ("TERM", 1), ("INT", 1), ("HUP", 1)]
)
def test_a_signal_stops_a_run_with_a_checkpoint(flowsolve, name, ranks):
    process = running(flowsolve, ranks)
    process.send_signal(signal.Signals[f"SIG{name}"])
    assert_stops_in_order(flowsolve, process)


def test_a_signal_to_one_rank_stops_them_all(flowsolve):
    process = running(flowsolve, ranks=2)
    os.kill(next(pid for pid in reversed(living(process)) if pid != process.pid), signal.SIGTERM)
    assert_stops_in_order(flowsolve, process)


def reading_its_case(flowsolve, *options, wrapper=()):
    """A run that stays in its set-up until the pipe that is returned with it is closed."""
    path = flowsolve.directory / "pipe.ini"
    os.mkfifo(path)
    command = [*wrapper, *command_line([path, "--output=out", "--device=cpu", *options])]
    process = subprocess.Popen(command, cwd=flowsolve.directory, stdout=subprocess.PIPE)
    return process, path.open("w")


def test_a_signal_in_the_set_up_stops_a_run_whose_log_is_closed(flowsolve):
    process, pipe = reading_its_case(flowsolve)
    process.stdout.close()
    process.terminate()
    with pipe:
        pipe.write(case_text(ENDLESS))
    assert process.wait(60) == 0
    assert_goes_on(flowsolve)


def test_a_signal_in_the_set_up_calls_off_fresh(flowsolve):
    before = contents(flowsolve.run(SHORT).folder)
    process, pipe = reading_its_case(flowsolve, "--fresh")
    process.terminate()
    with pipe:
        pipe.write(case_text(ENDLESS))
    process.communicate(timeout=60)
    assert process.returncode == 2 and contents(flowsolve.directory / "out") == before


def test_nohup_is_heeded(flowsolve):
    process, pipe = reading_its_case(flowsolve, wrapper=["nohup"])
    process.send_signal(signal.SIGHUP)
    with pipe:
        pipe.write(case_text(SHORT))
    process.communicate(timeout=60)
    assert (process.returncode, ending(flowsolve)) == (0, ("finished", "max_steps"))


@pytest.mark.usefixtures("_signals_as_on_a_terminal")
def test_ctrl_c_again_ends_at_once(flowsolve):
    process, pipe = reading_its_case(flowsolve)
    with pipe:
        wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
    process.communicate()
    assert process.returncode == -signal.SIGINT


def test_a_signal_ends_a_check(flowsolve):
    process, pipe = reading_its_case(flowsolve, "--check")
    with pipe:
        process.terminate()
        process.communicate(timeout=60)
    assert process.returncode == -signal.SIGTERM


def test_a_stop_file_holds_until_it_is_removed(flowsolve):
    process = running(flowsolve, ranks=2)
    stop = flowsolve.directory / "out" / "STOP"
    stop.touch()
    process.communicate(timeout=60)
    first = flowsolve.run(ENDLESS).summary
    assert (process.returncode, first["status"], first["reason"]) == (0, "stopped", "stop_file")
    assert flowsolve.run(ENDLESS).summary["steps"] == first["steps"] > 0
    again = flowsolve.run(ENDLESS, "--fresh")
    assert again.summary["steps"] == 0 and mentions(again.stdout, "remove", "STOP")
    stop.unlink()
    assert_goes_on(flowsolve)


def test_kills_leave_the_files_of_an_unbroken_run(flowsolve):
    case = BUSY | {"solver.max_steps": 60}
    kill_often(flowsolve, case, flowsolve.run(case, output="whole"), 12, rank_counts=(1, 1, 2))


def test_a_second_job_is_refused_only_while_the_first_lives(flowsolve):
    first = running(flowsolve, ranks=2)
    try:
        refused = flowsolve.run(ENDLESS, "--fresh", status=2)
        assert mentions(refused.stderr, "out", "in use", "process")
        assert first.poll() is None and refused.summary["status"] == "running"
    finally:
        kill_all(first)
    assert "flowsolve.lock" not in contents(flowsolve.run(SHORT).folder)


def test_any_flipped_bit_or_lost_tail_is_noticed(flowsolve):
    whole = flowsolve.run(SHORT)
    path, digest, draw = whole.newest("checkpoints"), whole.digest, random.Random(1)
    sound = path.read_bytes()
    for trial in range(30):
        damaged = bytearray(sound[: draw.randrange(len(sound))] if trial < 4 else sound)
        if trial >= 4:
            damaged[draw.randrange(len(sound))] ^= 1 << draw.randrange(8)
        path.write_bytes(damaged)
        result = flowsolve.run(SHORT)
        assert result.digest == digest
        assert mentions(result.stderr, "damaged", f"out/checkpoints/{path.name}")


def test_keep_and_fresh_spare_files_that_only_have_the_names(flowsolve):
    theirs = [
        "checkpoints/000000001.h5",
        "fields/000000009.xmf",
        "checkpoints/000000002.h5.bak",
        "lines/a.csv",
    ]
    for name in theirs:
        (flowsolve.directory / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (flowsolve.directory / "out" / name).write_text("mine")
    for _ in range(2):
        files = contents(flowsolve.run(SHORT | {"checkpoint.keep": 1}, "--fresh").folder)
    assert [files[name] for name in theirs] == [b"mine"] * 4
    assert "checkpoints/000000002.h5" not in files


def in_shell(script):
    return ["sh", "-c", f'{script}; exec "$@"', "sh"]


LARGER = SHORT | {"grid.cells": "48 48 48", "output.fields": "none", "solver.max_steps": 1}


def assert_failed_cleanly(result, cause, before):
    assert mentions(result.stderr, "write", "checkpoints/000000002.h5", os.strerror(cause))
    assert contents(result.folder / "checkpoints") == before


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_file_size_limit(flowsolve, ranks, monkeypatch):
    before = contents(flowsolve.run(LARGER).folder / "checkpoints")
    monkeypatch.setenv("OMPI_MCA_btl_vader_segment_size", str(2 << 20))  # It is a file too.
    flowsolve.wrapper = in_shell("ulimit -f 6000")
    result = flowsolve.run(LARGER | {"solver.max_steps": 2}, ranks=ranks, status=1)
    assert_failed_cleanly(result, errno.EFBIG, before)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_full_disk(flowsolve, ranks):
    """The run works in a small tmpfs, whose files are then copied back."""
    need_namespaces()
    result = flowsolve.run(LARGER)
    before = contents(result.folder / "checkpoints")
    (flowsolve.directory / "disk").mkdir()
    script = "mount -t tmpfs -o size=6m none disk && cp -r out/* disk && "
    script += '"$@"; s=$?; cp -r disk/* out; exit $s'
    command = command_line(
        ["case.ini", "--output=disk", "--device=cpu", "--set=solver.max_steps=2"], ranks
    )
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "sh", *command],
        cwd=flowsolve.directory,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    result.stderr = done.stderr
    assert done.returncode == 1
    assert_failed_cleanly(result, errno.ENOSPC, before)


@pytest.mark.parametrize("locked", ["out", "out/checkpoints"])
def test_a_folder_that_cannot_be_written_is_found_before_the_first_step(flowsolve, locked):
    before = contents(flowsolve.run(SHORT).folder)
    heed_permissions(flowsolve)
    (flowsolve.directory / locked).chmod(0o555)
    assert found_complete(flowsolve.run(SHORT))
    result = flowsolve.run(SHORT | {"solver.max_steps": 9}, status=1)
    assert re.search(f" {locked}/?: {os.strerror(errno.EACCES)}", result.stderr)
    assert contents(result.folder) == before


def test_a_lack_of_memory_on_one_rank_ends_them_all(flowsolve):
    flowsolve.wrapper = in_shell('[ "$OMPI_COMM_WORLD_RANK" != 2 ] || ulimit -v 1000000')
    flowsolve.timeout = 30
    result = flowsolve.run(SHORT | {"grid.cells": "400 400 200"}, ranks=3, status=1)
    needed, free = gigabytes_in(result.stderr)
    assert mentions(result.stderr, "memory", "ulimit -v") and free < 1 <= needed < 2
    assert not result.folder.exists()


def test_a_rank_that_dies_ends_them_all(flowsolve):
    process = running(flowsolve, ranks=3)
    subprocess.run(["pkill", "-KILL", "--newest", "--parent", str(process.pid)], check=True)
    process.communicate(timeout=30)
    assert process.returncode != 0


@pytest.mark.parametrize("cells", ["8192 8192 4096", "1e5 1e5 2e4"])
def test_a_case_that_is_far_too_large_is_refused(flowsolve, cells):
    flowsolve.timeout = 30
    result = flowsolve.run(cavity(cells), status=1)
    needed, free = gigabytes_in(result.stderr)
    assert mentions(result.stderr, "case.ini:2", "memory", "at least") and needed > free
    assert not result.folder.exists()


def test_check_counts_more_cells_than_32_bits_hold(flowsolve):
    case = SHORT | {"grid.cells": "2048 2048 1024", "grid.periodic": "x z"}
    checked = flowsolve.run(case, "--check")
    assert mentions(checked.stdout, f"{2**32} cells")
    assert 95 < 1e6 * megabytes_per_rank(checked) / 2**32 < 110
