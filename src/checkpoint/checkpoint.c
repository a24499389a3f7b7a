#include "checkpoint/checkpoint.h"

#include "base/hash.h"

uint64_t checkpoint_header_checksum(const CheckpointHeader *header) {
  uint64_t hash = hash_join(hash_join(0, (uint64_t)header->step), (uint64_t)bits_of(header->time));
  hash = hash_bytes(hash, header->problem, (int64_t)strlen(header->problem));
  for (const GridAxis *axis = header->grid.axis; axis < header->grid.axis + AXES; axis++)
    hash = hash_bytes(hash_join(hash, axis->periodic), axis->nodes,
                      (axis->cells + 1) * (int64_t)sizeof(double));
  return hash_bytes(hash, &header->traffic, sizeof header->traffic);
}

bool checkpoint_stores_role(const Flow *flow, StateRole role) {
  return role != STATE_AVERAGE || flow->solution.time > flow->config->statistics.start;
}
