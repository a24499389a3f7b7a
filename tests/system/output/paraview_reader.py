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
is_mesh = grid.IsA("vtkUnstructuredGrid")
values = grid.GetPointData() if is_mesh else grid.GetCellData()
found = {
    "times": times,
    "bounds": grid.GetBounds(),
    "arrays": {
        values.GetArrayName(index): vtk_to_numpy(values.GetArray(index)).tolist()
        for index in range(values.GetNumberOfArrays())
    },
}
if is_mesh:
    found["points"] = vtk_to_numpy(grid.GetPoints().GetData()).tolist()
    found["corners"] = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).tolist()
else:
    lines = (getattr(grid, f"Get{axis}Coordinates")() for axis in "XYZ")
    found["nodes"] = [vtk_to_numpy(line).tolist() for line in lines]
print(json.dumps(found))
