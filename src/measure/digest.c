#include "measure/digest.h"

#include "kernels/fields/table.h"

static uint64_t digest_field(const Level *level, Field field, int staggered) {
  const Sweep sweep = with_box(level_sweep(level, field.precision), level_points(level, staggered));
  const FieldHash args = {.field = field, .whole = grid_points(&level->shape.grid, staggered)};
  const Reduction sums = level_combine(level, reduce_field_hash(level->device, sweep, &args));
  uint64_t digest = 0;
  for (int piece = 0; piece < HASH_PIECES; piece++)
    digest = hash_join(digest, (uint64_t)reduction_sum(&sums, piece));
  return digest;
}

uint64_t digest_entry(const Level *level, const StateField *entry) {
  const uint64_t digest = digest_field(level, entry->field, entry->staggered);
  return entry->offset == 0 ? digest : hash_join(digest, (uint64_t)bits_of(entry->offset));
}

uint64_t digest_solution(const Level *level, const State *state) {
  uint64_t digest = 0;
  for (const StateField *entry = state->fields.items;
       entry < state->fields.items + state->fields.count; entry++)
    if (entry->role == STATE_SOLUTION) digest = hash_join(digest, digest_entry(level, entry));
  return digest_with_numbers(digest, state);
}

uint64_t digest_with_numbers(uint64_t of_fields, const State *state) {
  uint64_t digest = of_fields;
  for (int n = 0; n < state->numbers.count; n++) {
    const StateNumbers *entry = &state->numbers.items[n];
    for (int item = 0; entry->role == STATE_SOLUTION && item < entry->count; item++) {
      const double value = entry->reals ? entry->reals[item] : (double)entry->integers[item];
      digest = hash_join(digest, (uint64_t)(isnan(value) ? -1 : bits_of(value)));
    }
  }
  return digest;
}
