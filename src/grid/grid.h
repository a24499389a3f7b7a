// A whole Cartesian grid, described by the node coordinates along each axis.
#pragma once

#include "base/box.h"

typedef struct {
  int64_t cells;
  double *nodes; // cells + 1 rising coordinates
  bool periodic;
} GridAxis;

typedef struct {
  GridAxis axis[AXES];
} Grid;

Box grid_box(const Grid *grid);
double grid_volume(const Grid *grid);

// The shortest and the longest side, leaving out flat axes unless all are flat.
double grid_shortest_side(const Grid *grid);
double grid_longest_side(const Grid *grid);

// Where a variable is stored: every cell, or with `staggered` an axis, every face normal to it.
// Face n is the low face of cell n; an axis with walls has one face more than it has cells.
Box grid_points(const Grid *grid, int staggered);

double axis_length(const GridAxis *axis);

// One periodic cell: nothing varies along such an axis, and it needs no halo.
bool axis_is_flat(const GridAxis *axis);

// The index inside a periodic axis that `index` is an image of; other axes leave it as it is.
int64_t axis_wrap(const GridAxis *axis, int64_t index);

// These take any index. A periodic axis repeats; beyond a wall lie cells of no width, whose
// centres are therefore on the wall.
double axis_width(const GridAxis *axis, int64_t cell);
double axis_node(const GridAxis *axis, int64_t node);
double axis_centre(const GridAxis *axis, int64_t cell);

// Where a variable is stored along the axis: on the node if it is staggered, or at the centre.
double axis_position(const GridAxis *axis, int64_t index, bool staggered);

// The distance between the centres on the two sides of a node.
double axis_gap(const GridAxis *axis, int64_t node);
