#include "grid/field_search.h"

#include <inttypes.h>

#include "kernels/fields/table.h"

// Locates the first point whose magnitude is not below the threshold.
static bool search(FailureSite *failure, const Level *level, NamedField named, double threshold) {
  const Grid *grid = &level->shape.grid;
  const FieldSearch args = {
      .field = named.field, .whole = grid_points(grid, named.staggered), .threshold = threshold};
  const Sweep sweep =
      with_box(level_sweep(level, named.field.precision), level_points(level, named.staggered));
  const Reduction result = level_combine(level, reduce_field_search(level->device, sweep, &args));
  const int64_t from_the_end = (int64_t)reduction_maximum(&result, 0);
  if (from_the_end == 0) return false;
  *failure =
      (FailureSite){.magnitude = isfinite(threshold) ? threshold : NAN, .offset = named.offset};
  snprintf(failure->operation, sizeof failure->operation, "%s", named.operation);
  snprintf(failure->field, sizeof failure->field, "%s", named.name);
  box_cell(args.whole, box_cells(args.whole) - from_the_end, failure->at);
  grid_position(grid, failure->at, named.staggered, failure->position);
  return true;
}

bool field_find_nonfinite(FailureSite *failure, const Level *level, NamedField named) {
  return named.field.count > 0 && search(failure, level, named, INFINITY);
}

void field_find_largest(FailureSite *failure, const Level *level, NamedField named) {
  const double largest = level_largest_of(level, named.field, named.staggered);
  search(failure, level, named, isfinite(largest) ? largest : INFINITY);
}

void failure_site_append(const FailureSite *failure, Text *text) {
  if (isnan(failure->magnitude))
    text_append(text, "in %s, %s is not finite, first", failure->operation, failure->field);
  else if (failure->offset != 0)
    text_append(text, "in %s, %s has come to differ from %g by %g", failure->operation,
                failure->field, failure->offset, failure->magnitude);
  else
    text_append(text, "in %s, |%s| has reached %g", failure->operation, failure->field,
                failure->magnitude);
  text_append(text, " at cell (%" PRId64 ", %" PRId64 ", %" PRId64 "), position (%g, %g, %g)",
              failure->at[0], failure->at[1], failure->at[2], failure->position[0],
              failure->position[1], failure->position[2]);
}

double failure_site_cell_width(const FailureSite *failure, const Grid *grid) {
  double widest = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis))
      widest =
          fmax(widest, axis_width(axis, min_int(failure->at[axis - grid->axis], axis->cells - 1)));
  return widest;
}
