// Triangulates a solid's surface by cubical marching squares (Ho et al. 2005). The crossings on
// each face of a lattice's cube are joined in pairs, and the loops that they form are filled. So
// the surface has no cracks, its edges are sharp, and a sheet has two sides. Not collective.
#pragma once

#include "kernels/surface/types.h"
#include "surface/lattice.h"
#include "surface/mesh.h"

// Starts from the cells that hold the samples, and follows the surface from there, so that the
// cost is in proportion to its area. Parts that other solids hide are left out. Call mesh_release
// afterwards, whatever the status.
Status contour_surface(SurfaceMesh *mesh, EdgeLattice *lattice, int surface,
                       const WallSample *samples, int64_t count, Error *error);
