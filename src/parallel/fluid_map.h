// Where in the whole grid the fluid is: one bit for each block of cells, the same on every rank.
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "parallel/world.h"

enum { BLOCK_EDGE = 4 }; // in cells

typedef struct {
  Box whole; // the grid's cells
  bool periodic[AXES];
  int64_t *bits;
} FluidMap;

// Allocates the bits, all clear. The caller has set the other members.
Status fluid_map_allocate(FluidMap *map, Arena *arena, Error *error);

// A box may reach beyond the grid, and then wraps around the periodic axes. These two mark its
// blocks, and say whether any of them is marked.
void fluid_map_mark(FluidMap *map, Box cells);
bool fluid_map_meets(const FluidMap *map, Box cells);

// Gives each rank the marks of all. Collective.
void fluid_map_share(FluidMap *map, const World *world);

// How many of these cells, which lie in the grid, are in marked blocks.
int64_t fluid_map_count(const FluidMap *map, Box cells);
