"""Run by pvpython: prints as JSON what one of ParaView's readers finds in an XDMF file."""

import json
import sys

from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

name, path = sys.argv[1:]
reader = getattr(simple, name)(**{"FileNames" if name == "XDMFReader" else "FileName": [path]})
reader.UpdatePipelineInformation()
times = reader.TimestepValues
times = list(times) if hasattr(times, "__len__") else [times]
reader.UpdatePipeline(times[-1] if times else 0)
grid = reader.GetClientSideObject().GetOutputDataObject(0)
while grid.IsA("vtkMultiBlockDataSet"):
    grid = grid.GetBlock(0)
cells = grid.GetCellData()
found = {
    "times": times,
    "bounds": grid.GetBounds(),
    "nodes": [vtk_to_numpy(getattr(grid, f"Get{axis}Coordinates")()).tolist() for axis in "XYZ"],
    "arrays": {
        cells.GetArrayName(index): vtk_to_numpy(cells.GetArray(index)).tolist()
        for index in range(cells.GetNumberOfArrays())
    },
}
print(json.dumps(found))
