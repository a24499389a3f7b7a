#include "output/forces.h"

static bool has_force_columns(const Surface *surface) {
  return surface->is_named && surface_is_wall(surface);
}

int forces_count_columns(const Case *config) {
  int count = 0;
  for (int n = 0; n < config->surfaces.count; n++)
    count += has_force_columns(&config->surfaces.items[n]) ? AXES : 0;
  return count > 0 ? 2 + count : 0;
}

void forces_name_columns(const Case *config, Text *names) {
  text_append(names, "step,time");
  for (int n = 0; n < config->surfaces.count; n++)
    for (int axis = 0; axis < AXES && has_force_columns(&config->surfaces.items[n]); axis++)
      text_append(names, ",%s_f%c", config->surfaces.items[n].name, AXIS_NAMES[axis]);
}

void forces_read_row(const Loads *loads, double *row) {
  const Flow *flow = loads->flow;
  *row++ = (double)flow->solution.step;
  *row++ = flow->solution.time;
  const Load *measured = loads_measure_some(loads, has_force_columns, flow->solution.variables);
  for (int n = 0; n < flow->config->surfaces.count; n++) {
    if (!has_force_columns(&flow->config->surfaces.items[n])) continue;
    memcpy(row, measured[n].force, AXES * sizeof *row);
    row += AXES;
  }
}
