#include "flow/locate.h"

#include <inttypes.h>

// The first point whose magnitude is not below the threshold.
static bool search(const Flow *flow, int variable, double threshold, int64_t at[AXES]) {
  const Level *level = &flow->level;
  const FieldSearch args = {flow->variables[variable], grid_box(&level->shape.grid), threshold};
  const Tally tally = level_combine(
      level, reduce_field_search(level->device, level_sweep(level, args.field.precision), &args));
  const int64_t from_the_end = (int64_t)tally_maximum(&tally, 0);
  if (from_the_end > 0) box_cell(args.whole, box_cells(args.whole) - from_the_end, at);
  return from_the_end > 0;
}

static void append_place(const Flow *flow, int variable, const int64_t at[AXES], Text *text) {
  double position[AXES];
  grid_position(&flow->level.shape.grid, at, staggering_of(variable), position);
  text_append(text, " at cell (%" PRId64 ", %" PRId64 ", %" PRId64 "), position (%g, %g, %g)",
              at[0], at[1], at[2], position[0], position[1], position[2]);
}

void flow_locate_trouble(const Flow *flow, int scalar, Text *text) {
  int64_t at[AXES] = {0};
  for (int variable = 0; variable < variable_count(flow->spec); variable++) {
    if (!search(flow, variable, INFINITY, at)) continue;
    text_append(text, "%s is not finite, first", variable_name(flow->spec, variable));
    append_place(flow, variable, at, text);
    return;
  }
  const FlowMeans means = flow_means(flow, flow->variables);
  int worst = scalar == NO_SCALAR ? 0 : FLOW_VARIABLES + scalar;
  for (int axis = 1; axis < AXES && scalar == NO_SCALAR; axis++)
    if (means.largest[axis] > means.largest[worst]) worst = axis;
  const double largest = level_largest(&flow->level, flow->variables[worst]);
  text_append(text, "|%s| has reached %g", variable_name(flow->spec, worst), largest);
  if (search(flow, worst, largest, at)) append_place(flow, worst, at, text);
}
