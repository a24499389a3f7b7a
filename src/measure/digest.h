// Hashes of every bit of a field that do not depend on how it is split.
#pragma once

#include "flow/flow.h"

// Of its field's values, each with its position, and of its datum if it has one. Collective.
uint64_t digest_entry(const Level *level, const StateField *entry);

// Of the state's fields and numbers whose role is STATE_SOLUTION. Collective.
uint64_t digest_flow(const Flow *flow, const State *state);

// The same in two steps: join each such field's digest_entry to 0 in turn, and then call this.
uint64_t digest_with_numbers(uint64_t of_fields, const State *state);
