// The null space of a steady scalar's equation. In a region of fluid with only Neumann conditions,
// the solution is fixed only up to an additive constant, its level. The sources and boundary fluxes
// must then sum to zero (the compatibility condition), and the region keeps its initial mean.
// Functions are collective unless they say otherwise.
#pragma once

#include "scalar/scalars.h"

// What fixes a region's level. An outlet's value does so only if fluid flows back in through it.
typedef enum { LEVEL_FREE, LEVEL_BY_OUTLET, LEVEL_BY_DIRICHLET } LevelFixing;

typedef struct {
  const Scalars *scalars;
  const Field *sources; // each scalar's source on the finest level
  int regions;
  int count; // the number of scalars times the number of regions

  // For each scalar and then each region:
  int64_t *fixings;   // a LevelFixing
  double *inputs;     // the mean magnitude of the sources and boundary fluxes
  double *imbalances; // the mean that is subtracted from the source
  double *held_means; // in checkpoints
} ScalarNullspace;

// Not collective.
Status scalar_nullspace_create(ScalarNullspace *nullspace, const Scalars *scalars,
                               const Field *sources, Arena *arena, Error *error);

// Enforces the compatibility condition. A small imbalance is subtracted from the source, and a
// large one is an input error. All ranks get the same status.
Status scalar_nullspace_start(ScalarNullspace *nullspace, Error *error);

// Subtracts those imbalances again, from a source that was assembled anew. Not collective.
void scalar_nullspace_balance(const ScalarNullspace *nullspace, int scalar);

// Makes the present means the ones to be kept.
void scalar_nullspace_record_means(ScalarNullspace *nullspace);

// Shifts a scalar back to its means, and leaves its halo stale.
void scalar_nullspace_restore_means(ScalarNullspace *nullspace, int scalar);

// Clips all scalars to the range of their Dirichlet data, which is a better initial guess than the
// default of 0, and restores their means.
void scalar_nullspace_clip(ScalarNullspace *nullspace);

// Returns the first scalar whose level only outlets fix, and that has grown further than a flow of
// this speed could explain; or NO_SCALAR. Not collective.
int scalar_nullspace_find_unbounded(const ScalarNullspace *nullspace, double speed);

// Returns the first scalar with a net source in a region whose level only outlets could fix, if the
// advecting `flux` enters by none of those; or NO_SCALAR. A small imbalance counts only if the run
// has stalled.
int scalar_nullspace_find_incompatible(const ScalarNullspace *nullspace, const Field flux[AXES],
                                       bool has_stalled);
