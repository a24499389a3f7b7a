#include "parallel/fluid_map.h"

enum { WORD_BITS = 64, MOST_PIECES = 1 << AXES };

static Box blocks_of(Box cells) {
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_empty = cells.hi[axis] <= cells.lo[axis];
    cells.lo[axis] /= BLOCK_EDGE;
    cells.hi[axis] = is_empty ? cells.lo[axis] : divide_up(cells.hi[axis], BLOCK_EDGE);
  }
  return cells;
}

static int64_t word_count(const FluidMap *map) {
  return divide_up(box_cells(blocks_of(map->whole)), WORD_BITS);
}

static bool has_bit(const FluidMap *map, int64_t bit) {
  return (uint64_t)map->bits[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

// Cuts a box into pieces within the grid, and returns their number.
static int wrap_into_grid(const FluidMap *map, Box cells, Box pieces[MOST_PIECES]) {
  int count = 1;
  pieces[0] = cells;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t size = map->whole.hi[axis];
    const int64_t lo =
        map->periodic[axis] ? wrap_int(cells.lo[axis], size) : max_int(cells.lo[axis], 0);
    const int64_t hi = map->periodic[axis] ? lo + min_int(box_extent(cells, axis), size)
                                           : min_int(cells.hi[axis], size);
    for (int n = 0; n < count; n++) {
      pieces[n] = box_with_range(pieces[n], axis, lo, min_int(hi, size));
      if (hi > size) pieces[count + n] = box_with_range(pieces[n], axis, 0, hi - size);
    }
    if (hi > size) count *= 2;
  }
  return count;
}

Status fluid_map_allocate(FluidMap *map, Arena *arena, Error *error) {
  TRY_ALLOC(arena, map->bits, word_count(map), error);
  return STATUS_OK;
}

void fluid_map_mark(FluidMap *map, Box cells) {
  const Box all = blocks_of(map->whole);
  Box pieces[MOST_PIECES];
  for (int n = wrap_into_grid(map, cells, pieces) - 1; n >= 0; n--) {
    const Box blocks = blocks_of(pieces[n]);
    FOR_EACH_CELL(at, blocks) {
      const int64_t bit = box_position(all, at);
      map->bits[bit / WORD_BITS] |= (int64_t)((uint64_t)1 << bit % WORD_BITS);
    }
  }
}

bool fluid_map_meets(const FluidMap *map, Box cells) {
  const Box all = blocks_of(map->whole);
  Box pieces[MOST_PIECES];
  for (int n = wrap_into_grid(map, cells, pieces) - 1; n >= 0; n--) {
    const Box blocks = blocks_of(pieces[n]);
    FOR_EACH_CELL(at, blocks) {
      if (has_bit(map, box_position(all, at))) return true;
    }
  }
  return false;
}

void fluid_map_share(FluidMap *map, const World *world) {
  world_or(world, map->bits, word_count(map));
}

int64_t fluid_map_count(const FluidMap *map, Box cells) {
  const Box all = blocks_of(map->whole), blocks = blocks_of(cells);
  int64_t count = 0;
  FOR_EACH_CELL(at, blocks) {
    if (!has_bit(map, box_position(all, at))) continue;
    int64_t shared = 1;
    for (int axis = 0; axis < AXES; axis++)
      shared *= min_int((at[axis] + 1) * BLOCK_EDGE, cells.hi[axis]) -
                max_int(at[axis] * BLOCK_EDGE, cells.lo[axis]);
    count += shared;
  }
  return count;
}
