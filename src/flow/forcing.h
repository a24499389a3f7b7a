// The formulas of t that drive a flow, each with the points at which it is evaluated.
#pragma once

#include "flow/plausible.h"
#include "flow/points.h"

typedef struct {
  Formula *formula;
  int scalar;         // that it drives, or NO_SCALAR for the velocity
  bool is_on_surface; // and not a force or a source
  Expression expression;
  Points points;
} Forcing;

typedef struct {
  Forcing *items;
  int count;
} Forcings;

// Call after flow_start. They last as long as the flow. Collective, and all ranks get the same
// status.
Status forcings_find(Forcings *forcings, Flow *flow, Error *error);

#define FOR_EACH_FORCING(forcing, forcings)                                                        \
  for (const Forcing *forcing = (forcings)->items;                                                 \
       forcing < (forcings)->items + (forcings)->count; forcing++)

// Its value, or NaN if that is not finite.
double forcing_value(const Forcing *forcing, const double position[AXES], double time);

INLINE Enclosure forcing_bounds(const Forcing *forcing, const double position[AXES],
                                Interval time) {
  const Extent point = extent_of_point(position);
  return expression_bounds(&forcing->expression, &point, time);
}
