// A whole Cartesian grid, described by the node coordinates along each axis.
#pragma once

#include "base/box.h"
#include "base/text.h"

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
double grid_widest_cell(const Grid *grid);

// The sum of 1 / (the thinnest cell)^2 over the axes that are not flat.
double grid_stiffness(const Grid *grid);

// Where a variable is stored: every cell, or with `staggered` an axis, every face normal to it.
// Face n is the low face of cell n; an axis with walls has one face more than it has cells.
// WITH_BOUNDARY is for a variable of either kind together with its values on all walls.
enum { WITH_BOUNDARY = AXES };
Box grid_points(const Grid *grid, int staggered);

// The coordinates of one of those points, and the volume of the control volume around it.
void grid_position(const Grid *grid, const int64_t at[AXES], int staggered, double position[AXES]);
double grid_control_volume(const Grid *grid, const int64_t at[AXES], int staggered);

// Appends "(x, y, z)", the centre of the cell at a box_position.
void grid_append_cell(const Grid *grid, int64_t position, Text *text);

// The area of a cell's faces that are normal to an axis.
double grid_face_area(const Grid *grid, const int64_t at[AXES], int axis);

double axis_length(const GridAxis *axis);

double axis_thinnest(const GridAxis *axis);

// One periodic cell: nothing varies along such an axis, and it needs no halo.
bool axis_is_flat(const GridAxis *axis);

// The index inside a periodic axis that `index` is an image of; other axes leave it as it is.
int64_t axis_wrap(const GridAxis *axis, int64_t index);

// The cell that holds a coordinate, or the nearest one.
int64_t axis_cell_at(const GridAxis *axis, double position);

// These take any index. A periodic axis repeats; beyond a wall lie cells of no width, whose
// centres are therefore on the wall.
double axis_width(const GridAxis *axis, int64_t cell);
double axis_node(const GridAxis *axis, int64_t node);
double axis_centre(const GridAxis *axis, int64_t cell);

// Where a variable is stored along the axis: on the node if it is staggered, or at the centre.
double axis_position(const GridAxis *axis, int64_t index, bool staggered);

// The distance between the centres on the two sides of a node.
double axis_gap(const GridAxis *axis, int64_t node);

// Two stored points, the first in the cell that holds a coordinate, and the second one's weight.
typedef struct {
  int64_t at[2];
  double fraction;
} Bracket;

// For linear interpolation, and for extrapolation between the last centre and a wall. On a periodic
// axis the second point may be an image.
Bracket axis_bracket(const GridAxis *axis, double position, bool staggered);

// One of the points that three brackets span; returns its weight.
enum { CORNERS = 1 << AXES };
double brackets_corner(const Bracket brackets[AXES], int corner, int64_t at[AXES]);
