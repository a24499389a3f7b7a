// To the grid, a sheet is a little larger than it is, and has steps or a thickness. Its cells so
// have a force that the fitted pressure on its triangles lacks, and which stands for the singular
// pressure at an edge. With the mean pressure m of the two sides, the area vectors A, and the share
// s that a cell has in the fit of each point, that is
//
//   force = sum(s (p_point - m) A_point) - (p_cell - m) A_cell
//
// It is spread over both sides, with exactly that integral. Not collective.
#pragma once

#include "surface/remap.h"

// Adds that force to `stress`, per unit density. It also takes over the part of the `faces`' forces
// that acts across a sheet, and belongs to neither side. Of a slab, only the force across it is
// taken, since the pressure on its rim would dwarf the friction.
Status sheet_forces_spread(const Remap *remap, Placed *cells, const Placed *faces,
                           const double *pressure, bool are_slabs, Vertex *stress);
