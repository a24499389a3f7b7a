// A zone's shape as a target for rays: the solid set of a case whose only solid is the zone.
#pragma once

#include "shapes/solid_set.h"

// It points into itself, so it must not be moved.
typedef struct {
  Case config;
  Solid solid;
  SolidSet set;
} ZoneShape;

// Call zone_shape_release afterwards, whatever the status.
Status zone_shape_create(ZoneShape *shape, const Case *config, const Zone *zone, Error *error);
void zone_shape_release(ZoneShape *shape);

// The length of the part of a ray that lies in the zone.
double zone_shape_chord(ZoneShape *shape, Ray ray);

// The length of the part of a traced ray that is solid, between two coordinates.
double trace_solid_length(const Trace *trace, double from, double to);

// The axis along which a vector has its largest component.
int main_axis_of(const double vector[AXES]);
