// Sets a field from a formula, with all of the rank's threads.
#pragma once

#include "formula/formula.h"
#include "grid/field_io.h"

// Replaces the values in a row along x to which the formula does not apply. Threads call it at
// once.
typedef void RowOverride(const void *context, Box row, double *values);

// Whether the formula need not be finite at a point. It then counts as 0 there.
typedef bool PointExcuse(const void *context, const int64_t at[AXES]);

typedef struct {
  Formula *formula;
  double time;
  const Level *level;
  Box box;
  int staggered;
  double offset;         // is subtracted from the values
  RowOverride *override; // or NULL
  PointExcuse *is_excused;
  const void *context;
} FormulaField;

// Fails as formula_evaluate does, at the first point that has no excuse. `largest` gets the largest
// magnitude. Not collective.
Status formula_field_compute(const FormulaField *sampler, Field field, double *largest,
                             Error *error);
