// Grid stretching: the rules that place the nodes along an axis.
#pragma once

#include "base/status.h"
#include "grid/grid.h"

typedef enum {
  SPACING_UNIFORM,
  SPACING_TANH,
  SPACING_TANH_MIN,
  SPACING_TANH_MAX,
  SPACING_FOCUS,
  SPACING_FILE,
  SPACING_GRADED, // of an automatic grid; it has no word
} SpacingKind;

typedef struct {
  SpacingKind kind;
  double numbers[3]; // tanh: the strength; focus: from, to, and the cells between them
  const char *path;  // for SPACING_FILE
} Spacing;

// Fills the nodes of an axis whose cell count is set and whose nodes are allocated. With
// SPACING_FILE and SPACING_GRADED the nodes are there already, and are only checked. Any failure is
// STATUS_BAD_INPUT.
Status spacing_place_nodes(GridAxis *axis, const Spacing *spacing, double origin, double length,
                           Error *error);

// The largest ratio between the widths of two neighbouring cells.
double spacing_largest_growth(const GridAxis *axis);
