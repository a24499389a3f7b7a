// In a steady run, a region of fluid that no surface gives a value has no level of its own. Its
// sources and fluxes must then cancel, and it keeps its initial mean. All of this is collective.
#pragma once

#include "scalar/scalars.h"

// What gives a region its level. An outlet does so only if fluid enters by it.
typedef enum { ANCHOR_NONE, ANCHOR_OUTLET, ANCHOR_FIRM } Anchor;

typedef struct {
  const Scalars *scalars;
  const Field *sources; // those of ScalarResidual, for each scalar
  int regions;
  int count; // of scalars times regions

  // For each scalar and then each region:
  int64_t *anchors;   // an Anchor
  double *inputs;     // the mean magnitude of its sources and fluxes
  double *held_means; // state
} Budgets;

// Not collective.
Status budgets_create(Budgets *budgets, const Scalars *scalars, const Field *sources, Arena *arena,
                      Error *error);

// The sources are made to cancel if they nearly do, and refused if not. All ranks get the same
// status.
Status budgets_start(const Budgets *budgets, Error *error);

// Takes the present means as those to be kept.
void budgets_note_means(const Budgets *budgets);

// The first scalar that only outlets anchor, and that has risen further than a flow of this speed
// through them could explain; or -1. Not collective.
int budgets_find_unbounded(const Budgets *budgets, double speed);

// Moves all values into the range of the given ones, which is a better guess than a default of 0.
void budgets_guess(const Budgets *budgets);

// Restores a scalar's means, and leaves its halo stale.
void budgets_hold(const Budgets *budgets, int scalar);
