// Evaluates a formula at the points of a box, one z plane at a time, with all of the rank's
// threads.
#pragma once

#include "formula/formula.h"
#include "grid/field_io.h"

typedef struct {
  Formula *formula;
  double time;
  const Level *level;
  Box box;
  int staggered;
  // The rest is set by formula_field_compute.
  int threads;
  Box plane;
  double *values; // in the current plane; NaN where the formula fails
} FormulaField;

// Runs field_compute with a `function` that calls formula_field_evaluate.
Status formula_field_compute(FormulaField *sampler, Field field, PointFunction *function,
                             const void *context, Error *error);

// Gives the formula's value at a point of the box, and fails as formula_evaluate does.
Status formula_field_evaluate(FormulaField *sampler, const int64_t at[AXES], double *value,
                              Error *error);
