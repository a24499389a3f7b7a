#include "steady/field_pool.h"

#include <math.h>

// Limits on the spare fields. The bytes are those of all ranks together.
enum { SPARE_BYTES = 128 << 20, MAX_SPARE_FIELDS = 512 };

static int count_spare_fields(const Grid *grid) {
  double bytes = sizeof(float);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    bytes *= axis_is_flat(axis) ? 1 : (double)(axis->cells + 2 * (int64_t)MAX_HALO_DEPTH);
  return (int)fmin(SPARE_BYTES / bytes, MAX_SPARE_FIELDS);
}

Status field_pool_create(FieldPool *pool, const Level *level, int reserved, Arena *arena,
                         Error *error) {
  *pool = (FieldPool){.level = level, .count = reserved + count_spare_fields(&level->shape.grid)};
  TRY_ALLOC(arena, pool->fields, pool->count, error);
  level_cleared_fields(level, PRECISION_SINGLE, pool->fields, reserved);
  return STATUS_OK;
}

Field field_pool_get(FieldPool *pool, int number) {
  Field *field = &pool->fields[number];
  if (field->count == 0) level_cleared_fields(pool->level, PRECISION_SINGLE, field, 1);
  return *field;
}
