#include "grid/grid.h"

Box grid_box(const Grid *grid) { return grid_points(grid, NO_AXIS); }

double grid_volume(const Grid *grid) {
  return axis_length(&grid->axis[0]) * axis_length(&grid->axis[1]) * axis_length(&grid->axis[2]);
}

static double extreme_side(const Grid *grid, bool longest) {
  double extreme = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double length = axis_length(&grid->axis[axis]);
    if (!axis_is_flat(&grid->axis[axis]) && (extreme == 0 || (length > extreme) == longest))
      extreme = length;
  }
  return extreme > 0 ? extreme : axis_length(&grid->axis[0]);
}

double grid_shortest_side(const Grid *grid) { return extreme_side(grid, false); }
double grid_longest_side(const Grid *grid) { return extreme_side(grid, true); }

Box grid_points(const Grid *grid, int staggered) {
  Box box = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++)
    box.hi[axis] = grid->axis[axis].cells + (axis == staggered && !grid->axis[axis].periodic);
  return box;
}

double axis_length(const GridAxis *axis) { return axis->nodes[axis->cells] - axis->nodes[0]; }

bool axis_is_flat(const GridAxis *axis) { return axis->periodic && axis->cells == 1; }

int64_t axis_wrap(const GridAxis *axis, int64_t index) {
  return axis->periodic ? wrap_int(index, axis->cells) : index;
}

double axis_width(const GridAxis *axis, int64_t cell) {
  const int64_t inside = axis_wrap(axis, cell);
  return inside < 0 || inside >= axis->cells ? 0 : axis->nodes[inside + 1] - axis->nodes[inside];
}

double axis_node(const GridAxis *axis, int64_t node) {
  if (!axis->periodic || node == axis->cells)
    return axis->nodes[min_int(max_int(node, 0), axis->cells)];
  const int64_t inside = axis_wrap(axis, node);
  const int64_t periods = (node - inside) / axis->cells;
  return axis->nodes[inside] + (double)periods * axis_length(axis);
}

double axis_centre(const GridAxis *axis, int64_t cell) {
  return 0.5 * (axis_node(axis, cell) + axis_node(axis, cell + 1));
}

double axis_position(const GridAxis *axis, int64_t index, bool staggered) {
  return staggered ? axis_node(axis, index) : axis_centre(axis, index);
}

double axis_gap(const GridAxis *axis, int64_t node) {
  return 0.5 * (axis_width(axis, node - 1) + axis_width(axis, node));
}
