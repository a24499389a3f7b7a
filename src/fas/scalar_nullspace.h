// In a steady run, a region of fluid that no surface gives a value has no level of its own. Its
// sources and fluxes must then cancel, and it keeps its initial mean. All of this is collective.
#pragma once

#include "scalar/scalars.h"

// What gives a region its level. An outlet does so only if fluid enters by it.
typedef enum { LEVEL_FREE, LEVEL_BY_OUTLET, LEVEL_BY_DIRICHLET } LevelFixing;

typedef struct {
  const Scalars *scalars;
  const Field *sources; // those of ScalarResidual, for each scalar
  int regions;
  int count; // of scalars times regions

  // For each scalar and then each region:
  int64_t *fixings;   // an LevelFixing
  double *inputs;     // the mean magnitude of its sources and fluxes
  double *held_means; // state
} ScalarNullspace;

// Not collective.
Status scalar_nullspace_create(ScalarNullspace *nullspace, const Scalars *scalars,
                               const Field *sources, Arena *arena, Error *error);

// The sources are made to cancel if they nearly do, and refused if not. All ranks get the same
// status.
Status scalar_nullspace_start(const ScalarNullspace *nullspace, Error *error);

// Takes the present means as those to be kept.
void scalar_nullspace_note_means(const ScalarNullspace *nullspace);

// The first scalar that only outlets anchor, and that has risen further than a flow of this speed
// through them could explain; or -1. Not collective.
int scalar_nullspace_find_unbounded(const ScalarNullspace *nullspace, double speed);

// Moves all values into the range of the given ones, which is a better guess than a default of 0.
void scalar_nullspace_guess(const ScalarNullspace *nullspace);

// Restores a scalar's means, and leaves its halo stale.
void scalar_nullspace_hold(const ScalarNullspace *nullspace, int scalar);
