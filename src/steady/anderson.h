// Anderson acceleration (Anderson 1965; Walker & Ni 2011) of a fixed-point iteration x -> g(x).
// With the step f = g(x) - x, and the differences df_n and dg_n between successive iterations,
//
//   x_next = g - sum(w_n dg_n),   with the weights w that minimise |f - sum(w_n df_n)|
//
// The window holds the differences of the last `depth` iterations, in single precision. Only
// anderson_mix is collective.
#pragma once

#include "flow/flow.h"
#include "steady/field_pool.h"

enum { ANDERSON_MAX_DEPTH = 32 };

// The variables that make up x.
typedef struct {
  bool has_flow; // the velocity, the pressure and the driving acceleration
  const int *scalars;
  int scalar_count;
  int conjugate_count;     // how many of those also have values in conducting solids
  const Field *turbulence; // the logarithms of a RANS model's variables
  int turbulence_count;
} VariableSet;

typedef struct {
  Flow *flow;
  VariableSet variables;

  // x, as it was before the iteration. There is a field for each of the flow's variables, but the
  // user must supply the pressure's from anderson_save until x is no longer needed.
  Field *saved;
  Field *saved_in_solids; // for each scalar
  Field saved_turbulence[MOST_RANS_VARIABLES];
  double saved_acceleration[AXES];

  double turbulence_scale; // makes changes of those logarithms comparable with the velocity's

  FieldPool *pool;
  int first_field;    // the window has the pool's fields from this one on
  int depth;          // in iterations
  int64_t iterations; // since the last restart; modulo depth, the slot of the newest differences
  double acceleration_change[ANDERSON_MAX_DEPTH][AXES];    // dg of the driving acceleration
  double products[ANDERSON_MAX_DEPTH][ANDERSON_MAX_DEPTH]; // df_m . df_n, newest first
  double projections[ANDERSON_MAX_DEPTH];                  // df_n . f
} Anderson;

// How many of the pool's fields the window of anderson_create takes.
int anderson_window_fields(const Flow *flow, VariableSet variables);

// Takes the memory, and registers the window as checkpoint state. It has the pool's first fields.
Status anderson_create(Anderson *anderson, Flow *flow, VariableSet variables, FieldPool *pool,
                       Storage *storage, Error *error);

// Empties the window.
void anderson_restart(Anderson *anderson);

// Empties the window, and sets all its fields to zero.
void anderson_clear(Anderson *anderson);

// Whether the grid is so large that the window's bytes matter. Not collective.
bool anderson_is_large(const Flow *flow);

// Empties the window, and makes it as deep as the pool has room for. Checkpoints do not hold such a
// window, so it must not outlast a cycle. The variables must not include turbulence.
void anderson_restart_deep(Anderson *anderson);

// Saves x. Call it before an iteration.
void anderson_save(Anderson *anderson);

// Replaces g by x_next, and leaves the halos stale. `scales` has a factor for each scalar, which
// makes its changes comparable with the velocity's; NULL stands for ones. Returns the largest
// change of a velocity or a scaled scalar.
double anderson_mix(Anderson *anderson, const double *scales);

// Puts back the saved x.
void anderson_restore(Anderson *anderson);
