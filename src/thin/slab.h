// A slanted sheet, made just so thick that no cell has fluid on both of its sides. Steps of closed
// faces would be a rough wall to a fluid that slips along them, and the slab is a smooth one. Its
// thickness is sum(|n_i| h_i), and it ends within a cell of the sheet's edges.
#pragma once

#include "shapes/solid_set.h"

// Finds the fraction of a face or, for NO_AXIS, of a cell that lies outside the slab. Returns false
// if no slab is there.
bool slab_open_fraction(SolidSet *solid_set, const int64_t at[AXES], int staggered,
                        double *fraction);

// Moves the walls that rays from a point have met to the slabs' surfaces, where they have one.
void slab_move_walls(SolidSet *solid_set, const double point[AXES], WallPlanes *near);
