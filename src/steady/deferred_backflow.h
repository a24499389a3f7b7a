// Backflow through an outlet carries in the outlet's value of a scalar. If that is a buoyant one
// and the flow is slow, the fluid that enters drives more backflow, so a passing eddy of the first
// cycles could start an exchange flow that keeps itself going. A flow with an inlet is therefore
// solved first with backflow that carries the inner value. Where that solution has no backflow, it
// is also the case's own.
#pragma once

#include "fas/fas.h"

typedef struct {
  const Fas *fas;
  bool is_possible;
  int64_t is_deferred;      // state
  PointList (*faces)[AXES]; // for each buoyant scalar: the outlets' that give a value, with their
                            // conductances
} DeferredBackflow;

// Takes the memory, and adds its entry to the flow's state. Not collective.
Status deferred_backflow_create(DeferredBackflow *backflow, const Fas *fas, Storage *storage,
                                Error *error);

// Takes the outlets' values out of the buoyant scalars' equations, or puts them back. Collective.
void deferred_backflow_set(DeferredBackflow *backflow, bool is_deferred);
