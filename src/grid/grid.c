#include "grid/grid.h"

#include <math.h>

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

double grid_stiffness(const Grid *grid) {
  double sum = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++) {
    const double thinnest = axis_thinnest(axis);
    if (!axis_is_flat(axis)) sum += 1 / (thinnest * thinnest);
  }
  return sum;
}

Box grid_points(const Grid *grid, int staggered) {
  Box box = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_bounded = !grid->axis[axis].periodic;
    box.lo[axis] = is_bounded && staggered == WITH_BOUNDARY ? -1 : 0;
    box.hi[axis] =
        grid->axis[axis].cells + (is_bounded && (staggered == axis || staggered == WITH_BOUNDARY));
  }
  return box;
}

void grid_position(const Grid *grid, const int64_t at[AXES], int staggered, double position[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    position[axis] = axis_position(&grid->axis[axis], at[axis], axis == staggered);
}

void grid_append_cell(const Grid *grid, int64_t position, Text *text) {
  int64_t at[AXES];
  double centre[AXES];
  box_cell(grid_box(grid), position, at);
  grid_position(grid, at, NO_AXIS, centre);
  text_append(text, "(%g, %g, %g)", centre[0], centre[1], centre[2]);
}

double grid_face_area(const Grid *grid, const int64_t at[AXES], int axis) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  return axis_width(&grid->axis[next], at[next]) * axis_width(&grid->axis[last], at[last]);
}

double grid_control_volume(const Grid *grid, const int64_t at[AXES], int staggered) {
  if (staggered == NO_AXIS) return grid_face_area(grid, at, 0) * axis_width(grid->axis, at[0]);
  return grid_face_area(grid, at, staggered) * axis_gap(&grid->axis[staggered], at[staggered]);
}

double grid_neighbour_coeff(const Grid *grid, const int64_t at[AXES], int staggered, int axis,
                            int side) {
  const GridAxis *along = &grid->axis[axis];
  const int64_t index = at[axis], other = index + outward(side);
  if (axis_is_flat(along)) return 0;
  if (!along->periodic && (other < 0 || other >= along->cells + (axis == staggered))) return 0;
  if (axis == staggered) return 1 / (axis_width(along, index - 1 + side) * axis_gap(along, index));
  return 1 / (axis_gap(along, index + side) * axis_width(along, index));
}

double axis_thinnest(const GridAxis *axis) {
  double thinnest = axis_length(axis);
  for (int64_t cell = 0; cell < axis->cells; cell++)
    if (axis_width(axis, cell) < thinnest) thinnest = axis_width(axis, cell);
  return thinnest;
}

double periodic_node(const GridAxis *axis, int64_t node) {
  const int64_t inside = axis_wrap(axis, node);
  const int64_t periods = (node - inside) / axis->cells;
  return axis->nodes[inside] + (double)periods * axis_length(axis);
}

int64_t axis_cell_at(const GridAxis *axis, double position) {
  int64_t low = 0;
  for (int64_t count = axis->cells; count > 1; count -= count / 2)
    low += axis->nodes[low + count / 2] <= position ? count / 2 : 0;
  return low;
}

Bracket axis_bracket(const GridAxis *axis, double position, bool staggered) {
  const int64_t cell = axis_cell_at(axis, position);
  if (axis->cells == 1 && (axis->periodic || !staggered)) return (Bracket){{cell, cell}, 0};
  int64_t other = staggered || position >= axis_centre(axis, cell) ? cell + 1 : cell - 1;
  if (!staggered && axis_width(axis, other) == 0) other = 2 * cell - other;
  const double here = axis_position(axis, cell, staggered);
  return (Bracket){{cell, other},
                   (position - here) / (axis_position(axis, other, staggered) - here)};
}

double brackets_corner(const Bracket brackets[AXES], int corner, int64_t at[AXES]) {
  double weight = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const int end = (corner >> axis) & 1;
    at[axis] = brackets[axis].at[end];
    weight *= end ? brackets[axis].fraction : 1 - brackets[axis].fraction;
  }
  return weight;
}

double grid_widest_cell(const Grid *grid) {
  double widest = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    for (int64_t cell = 0; !axis_is_flat(axis) && cell < axis->cells; cell++)
      widest = fmax(widest, axis_width(axis, cell));
  return widest;
}
