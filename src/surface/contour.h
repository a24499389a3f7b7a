// Triangulates a solid's surface, by joining the triangles of a lattice's bricks. The surface has
// no cracks, its edges are sharp, and a sheet has two sides. Not collective.
#pragma once

#include "kernels/surface/types.h"
#include "surface/lattice.h"
#include "surface/mesh.h"

// Starts from the cells that hold the samples, and follows the surface from there, so that the
// cost is in proportion to its area. Parts that other solids hide are left out. Call mesh_release
// afterwards, whatever the status.
Status contour_surface(SurfaceMesh *mesh, const EdgeLattice *lattice, int surface,
                       const WallSample *samples, int64_t count, Error *error);
