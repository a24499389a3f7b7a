#include "shapes/zone_shape.h"

#include <string.h>

Status zone_shape_create(ZoneShape *shape, const Case *config, const Zone *zone, Error *error) {
  *shape = (ZoneShape){.config = *config, .solid = zone->region};
  shape->config.solids.items = &shape->solid;
  shape->config.solids.count = 1;
  shape->config.solids_have_patches = false;
  shape->config.solids_are_zones = true;
  return solid_set_create(&shape->set, &shape->config, error);
}

void zone_shape_release(ZoneShape *shape) { solid_set_release(&shape->set); }

double trace_solid_length(const Trace *trace, double from, double to) {
  const int64_t count = trace->crossings.count;
  double length = 0;
  for (int64_t n = trace->solid == NO_SOLID ? 1 : 0; n <= count; n += 2) {
    const double start = n > 0 ? fmax(trace->crossings.items[n - 1].at, from) : from;
    const double end = n < count ? fmin(trace->crossings.items[n].at, to) : to;
    length += fmax(end - start, 0);
  }
  return length;
}

double zone_shape_chord(ZoneShape *shape, Ray ray) {
  return trace_solid_length(solid_set_trace(&shape->set, ray), ray.from, ray.to);
}

int main_axis_of(const double vector[AXES]) {
  int largest = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (fabs(vector[axis]) > fabs(vector[largest])) largest = axis;
  return largest;
}
