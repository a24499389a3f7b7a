#include "formula/sign_map.h"

#include "formula/expression.h"
#include "parallel/tasks.h"

enum { LEAST_CELLS = 2, MOST_BLOCKS = 64 }; // along an axis: of a block, and of the map

// A block is grown by this fraction of its width, which covers the rounding of the bounds.
static const double MARGIN = 1e-3;

// A task maps so many layers of blocks.
enum { LAYER_BATCH = 2 };

typedef struct {
  const SignMap *map;
  const Formula *formula;
} Mapping;

static Box all_blocks(const SignMap *map) {
  return (Box){{0, 0, 0}, {map->blocks[0], map->blocks[1], map->blocks[2]}};
}

static int sign_in(const SignMap *map, const Expression *expression, Box blocks) {
  Bounds bounds;
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = map->planes[axis][blocks.lo[axis]], hi = map->planes[axis][blocks.hi[axis]];
    bounds.lo[axis] = lo - MARGIN * (hi - lo);
    bounds.hi[axis] = hi + MARGIN * (hi - lo);
  }
  const Interval values = expression_sure_bounds(expression, bounds);
  return (values.lowest > 0) - (values.highest < 0);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count.
static void find_signs(const SignMap *map, const Expression *expression, Box blocks) {
  const int sign = sign_in(map, expression, blocks);
  if (sign != 0 || box_cells(blocks) == 1) {
    FOR_EACH_CELL(at, blocks) map->signs[box_position(all_blocks(map), at)] = (int8_t)sign;
    return;
  }
  int longest = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (box_extent(blocks, axis) > box_extent(blocks, longest)) longest = axis;
  const int64_t middle = (blocks.lo[longest] + blocks.hi[longest]) / 2;
  find_signs(map, expression, box_with_range(blocks, longest, blocks.lo[longest], middle));
  find_signs(map, expression, box_with_range(blocks, longest, middle, blocks.hi[longest]));
}

// Without memory for the expression, the signs stay unknown, which only costs time.
static void map_layers(void *worker, void *context, Batch batch) {
  (void)worker;
  const Mapping *job = context;
  Arena scratch = {0};
  Expression expression;
  Error ignored;
  if (expression_create(&expression, job->formula, &scratch, &ignored) == STATUS_OK)
    find_signs(job->map, &expression,
               box_with_range(all_blocks(job->map), 2, batch.first, batch.end));
  arena_release(&scratch);
}

Status sign_map_create(SignMap *map, const Formula *formula, const Grid *grid, Box cells,
                       Arena *arena, Error *error) {
  *map = (SignMap){0};
  if (box_cells(cells) == 0) return STATUS_OK;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t extent = box_extent(cells, axis);
    const int64_t blocks = map->blocks[axis] = min_int(divide_up(extent, LEAST_CELLS), MOST_BLOCKS);
    TRY_ALLOC(arena, map->planes[axis], blocks + 1, error);
    for (int64_t n = 0; n <= blocks; n++)
      map->planes[axis][n] = grid->axis[axis].nodes[cells.lo[axis] + extent * n / blocks];
  }
  TRY_ALLOC(arena, map->signs, box_cells(all_blocks(map)), error);
  tasks_run((Tasks){map_layers, &(Mapping){map, formula}, map->blocks[2], LAYER_BATCH});
  return STATUS_OK;
}

int sign_map_within(const SignMap *map, const Bounds *bounds) {
  if (!map->signs) return 0;
  Box blocks;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis along = {.cells = map->blocks[axis], .nodes = map->planes[axis]};
    if (!(bounds->lo[axis] >= along.nodes[0] && bounds->hi[axis] <= along.nodes[along.cells]))
      return 0;
    blocks.lo[axis] = axis_cell_at(&along, bounds->lo[axis]);
    blocks.hi[axis] = blocks.lo[axis] + 1;
    while (along.nodes[blocks.hi[axis]] < bounds->hi[axis]) blocks.hi[axis]++;
  }
  const int8_t sign = map->signs[box_position(all_blocks(map), blocks.lo)];
  FOR_EACH_CELL(at, blocks)
    if (map->signs[box_position(all_blocks(map), at)] != sign) return 0;
  return sign;
}
