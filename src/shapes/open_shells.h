// Decides what each open shell of a mesh is, and closes it accordingly:
//
// - A body with holes gets a cap on each.
// - A sheet stays open, and is a wall of no thickness.
// - A sheet that spans the box may be the surface of a solid, as terrain is. It is then closed by a
//   skirt from its rim to beyond the face of the box that `fill` names.
#pragma once

#include "shapes/placement.h"
#include "shapes/trimesh.h"

// Fails for bad input if it cannot tell which side of a sheet is solid. Appends to `notes` a line
// for each choice that the user should know of. It leaves the facets sorted by shell.
Status open_shells_close(TriMesh *mesh, SheetFill fill, const Placement *placement, Text *notes,
                         Error *error);
