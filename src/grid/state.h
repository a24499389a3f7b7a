// Everything that a run needs in order to continue, listed by name. Checkpoints walk this list.
#pragma once

#include "base/list.h"
#include "kernels/field.h"

typedef enum {
  STATE_SOLUTION, // the flow itself: in the digest, and carried over by --restart
  STATE_SOLVER,   // what the run remembers besides: only for continuing the same problem
  STATE_AVERAGE,  // the same, but there only once averaging has begun
  STATE_OPTIONAL, // as STATE_SOLVER, for what stays as it is if a checkpoint lacks it
} StateRole;

enum { STATE_NAME_BYTES = 128 };

// The names of a scalar's entries are this, the scalar's name, and perhaps a dot and more.
#define SCALAR_STATE "scalars/"
#define SOLID_STATE "solid_share"

// A field on the finest level.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  Field field;
  int staggered; // the axis whose faces it lives on, or NO_AXIS
  double offset; // what its values are counted from
} StateField;

// Numbers on the host, equal on all ranks. Exactly one of the pointers is set.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  double *reals;
  int64_t *integers;
  int count;
} StateNumbers;

// A zeroed one is empty and ready. Running out of memory is remembered for state_check.
typedef struct {
  LIST_OF(StateField) fields;
  LIST_OF(StateNumbers) numbers;
} State;

Status state_check(const State *state, Error *error);
void state_release(State *state);

// A field of the solution.
void state_add_variable(State *state, const char *name, Field field, int staggered, double offset);

void state_add_field(State *state, const char *name, StateRole role, Field field, int staggered);
void state_add_reals(State *state, const char *name, StateRole role, double *reals, int count);
void state_add_integers(State *state, const char *name, StateRole role, int64_t *integers,
                        int count);
