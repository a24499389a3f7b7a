// Classifies the cells by casting rays through their centres and along their edges. This finds the
// few cells that need quadrature, and the features that are too thin for the grid.
#pragma once

#include "grid/level.h"
#include "shapes/solid_set.h"

enum {
  CELL_SOLID = 1,   // its centre is in a solid
  CELL_CUT = 2,     // a surface passes through it
  CELL_FILLED = 4,  // it holds a feature thinner than a cell, and counts as solid
  CELL_REGULAR = 8, // no surface, and no edge of the flags' box, is within a stencil's reach
  CELL_FLUSH = 16,  // shifted left by the axis: a surface may lie in its low face
};

typedef struct {
  Box box;
  uint16_t *bits;
  // For each solid, 1 + the global index of the last cell with a feature that is thinner than the
  // cell, with one that no ray has hit, and with a gap that is narrower than the cell; 0 for none.
  int64_t *thin, *missed, *narrow;
} CellFlags;

// Flags the rank's own cells and one layer around them. Not collective.
Status cell_flags_find(CellFlags *flags, SolidSet *solid_set, const Level *level, Arena *arena,
                       Error *error);

// Cells outside the flags' box have no flags.
INLINE unsigned cell_flags_at(const CellFlags *flags, const int64_t at[AXES]) {
  return box_contains(flags->box, at) ? flags->bits[box_position(flags->box, at)] : 0;
}
