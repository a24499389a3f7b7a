// Everything that a run needs in order to continue, listed by name. Checkpoints walk this list.
#pragma once

#include "kernels/field.h"

typedef enum {
  STATE_SOLUTION, // the flow itself: in the digest, and carried over by --restart
  STATE_SOLVER,   // what the run remembers besides: only for continuing the same problem
  STATE_AVERAGE,  // the same, but there only once averaging has begun
} StateRole;

enum { STATE_NAME_BYTES = 32, STATE_MAX_FIELDS = 64, STATE_MAX_NUMBERS = 32 };

// A field on the finest level.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  Field field;
  int staggered; // the axis whose faces it lives on, or NO_AXIS
} StateField;

// Numbers on the host, equal on all ranks. Exactly one of the pointers is set.
typedef struct {
  char name[STATE_NAME_BYTES];
  StateRole role;
  double *reals;
  int64_t *integers;
  int count;
} StateNumbers;

typedef struct {
  StateField fields[STATE_MAX_FIELDS];
  int field_count;
  StateNumbers numbers[STATE_MAX_NUMBERS];
  int numbers_count;
} State;

void state_add_field(State *state, const char *name, StateRole role, Field field, int staggered);
void state_add_reals(State *state, const char *name, StateRole role, double *reals, int count);
void state_add_integers(State *state, const char *name, StateRole role, int64_t *integers,
                        int count);
