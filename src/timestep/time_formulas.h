// The formulas of t that drive a flow, each with the points at which it is evaluated.
#pragma once

#include "flow/flow.h"
#include "timestep/formula_points.h"

typedef struct {
  Formula *formula;
  int scalar;         // that it drives, or NO_SCALAR for the velocity
  bool is_on_surface; // and not a force or a source
  Expression expression;
  Points points;
} TimeFormula;

typedef struct {
  TimeFormula *items;
  int count;
} TimeFormulas;

// Call after flow_start. They last as long as the flow. Collective, and all ranks get the same
// status.
Status time_formulas_find(TimeFormulas *time_formulas, Flow *flow, Storage *storage, Error *error);

#define FOR_EACH_TIME_FORMULA(time_formula, time_formulas)                                         \
  for (const TimeFormula *time_formula = (time_formulas)->items;                                   \
       time_formula < (time_formulas)->items + (time_formulas)->count; time_formula++)

// Its value, or NaN if that is not finite.
double time_formula_value(const TimeFormula *time_formula, const double position[AXES],
                          double time);

INLINE Enclosure time_formula_bounds(const TimeFormula *time_formula, const double position[AXES],
                                     Interval time) {
  const Extent point = extent_of_point(position);
  return expression_bounds(&time_formula->expression, &point, time);
}
