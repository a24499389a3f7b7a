// The digest: a hash of every bit of the solution, which does not depend on the partition.
#pragma once

#include "grid/level.h"
#include "grid/state.h"

// Hashes each value of a field with its global position, and the field's offset unless that is 0.
// Collective.
uint64_t digest_entry(const Level *level, const StateField *entry);

// Hashes the state's fields and numbers whose role is STATE_SOLUTION. Collective.
uint64_t digest_solution(const Level *level, const State *state);

// Completes the digest for a caller that has hashed the fields already. `of_fields` is the result
// of joining the digest_entry of each solution field to 0, in turn. Not collective.
uint64_t digest_with_numbers(uint64_t of_fields, const State *state);
