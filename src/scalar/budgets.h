// In a steady run, a region of fluid that no surface gives a value has no level of its own. Its
// sources and fluxes must then cancel, and it keeps its initial mean. All of this is collective.
#pragma once

#include "scalar/scalars.h"

typedef struct {
  const Scalars *scalars;
  Field region;      // with solids
  int64_t *is_given; // for each scalar and then each region, as is the next
  double *held_means;
} Budgets;

// Not collective.
Status budgets_create(Budgets *budgets, const Scalars *scalars, Field region, Arena *arena,
                      Error *error);

// `sources` are those of ScalarResidual. They are made to cancel if they nearly do, and refused if
// not. All ranks get the same status.
Status budgets_start(const Budgets *budgets, const Field *sources, Error *error);

// Moves all values into the range of the given ones, which is a better guess than a default of 0.
void budgets_guess(const Budgets *budgets, const Field *sources);

// Restores the means, and leaves the halos stale.
void budgets_hold(const Budgets *budgets, const Field *sources);
