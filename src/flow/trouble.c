#include "flow/trouble.h"

#include <inttypes.h>

// The first point whose magnitude is not below the threshold.
static bool search(Trouble *trouble, const Level *level, Suspect suspect, double threshold) {
  const Grid *grid = &level->shape.grid;
  const FieldSearch args = {suspect.field, grid_points(grid, suspect.staggered), threshold};
  const Sweep sweep =
      with_box(level_sweep(level, suspect.field.precision), level_points(level, suspect.staggered));
  const Tally tally = level_combine(level, reduce_field_search(level->device, sweep, &args));
  const int64_t from_the_end = (int64_t)tally_maximum(&tally, 0);
  if (from_the_end == 0) return false;
  *trouble = (Trouble){.magnitude = isfinite(threshold) ? threshold : NAN, .datum = suspect.datum};
  snprintf(trouble->operation, sizeof trouble->operation, "%s", suspect.operation);
  snprintf(trouble->field, sizeof trouble->field, "%s", suspect.name);
  box_cell(args.whole, box_cells(args.whole) - from_the_end, trouble->at);
  grid_position(grid, trouble->at, suspect.staggered, trouble->position);
  return true;
}

bool trouble_find_first(Trouble *trouble, const Level *level, Suspect suspect) {
  return suspect.field.count > 0 && search(trouble, level, suspect, INFINITY);
}

void trouble_find_largest(Trouble *trouble, const Level *level, Suspect suspect) {
  const double largest = level_largest_of(level, suspect.field, suspect.staggered);
  search(trouble, level, suspect, isfinite(largest) ? largest : INFINITY);
}

void trouble_append(const Trouble *trouble, Text *text) {
  if (isnan(trouble->magnitude))
    text_append(text, "in %s, %s is not finite, first", trouble->operation, trouble->field);
  else if (trouble->datum != 0)
    text_append(text, "in %s, %s has come to differ from %g by %g", trouble->operation,
                trouble->field, trouble->datum, trouble->magnitude);
  else
    text_append(text, "in %s, |%s| has reached %g", trouble->operation, trouble->field,
                trouble->magnitude);
  text_append(text, " at cell (%" PRId64 ", %" PRId64 ", %" PRId64 "), position (%g, %g, %g)",
              trouble->at[0], trouble->at[1], trouble->at[2], trouble->position[0],
              trouble->position[1], trouble->position[2]);
}

double trouble_cell_width(const Trouble *trouble, const Grid *grid) {
  double widest = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis))
      widest =
          fmax(widest, axis_width(axis, min_int(trouble->at[axis - grid->axis], axis->cells - 1)));
  return widest;
}
