// Anderson acceleration of the steady solver's iterations; kernels/fields/anderson.h has the
// method. Its window slides over the last `depth` of them.
#pragma once

#include "flow/flow.h"
#include "steady/field_pool.h"

enum { ANDERSON_MOST_DEPTH = 32 };

// The variables that are solved for together.
typedef struct {
  bool has_flow; // the velocity, the pressure and the driving acceleration
  const int *scalars;
  int scalar_count;
} Unknowns;

typedef struct {
  Flow *flow;
  Unknowns unknowns;
  Field *before; // for each of the flow's variables, its values before the iteration
  const FieldPool *pool;
  int first_field; // the window has the pool's fields from this one on
  int depth;       // at least ANDERSON_BATCH
  double drive_before[AXES];

  int64_t iterations; // since it last forgot; the newest differences are in this slot, modulo depth
  double drive_change[ANDERSON_MOST_DEPTH][AXES];
  double products[ANDERSON_MOST_DEPTH][ANDERSON_MOST_DEPTH]; // df_m . df_n, newest first
  double projections[ANDERSON_MOST_DEPTH];                   // df_n . f
} Anderson;

// How many of the pool's fields each iteration in the window takes.
int anderson_fields_per_iteration(Unknowns unknowns);

// Takes the memory, and adds a window of ANDERSON_BATCH iterations to the flow's state. That has
// the pool's first fields.
Status anderson_create(Anderson *anderson, Flow *flow, Unknowns unknowns, const FieldPool *pool,
                       Storage *storage, Error *error);

void anderson_forget(Anderson *anderson);

// The same, and makes the window as deep as the pool has room for. Such a window is not in the
// state, so it must not outlast a cycle.
void anderson_deepen(Anderson *anderson);

// Call before an iteration.
void anderson_remember(Anderson *anderson);

// Call after it: improves the unknowns, leaving their halos stale, and returns the largest change
// of a velocity. The change of a scalar counts as one, times its entry in `scales`. Collective.
double anderson_mix(Anderson *anderson, const double *scales);

// Puts back the values that were remembered.
void anderson_undo(Anderson *anderson);
