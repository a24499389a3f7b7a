#include "output/forces.h"

static bool is_followed(const Surface *surface) {
  return surface->is_named && (surface->solid || surface->boundary->type == BOUNDARY_WALL);
}

int forces_count_columns(const Case *spec) {
  int count = 0;
  for (int n = 0; n < spec->surfaces.count; n++)
    count += is_followed(&spec->surfaces.items[n]) ? AXES : 0;
  return count > 0 ? 2 + count : 0;
}

void forces_name_columns(const Case *spec, Text *names) {
  text_append(names, "step,time");
  for (int n = 0; n < spec->surfaces.count; n++)
    for (int axis = 0; axis < AXES && is_followed(&spec->surfaces.items[n]); axis++)
      text_append(names, ",%s_f%c", spec->surfaces.items[n].name, AXIS_NAMES[axis]);
}

void forces_read_row(const Loads *loads, double *row) {
  const Flow *flow = loads->flow;
  *row++ = (double)flow->step;
  *row++ = flow->time;
  for (int n = 0; n < flow->spec->surfaces.count; n++) {
    if (!is_followed(&flow->spec->surfaces.items[n])) continue;
    memcpy(row, loads_measure(loads, n, flow->variables)->force, AXES * sizeof *row);
    row += AXES;
  }
}
