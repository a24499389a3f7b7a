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

void flow_locate_trouble(const Flow *flow, Text *text) {
  int64_t at[AXES] = {0};
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    if (!search(flow, variable, INFINITY, at)) continue;
    text_append(text, "%c is not finite, first", VARIABLE_NAMES[variable]);
    append_place(flow, variable, at, text);
    return;
  }
  const FlowMeans means = flow_means(flow, flow->variables);
  int fastest = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (means.largest[axis] > means.largest[fastest]) fastest = axis;
  text_append(text, "|%c| has reached %g", VARIABLE_NAMES[fastest], means.largest[fastest]);
  if (search(flow, fastest, means.largest[fastest], at)) append_place(flow, fastest, at, text);
}
