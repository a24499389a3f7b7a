// Single-precision scratch fields on the finest level, by number. The first ones are taken at
// set-up. The spare ones, which only hard cases use, are taken when they are first asked for.
#pragma once

#include "grid/level.h"

typedef struct {
  const Level *level;
  Field *fields;
  int count; // including the spare ones, which depend on the whole grid alone
} FieldPool;

// Nothing here is collective.
Status field_pool_create(FieldPool *pool, const Level *level, int reserved, Arena *arena,
                         Error *error);

Field field_pool_get(const FieldPool *pool, int number);
