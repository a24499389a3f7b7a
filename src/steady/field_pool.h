// The numbered single-precision fields that hold the windows of Anderson acceleration. The first
// ones are allocated at set-up. The spare ones, which only hard cases use, are allocated when they
// are first asked for. Nothing here is collective.
#pragma once

#include "grid/level.h"

typedef struct {
  const Level *level;
  Field *fields;
  int count; // with the spare ones; it depends on the whole grid, and so is the same on any ranks
} FieldPool;

// Allocates the first `reserved` fields.
Status field_pool_create(FieldPool *pool, const Level *level, int reserved, Arena *arena,
                         Error *error);

Field field_pool_get(FieldPool *pool, int number);
