// A formula's values at the points of a box, which the rank's threads find a plane at a time.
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
  double *values; // of the plane; NaN where the formula fails
} FormulaField;

// As field_compute, for a function that calls formula_field_evaluate.
Status formula_field_compute(FormulaField *formula_field, Field field, PointFunction *function,
                             const void *context, Error *error);

// As formula_evaluate.
Status formula_field_evaluate(FormulaField *formula_field, const int64_t at[AXES], double *value,
                              Error *error);
