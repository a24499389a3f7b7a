// A first look at the solids, along the lines through the cells' centres and along their edges. It
// finds the few cells that need a closer one, and the parts that are too thin for the grid.
#pragma once

#include "geometry/scene.h"
#include "grid/level.h"

enum {
  MARK_SOLID = 1,   // at its centre
  MARK_TOUCHED = 2, // by a surface
  MARK_FILLED = 4,  // it holds a thin part, and counts as solid
  MARK_CALM = 8,    // no surface is within the reach of a stencil, and no edge of the marks
  MARK_FLUSH = 16,  // shifted by the axis: a surface may lie on its low face
};

typedef struct {
  Box box;
  uint16_t *bits;
  // For each solid: 1 + the last position in the grid of a cell where a part is thinner than the
  // cell, or 0; and the same for a part that no line has met, and for a gap.
  int64_t *thin, *missed, *narrow;
} Marks;

// For the rank's own cells and those next to them.
Status marks_find(Marks *marks, Scene *scene, const Level *level, Arena *arena, Error *error);

// None outside their box.
INLINE unsigned marks_at(const Marks *marks, const int64_t at[AXES]) {
  return box_contains(marks->box, at) ? marks->bits[box_position(marks->box, at)] : 0;
}
