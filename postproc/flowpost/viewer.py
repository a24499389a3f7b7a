"""Starts ParaView with the script that sets up a first view."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from flowpost.errors import FlowpostError
from flowpost.run import existing, open_run

SCRIPT = Path(__file__).parent / "scripts" / "first_view.py"


def view_in_paraview(path: Path, screenshot: Path | None) -> None:
    """With a screenshot's name no window is opened."""
    index = _index_of(path).absolute()
    if screenshot:
        screenshot.parent.mkdir(parents=True, exist_ok=True)
        command = [_program("pvpython"), "--force-offscreen-rendering", str(SCRIPT)]
        command += [str(index), str(screenshot)]
    else:
        command = [_program("paraview"), f"--script={SCRIPT}"]
    # Debian's ParaView takes its Python library from the first python3 on the path.
    search_path = os.pathsep.join([str(Path(command[0]).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": search_path, "FLOWPOST_RESULT": str(index)}
    done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, check=False)
    if done.returncode < 0 and not os.environ.get("DISPLAY"):
        raise FlowpostError("ParaView crashed, probably for want of a display; xvfb-run gives one")
    sys.stderr.write(done.stderr.decode(errors="replace"))
    if done.returncode:
        raise FlowpostError(f"ParaView failed with status {done.returncode}")


def _index_of(path: Path) -> Path:
    if existing(path).with_suffix(".xmf").is_file():
        return path.with_suffix(".xmf")
    if path.is_file():
        raise FlowpostError(f"{path} is not an output folder, nor an .xmf file")
    run = open_run(path)
    if not (path / "fields.xmf").exists():
        raise FlowpostError(f"{path} has no snapshot" + (f": {run.caveat}" if run.caveat else ""))
    return path / "fields.xmf"


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise FlowpostError(f"{name} was not found; it comes with ParaView, and must be on the PATH")
