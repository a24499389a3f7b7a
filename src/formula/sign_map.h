// Records the blocks of cells in which a formula is sure to have one sign, so that rays need not
// evaluate it there. The signs come from interval arithmetic (Duff 1992). A zeroed SignMap knows
// none.
#pragma once

#include "formula/formula.h"
#include "grid/bounds_tree.h"
#include "grid/grid.h"

typedef struct {
  int64_t blocks[AXES];
  double *planes[AXES]; // the blocks' bounds along each axis
  int8_t *signs;        // of each block; 0 if it is not sure
} SignMap;

// Covers some cells of the grid. Not collective.
Status sign_map_create(SignMap *map, const Formula *formula, const Grid *grid, Box cells,
                       Arena *arena, Error *error);

// Returns 1 or -1 if the formula is sure to have that sign all over a box, and otherwise 0.
int sign_map_within(const SignMap *map, const Bounds *bounds);
