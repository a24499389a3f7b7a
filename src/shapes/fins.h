// A fin or a baffle of no thickness may share edges or vertices with the shell that it stands on.
// This module makes a shell of its own of each, and so leaves the rest closed.
#pragma once

#include "shapes/trimesh.h"

// Of a sheet that the file has with both windings, it keeps one side, and marks it `is_two_sided`.
Status fins_detach(TriMesh *mesh, Error *error);
