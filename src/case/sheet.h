// A formula's values at the points of a box, which the rank's threads find a plane at a time.
#pragma once

#include "case/formula.h"
#include "grid/field_io.h"

typedef struct {
  Formula *formula;
  double time;
  const Level *level;
  Box box;
  int staggered;
  // The rest is set by sheet_compute_field.
  int threads;
  Box plane;
  double *values; // of the plane; NaN where the formula fails
} Sheet;

// As field_compute, for a function that calls sheet_evaluate.
Status sheet_compute_field(Sheet *sheet, Field field, PointFunction *function, const void *context,
                           Error *error);

// As formula_evaluate.
Status sheet_evaluate(Sheet *sheet, const int64_t at[AXES], double *value, Error *error);
