// The registry of checkpointed state: every field and number that a run needs to continue, by name.
#pragma once

#include "base/list.h"
#include "kernels/field.h"

typedef enum {
  STATE_SOLUTION, // the flow itself; it enters the digest, and --restart carries it over
  STATE_SOLVER,   // the solver's history; it is read only to continue the same problem
  STATE_AVERAGE,  // like STATE_SOLVER, but stored only once time averaging has begun
  STATE_OPTIONAL, // like STATE_SOLVER, but left unchanged if a checkpoint lacks it
} StateRole;

enum { STATE_NAME_BYTES = 128 };

// A scalar's entries are named "scalars/NAME" or "scalars/NAME.SUFFIX".
#define SCALAR_STATE "scalars/"
#define CONDUCTOR_STATE "in_solids"    // the SUFFIX of its values in the solids that conduct it
#define TURBULENCE_STATE "turbulence_" // begins the name of each variable of a RANS model
#define SOLID_STATE "solid_share"

// A field on the finest level.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  Field field;
  int staggered; // the axis whose faces it lives on, or NO_AXIS
  double offset; // the field stores its values minus this offset
} StateField;

// Numbers on the host, equal on all ranks. Exactly one of the pointers is set.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  double *reals;
  int64_t *integers;
  int count;
} StateNumbers;

// A zeroed State is empty and valid. state_check reports a failed allocation.
typedef struct {
  LIST_OF(StateField) fields;
  LIST_OF(StateNumbers) numbers;
} State;

Status state_check(const State *state, Error *error);
void state_release(State *state);

// Registers a field with the role STATE_SOLUTION.
void state_add_variable(State *state, const char *name, Field field, int staggered, double offset);

void state_add_field(State *state, const char *name, StateRole role, Field field, int staggered);
void state_add_reals(State *state, const char *name, StateRole role, double *reals, int count);
void state_add_integers(State *state, const char *name, StateRole role, int64_t *integers,
                        int count);
