"""Options, the spellings of a case file, and the display."""

import os
import pty
import re
import subprocess

import h5py
import pytest

from cases import AWKWARD, cavity
from harness import ROOT, case_text, command_line
from messages import megabytes_per_rank, mentions

PLAIN = case_text(cavity("7 6 5") | {"boundary.lid.velocity": "-0.5, 0, 0.1"})

SPELLINGS = {
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "utf16": lambda text: text.encode("utf-16"),
    "loose": lambda text: "\t" + text.replace("\n", " ; note\n\t").replace(" = ", ":\t").rstrip(),
    "capitals": lambda text: text.upper().replace("LID", "lid"),
    "quoted": lambda text: re.sub(r"= (.*)", r'= "\1"', text),
    "bracketed": lambda text: text.replace("7 6 5", "[7, 6, 5]").replace("1 1 1", "(1 1 1)"),
    "numbers": lambda text: text.replace("1/100", "1d-2").replace("-0.5, 0", "−.5,\u00a0+0"),
    "dynamic": lambda text: text.replace("kinematic_", "density = 1\ndynamic_"),
    "long": lambda text: text.replace("0.1", "0.1" + " + 0*x" * 1500),
    "big endian": lambda text: b"\xfe\xff" + text.replace("1/100", "1E-2").encode("utf-16-be"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_other_spellings_give_the_same_result(flowsolve, name):
    assert flowsolve.run(SPELLINGS[name](PLAIN), output=name).digest == flowsolve.run(PLAIN).digest


def test_a_locale_with_decimal_commas_changes_nothing(flowsolve, monkeypatch):
    folder = flowsolve.directory
    made = subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"],
        capture_output=True,
        check=False,
    )
    if made.returncode:
        pytest.skip("this needs the sources of locales")
    plain = flowsolve.run(PLAIN.replace("0.1", "0.1 + 0.5*x"), output="plain")
    monkeypatch.setenv("LOCPATH", str(folder))
    monkeypatch.setenv("LC_ALL", "de_DE")
    assert subprocess.check_output(["locale", "decimal_point"]) == b",\n"
    german = flowsolve.run(PLAIN.replace("0.1", "0.1 + 0.5*x"))
    assert (german.folder / "history.csv").read_text() == (plain.folder / "history.csv").read_text()


def test_set_replaces_adds_and_removes(flowsolve):
    case = {"constants.re": 10, "constants.nu": "1/re"} | cavity("7 6 5")
    case |= {"fluid.kinematic_viscosity": "nu", "fluid.density": 3, "probe.old.at": "0 0 0"}
    settings = ["constants.re=100", "fluid.density=", "probe.old.at=", "probe.new.at=0.5 1 0.5"]
    settings += ["boundary.lid.velocity=-0.5, 0, 0.1"]
    result = flowsolve.run(case, *(f"--set={setting}" for setting in settings), output="set")
    assert result.digest == flowsolve.run(PLAIN).digest
    assert list(result.summary["probes"]) == ["new"]


def test_a_spacing_file_is_found_beside_the_case_and_the_output_has_its_name(flowsolve):
    folder = flowsolve.directory / "é b"
    folder.mkdir()
    (folder / "y nodes.txt").write_text("# y\n0\n0.2\n0.4\n0.55\n0.7\n0.85\n1\n")
    (folder / "box.v2.ini").write_text(
        PLAIN.replace("[grid]", "[grid]\nspacing_y=file y nodes.txt")
    )
    result = flowsolve.launch("é b/box.v2.ini", "--device=cpu", ranks=2, output="out/box.v2")
    with h5py.File(result.newest("fields")) as file:
        assert list(file["grid/y"]) == [0, 0.2, 0.4, 0.55, 0.7, 0.85, 1]


def test_check_prints_a_case_that_gives_the_same_run_and_writes_nothing(flowsolve):
    case = {"constants.unused": 1} | AWKWARD["odd_periodic"]
    checked = flowsolve.run(case, "--check")
    assert not checked.folder.exists()
    assert mentions(checked.stdout, "1485 cells", "tolerance = 1e-06")
    original = flowsolve.run(case)
    assert flowsolve.run(checked.stdout, output="again").digest == original.digest
    megabytes = megabytes_per_rank(checked)
    assert megabytes == pytest.approx(original.summary["bytes_per_cell"] * 1485e-6, abs=0.06)


def test_the_manual_lists_the_keys_as_the_program_does(flowsolve):
    assert flowsolve.launch("--keys").stdout in (ROOT / "docs" / "keys.md").read_text()


def test_help_and_version_are_printed_once(flowsolve):
    assert flowsolve.launch("--help", ranks=2).stdout.count("Usage") == 1
    assert re.fullmatch(r"flowsolve \d+\.\d+\.\d+\n", flowsolve.launch("--version").stdout)


def test_without_a_gpu_auto_takes_the_cpu_and_gpu_fails(flowsolve, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    refused = flowsolve.run(PLAIN, "--device", "gpu", ranks=2, status=1)
    assert refused.stderr.count("flowsolve:") == 1 and mentions(refused.stderr, "no GPU")
    assert not refused.folder.exists()
    assert mentions(flowsolve.run(PLAIN, "--device", "auto").stdout, "no GPU")


def test_a_log_gets_plain_lines_and_quiet_none(flowsolve, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    result = flowsolve.run(PLAIN, ranks=2)
    assert "\033" not in result.stdout
    assert result.stdout.count("\ncycle ") == result.summary["steps"] + 1
    assert mentions(result.stdout, (7, 6, 5), "lid", (-0.5, 0, 0.1), "2 ranks", "out/fields.xmf")
    assert flowsolve.run(PLAIN, "--fresh", "--quiet").stdout == ""


def read_until_closed(terminal):
    shown = b""
    while True:
        try:
            piece = os.read(terminal, 4096)
        except OSError:
            return shown
        if not piece:
            return shown
        shown += piece


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_is_updated_in_place(flowsolve, monkeypatch, ranks):
    monkeypatch.setenv("TERM", "xterm")
    (flowsolve.directory / "case.ini").write_text(PLAIN)
    terminal, screen = pty.openpty()
    command = command_line(["case.ini", "--device=cpu"], ranks)
    with subprocess.Popen(command, cwd=flowsolve.directory, stdin=screen, stdout=screen):
        os.close(screen)
        shown = read_until_closed(terminal)
    os.close(terminal)
    assert b"\r\033[Kcycle" in shown
    assert shown.count(b"\ncycle") == 1


def test_timings_account_for_the_run_and_change_no_result(flowsolve):
    case = cavity("40 36 32") | {"solver.mode": "transient", "solver.max_steps": 5}
    timed = flowsolve.run(case, "--timings", "--quiet", ranks=2)
    shares = dict(re.findall(r"^(\S.*?) +[\d.]+ +([\d.]+)%$", timed.stdout, re.MULTILINE))
    assert {"set-up", "momentum", "multigrid, finest grid", "halos"} <= shares.keys()
    assert sum(map(float, shares.values())) == pytest.approx(100, abs=1)
    assert re.search(r"[\d.]+ reductions.* [1-9][\d.]* messages", timed.stdout)
    plain = flowsolve.run(case, "--quiet", output="plain")
    assert (plain.digest, plain.stdout) == (timed.digest, "")
