"""Opens a result of flowsolve in ParaView: the last state's speed in a plane, and the solids.

    flowpost paraview DIR
    FLOWPOST_RESULT=DIR paraview --script=first_view.py
    pvpython first_view.py DIR PICTURE.png

It runs in ParaView's own Python, and so imports nothing of flowpost.
"""

from __future__ import annotations

import json
import math
import os
import statistics
import sys
from pathlib import Path
from typing import Any

from paraview import simple

SOLID_COLOUR = [0.95, 0.95, 0.95]
LEGEND_BACKGROUND = [0.2, 0.2, 0.25, 0.8]
PICTURE_SIZE = [1280, 800]
# A body that is smaller than this share of the box is brought nearer.
SMALLEST_BODY = 0.1
# Solids that fill more of the box, as the wall of a pipe does, would hide the fluid.
LARGEST_BODY = 0.1


def open_last_state(index: Path, view: Any) -> Any:
    reader = simple.XDMFReader(registrationName=index.parent.name, FileNames=[str(index)])
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    # A single time is given as a number, and several as a list.
    times = reader.TimestepValues
    scene.AnimationTime = max(times, default=0) if hasattr(times, "__len__") else times
    reader.UpdatePipeline(view.ViewTime)
    return reader


def grid_nodes(reader: Any) -> list[list[float]]:
    grid = reader.GetClientSideObject().GetOutputDataObject(0)
    while grid.IsA("vtkMultiBlockDataSet"):
        grid = grid.GetBlock(0)
    lines = [getattr(grid, f"Get{axis}Coordinates")() for axis in "XYZ"]
    return [[line.GetValue(n) for n in range(line.GetNumberOfTuples())] for line in lines]


def solid_share_of_box(index: Path, nodes: list[list[float]]) -> float:
    summary = index.with_name("summary.json")
    if index.name != "fields.xmf" or not summary.exists():
        return 0
    box = math.prod(line[-1] - line[0] for line in nodes)
    return 1 - float(json.loads(summary.read_text())["fluid_volume"]) / box


def where_zero(source: Any, array: str) -> Any:
    cells = simple.Threshold(Input=source, Scalars=["CELLS", array])
    # Given above, these would be replaced by the array's range.
    cells.LowerThreshold = cells.UpperThreshold = 0
    return cells


def find_solids(reader: Any, index: Path, share_of_box: float) -> Any:
    """From the volume fraction or else, cell by cell, from a pressure of exactly zero."""
    fraction = index.with_name("solid.xmf")
    if index.name == "fields.xmf" and fraction.with_suffix(".h5").exists() and fraction.exists():
        reader = simple.XDMFReader(registrationName="solid fraction", FileNames=[str(fraction)])
        reader.UpdatePipeline()
    arrays = reader.CellData.keys()
    if "solid" in arrays:
        smooth = simple.CellDatatoPointData(Input=reader)
        return simple.IsoVolume(
            Input=smooth, InputScalars=["POINTS", "solid"], ThresholdRange=[0.5, 2]
        )
    if share_of_box < 1e-9 or "pressure" not in arrays:
        return None
    if any(reader.CellData["pressure"].GetRange()) or "velocity" not in arrays:
        return where_zero(reader, "pressure")
    # The fluid of a straight duct has no pressure either.
    speed = simple.Calculator(Input=reader, AttributeType="Cell Data", Function="mag(velocity)")
    return where_zero(speed, "Result")


def height_through(solids: Any, wanted: float) -> float:
    """A plane that misses the solids could hide them."""
    low, high = solids.GetDataInformation().GetBounds()[4:]
    return wanted if low > high or low < wanted < high else float(low + high) / 2


def place_on(plane: Any, origin: list[float], normal: int) -> None:
    plane.Origin = origin
    plane.Normal = [float(axis == normal) for axis in range(3)]


def show_plane(reader: Any, view: Any, origin: list[float], normal: int) -> None:
    plane = simple.Slice(registrationName="plane", Input=reader, Triangulatetheslice=0)
    place_on(plane.SliceType, origin, normal)
    display = simple.Show(plane, view)
    arrays = reader.CellData.keys()
    name = "velocity" if "velocity" in arrays else arrays[0]
    simple.ColorBy(display, ("CELLS", name))
    colours = simple.GetColorTransferFunction(name)
    presets = simple.servermanager.vtkSMTransferFunctionPresets.GetInstance()
    colours.ApplyPreset("Viridis" if presets.HasPreset("Viridis") else "Viridis (matplotlib)", True)
    display.RescaleTransferFunctionToDataRange(False, True)
    display.SetScalarBarVisibility(view, True)
    display.Ambient, display.Diffuse = 1, 0
    legend = simple.GetScalarBar(colours, view)
    legend.DrawBackground, legend.BackgroundColor = 1, LEGEND_BACKGROUND


def show_solids(solids: Any, view: Any) -> None:
    simple.RenameSource("solids", solids)
    display = simple.Show(solids, view)
    display.SetScalarBarVisibility(view, False)
    display.ColorArrayName = ["POINTS", ""]
    display.AmbientColor = display.DiffuseColor = SOLID_COLOUR


def cut_open(solids: Any, origin: list[float], nodes: list[list[float]]) -> Any:
    """A little in front of the plane across z, so that the two do not flicker."""
    behind = simple.Clip(Input=solids)
    place_on(behind.ClipType, [*origin[:2], origin[2] + 2e-3 * (nodes[2][-1] - nodes[2][0])], 2)
    return behind


def aim(view: Any, normal: int, is_flat: bool) -> None:
    across, upward = (axis for axis in range(3) if axis != normal)
    position, up = [0.0] * 3, [0.0] * 3
    # From this side the other two axes point right and up.
    position[normal], up[upward] = -1 if normal == 1 else 1, 1
    if not is_flat:
        position[across], position[upward] = -0.45, 0.35
    view.CameraFocalPoint, view.CameraPosition, view.CameraViewUp = [0, 0, 0], position, up
    view.CameraParallelProjection = int(is_flat)
    view.InteractionMode = "2D" if is_flat else "3D"


def frame_flat(view: Any, nodes: list[list[float]], normal: int) -> None:
    width, height = (line[-1] - line[0] for axis, line in enumerate(nodes) if axis != normal)
    pixels_across, pixels_upward = view.ViewSize
    view.CameraParallelScale = max(0.58 * height, 0.7 * width * pixels_upward / pixels_across)


def approach_small_body(view: Any, solids: Any, nodes: list[list[float]]) -> None:
    bounds = solids.GetDataInformation().GetBounds()
    ends = list(zip(bounds[::2], bounds[1::2], strict=True))
    size = max(high - low for low, high in ends)
    if 0 < size < SMALLEST_BODY * max(line[-1] - line[0] for line in nodes):
        view.ResetCamera(*(end for low, high in ends for end in (low - 2 * size, high + 2 * size)))


def set_up(index: Path, view: Any) -> None:
    # The first picture of a view would otherwise move its camera.
    simple.Render(view)
    reader = open_last_state(index, view)
    nodes = grid_nodes(reader)
    flat = [axis for axis, line in enumerate(nodes) if len(line) == 2]
    normal = flat[-1] if flat else 2
    origin = [statistics.median(line) for line in nodes]
    share = solid_share_of_box(index, nodes)
    solids = find_solids(reader, index, share)
    if solids is not None and not flat:
        solids.UpdatePipeline(view.ViewTime)
        origin[normal] = height_through(solids, origin[normal])
    show_plane(reader, view, origin, normal)
    if solids is not None:
        if share > LARGEST_BODY and not flat:
            solids = cut_open(solids, origin, nodes)
        show_solids(solids, view)
    if not flat:
        simple.Show(reader, view).SetRepresentationType("Outline")
    aim(view, normal, bool(flat))
    view.ResetCamera()
    if flat:
        frame_flat(view, nodes, normal)
    elif solids is not None:
        approach_small_body(view, solids, nodes)
    # In a window, an active plane or clip would cover the view with its handles.
    simple.SetActiveSource(reader)
    simple.Render(view)


def main() -> None:
    arguments = sys.argv[1:] or [os.environ.get("FLOWPOST_RESULT", ".")]
    path = Path(arguments[0]).absolute()
    index = path / "fields.xmf" if path.is_dir() else path
    if index.suffix != ".xmf" or not index.is_file():
        sys.exit(f"{path} is neither an output folder with snapshots nor an .xmf file")
    view = simple.GetActiveViewOrCreate("RenderView")
    if pictures := arguments[1:]:
        view.ViewSize = PICTURE_SIZE
    set_up(index, view)
    for picture in pictures:
        simple.SaveScreenshot(picture, view, ImageResolution=PICTURE_SIZE)


main()
