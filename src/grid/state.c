#include "grid/state.h"

#include <stdio.h>

Status state_check(const State *state, Error *error) {
  TRY(LIST_CHECK(&state->fields, error));
  return LIST_CHECK(&state->numbers, error);
}

void state_release(State *state) {
  free(state->fields.items);
  free(state->numbers.items);
  *state = (State){0};
}

static void add_field(State *state, const char *name, StateField entry) {
  snprintf(entry.name, sizeof entry.name, "%s", name);
  LIST_ADD(&state->fields, entry);
}

void state_add_variable(State *state, const char *name, Field field, int staggered, double offset) {
  add_field(state, name, (StateField){.role = STATE_SOLUTION, field, staggered, offset});
}

void state_add_field(State *state, const char *name, StateRole role, Field field, int staggered) {
  add_field(state, name, (StateField){.role = role, field, staggered});
}

static void add_numbers(State *state, const char *name, StateNumbers entry) {
  snprintf(entry.name, sizeof entry.name, "%s", name);
  LIST_ADD(&state->numbers, entry);
}

void state_add_reals(State *state, const char *name, StateRole role, double *reals, int count) {
  add_numbers(state, name, (StateNumbers){.role = role, .reals = reals, .count = count});
}

void state_add_integers(State *state, const char *name, StateRole role, int64_t *integers,
                        int count) {
  add_numbers(state, name, (StateNumbers){.role = role, .integers = integers, .count = count});
}
