#include "flow/state.h"

#include <assert.h>
#include <stdio.h>

void state_add_field(State *state, const char *name, StateRole role, Field field, int staggered) {
  assert(state->field_count < STATE_MAX_FIELDS);
  StateField *entry = &state->fields[state->field_count++];
  *entry = (StateField){.role = role, .field = field, .staggered = staggered};
  snprintf(entry->name, sizeof entry->name, "%s", name);
}

static StateNumbers *add_numbers(State *state, const char *name, StateRole role, int count) {
  assert(state->numbers_count < STATE_MAX_NUMBERS);
  StateNumbers *entry = &state->numbers[state->numbers_count++];
  *entry = (StateNumbers){.role = role, .count = count};
  snprintf(entry->name, sizeof entry->name, "%s", name);
  return entry;
}

void state_add_reals(State *state, const char *name, StateRole role, double *reals, int count) {
  add_numbers(state, name, role, count)->reals = reals;
}

void state_add_integers(State *state, const char *name, StateRole role, int64_t *integers,
                        int count) {
  add_numbers(state, name, role, count)->integers = integers;
}
