// A first look at the solids, along the lines through the cells' centres and along their edges. It
// finds the few cells that need a closer one, and the parts that are too thin for the grid.
#pragma once

#include "grid/level.h"
#include "shapes/solid_set.h"

enum {
  CELL_SOLID = 1,   // at its centre
  CELL_CUT = 2,     // by a surface
  CELL_FILLED = 4,  // it holds a thin part, and counts as solid
  CELL_REGULAR = 8, // no surface is within the reach of a stencil, and no edge of the marks
  CELL_FLUSH = 16,  // shifted by the axis: a surface may lie on its low face
};

typedef struct {
  Box box;
  uint16_t *bits;
  // For each solid: 1 + the last position in the grid of a cell where a part is thinner than the
  // cell, or 0; and the same for a part that no line has met, and for a gap.
  int64_t *thin, *missed, *narrow;
} CellFlags;

// For the rank's own cells and those next to them.
Status cell_flags_find(CellFlags *flags, SolidSet *solid_set, const Level *level, Arena *arena,
                       Error *error);

// None outside their box.
INLINE unsigned cell_flags_at(const CellFlags *flags, const int64_t at[AXES]) {
  return box_contains(flags->box, at) ? flags->bits[box_position(flags->box, at)] : 0;
}
