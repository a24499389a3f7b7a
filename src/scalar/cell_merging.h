// The clusters of cut cells in a transient run; kernels/scalar/cell_merging.h says when they merge.
// Without solids these functions do nothing. All but the first are collective.
#pragma once

#include "scalar/scalars.h"

typedef struct {
  const Scalars *scalars;
  Field checks;
  Field *is_merged; // for each scalar
} Merging;

Status merging_create(Merging *merging, const Scalars *scalars, Arena *arena, Error *error);

// An explicit step is stable while dt times the weighted rates is at most 1.
typedef struct {
  double convection, diffusion;
} RateWeights;

// Decides which clusters a step of `dt` must merge, and merges them in the transport's value. That
// needs a current halo, and keeps it. The transport's diffusivity is the explicit one.
void merging_begin_stage(const Merging *merging, int scalar, const Transport *transport,
                         RateWeights weights, double dt, bool is_first_stage);

// Corrects the result of the explicit terms, which acted for `time`, in clusters that are not
// merged.
void merging_pass_divergence(const Merging *merging, int scalar, Field value, double time);

// Merges the same clusters in a stage's result, and applies the wall term in all clusters for
// `wall_coeff_time`.
void merging_end_stage(const Merging *merging, int scalar, Field value, double wall_coeff_time);

// The largest rates of the cells at solids: of convection, and of all explicit terms.
void merging_raise_rates(const Merging *merging, int scalar, const Transport *transport,
                         RateWeights weights, double *convection, double *explicit);
