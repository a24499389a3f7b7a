// Defers the outlets' values of buoyant scalars until the flow has formed.
//
// Backflow through an outlet carries in the outlet's value of a scalar. If the scalar is buoyant
// and the flow is slow, the fluid that enters drives more backflow, so a passing eddy of the first
// cycles could start an exchange flow that sustains itself. A flow with an inlet is therefore first
// solved with a zero gradient at the outlets. If that solution has no backflow, it is also the
// solution of the case.
#pragma once

#include "fas/scalar_fas.h"
#include "grid/storage.h"

typedef struct {
  ScalarFas *scalar_fas;
  bool is_possible;
  int64_t is_deferred; // in checkpoints

  // For each buoyant scalar and axis: the outlet faces that give a value, with their conductances.
  PointList (*faces)[AXES];
} DeferredBackflow;

// Takes the memory, and registers the checkpoint state. Not collective.
Status deferred_backflow_create(DeferredBackflow *backflow, ScalarFas *scalar_fas, Storage *storage,
                                Error *error);

// Takes the outlets' values out of the buoyant scalars' equations, or puts them back. Collective.
void deferred_backflow_set(DeferredBackflow *backflow, bool is_deferred);
