#include "shapes/wire_set.h"

#include "grid/periodic.h"

// A sleeve is wider than its wire by these fractions of the wire's reach and of its spacing. The
// second is room for a bend.
static const double SLEEVE_OF_REACH = 0.25, SLEEVE_OF_SPACING = 0.08;

static double sleeve_radius(const Wire *wire) {
  return (1 + SLEEVE_OF_REACH) * wire->reach + SLEEVE_OF_SPACING * wire->spacing;
}

static int64_t unwrapped_cell_at(const GridAxis *along, double at) {
  return axis_cell_at(along, wrapped_coordinate(along, at)) +
         along->cells * (int64_t)periods_before(along, at);
}

static int compare_cells(const void *one, const void *other) {
  const WireInCell *a = one, *b = other;
  return a->cell != b->cell ? ORDER_OF(a->cell, b->cell) : ORDER_OF(a->wire, b->wire);
}

static int64_t row_of(const Grid *grid, const int64_t at[AXES], int axis) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  return at[last] * grid->axis[next].cells + at[next];
}

static Status mark_rows(WireSet *set, const Grid *grid, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t rows = grid->axis[(axis + 1) % AXES].cells * grid->axis[(axis + 2) % AXES].cells;
    set->rows[axis] = calloc((size_t)rows, sizeof(bool));
    if (!set->rows[axis]) return FAIL(error, STATUS_SYSTEM, "out of memory for the wires");
    for (int64_t n = 0; n < set->cells.count; n++) {
      int64_t at[AXES];
      box_cell(grid_box(grid), set->cells.items[n].cell, at);
      set->rows[axis][row_of(grid, at, axis)] = true;
    }
  }
  return STATUS_OK;
}

Status wire_set_create(WireSet *set, const Wire *wires, int64_t count, const Grid *grid,
                       Error *error) {
  *set = (WireSet){wires, count};
  for (const Wire *wire = wires; wire < wires + count; wire++) {
    Box cells = {{0, 0, 0}, {1, 1, 1}};
    for (int n = 0; n < AXES; n++) {
      if (axis_is_flat(&grid->axis[n])) continue;
      const double half = wire->spacing * fabs(wire->direction[n]) + sleeve_radius(wire);
      cells.lo[n] = unwrapped_cell_at(&grid->axis[n], wire->centre[n] - half);
      cells.hi[n] = unwrapped_cell_at(&grid->axis[n], wire->centre[n] + half) + 1;
    }
    FOR_EACH_CELL(at, cells)
      LIST_ADD(&set->cells, (WireInCell){box_position(grid_box(grid), wrapped_index(grid, at).at),
                                         wire - wires});
  }
  LIST_SORT(&set->cells, compare_cells);
  TRY(LIST_CHECK(&set->cells, error));
  return mark_rows(set, grid, error);
}

void wire_set_release(WireSet *set) {
  free(set->cells.items);
  for (int axis = 0; axis < AXES; axis++) free(set->rows[axis]);
  *set = (WireSet){0};
}

static bool sleeve_holds(const Wire *wire, const Grid *grid, const double point[AXES]) {
  double offset[AXES];
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &grid->axis[n];
    offset[n] = axis_is_flat(along) ? 0 : point[n] - wire->centre[n];
    if (along->periodic) offset[n] = remainder(offset[n], axis_length(along));
  }
  const double lengthwise = dot(offset, wire->direction), radius = sleeve_radius(wire);
  return fabs(lengthwise) <= wire->spacing &&
         dot(offset, offset) - lengthwise * lengthwise <= radius * radius;
}

bool wire_set_may_meet(const WireSet *set, const Grid *grid, const Ray *ray) {
  if (set->count == 0) return false;
  int64_t at[AXES] = {0};
  for (int n = 0; n < AXES; n++)
    if (n != ray->axis)
      at[n] = axis_cell_at(&grid->axis[n], wrapped_coordinate(&grid->axis[n], ray->through[n]));
  return set->rows[ray->axis][row_of(grid, at, ray->axis)];
}

const Wire *wire_set_at(const WireSet *set, const Grid *grid, const double point[AXES]) {
  int64_t at[AXES], low = 0;
  for (int n = 0; n < AXES; n++)
    at[n] = axis_cell_at(&grid->axis[n], wrapped_coordinate(&grid->axis[n], point[n]));
  const int64_t cell = box_position(grid_box(grid), at);
  for (int64_t high = set->cells.count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (set->cells.items[middle].cell < cell)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < set->cells.count && set->cells.items[low].cell == cell; low++)
    if (sleeve_holds(&set->items[set->cells.items[low].wire], grid, point))
      return &set->items[set->cells.items[low].wire];
  return NULL;
}
