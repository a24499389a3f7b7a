// The formulas of t that drive a flow, each with the points at which it is evaluated.
#pragma once

#include "flow/flow.h"
#include "timestep/formula_points.h"

typedef struct {
  Formula *formula;
  int scalar;         // that it drives, or NO_SCALAR for the velocity
  bool is_on_surface; // whether it is a boundary value, and not a force or a source
  Expression expression;
  FormulaPoints points;
} TimeFormula;

typedef struct {
  TimeFormula *items;
  int count;
} TimeFormulas;

// Call after flow_start. The list lasts as long as the storage. Collective, and all ranks get the
// same status.
Status time_formulas_find(TimeFormulas *formulas, Flow *flow, Storage *storage, Error *error);

#define FOR_EACH_TIME_FORMULA(time_formula, formulas)                                              \
  for (const TimeFormula *time_formula = (formulas)->items;                                        \
       time_formula < (formulas)->items + (formulas)->count; time_formula++)

// The formula's value, or NaN if it is not finite.
double time_formula_value(const TimeFormula *time_formula, const double position[AXES],
                          double time);

// Interval bounds on the formula and its time derivatives, at one point.
INLINE Enclosure time_formula_bounds(const TimeFormula *time_formula, const double position[AXES],
                                     Interval time) {
  const Extent point = extent_of_point(position);
  return expression_bounds(&time_formula->expression, &point, time);
}
