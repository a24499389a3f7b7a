#include "timestep/formula_points.h"

#include "base/hash.h"

static Extent extent_of(const FormulaPoints *points, Box box) {
  Extent extent;
  for (int axis = 0; axis < AXES; axis++) {
    Interval *along = &extent.along[axis];
    if (points->grid) {
      const GridAxis *nodes = &points->grid->axis[axis];
      *along = (Interval){axis_position(nodes, box.lo[axis], axis == points->staggered),
                          axis_position(nodes, box.hi[axis] - 1, axis == points->staggered)};
      continue;
    }
    *along = interval_empty();
    for (int64_t n = box.lo[0]; n < box.hi[0]; n++)
      *along = interval_hull(*along, interval_of(points->list[n].at[axis]));
  }
  return extent;
}

void points_of_level(FormulaPoints *points, const Level *level, int staggered,
                     const bool uses[AXES]) {
  const Grid *grid = &level->shape.grid;
  *points = (FormulaPoints){staggered == NO_AXIS ? level->owned : level_unknowns(level, staggered),
                            grid, staggered};
  for (int axis = 0; axis < AXES; axis++)
    if (!uses[axis]) points->box = box_with_range(points->box, axis, 0, 1);
  if (box_cells(points->box) > 0) points->extent = extent_of(points, points->box);
  points->sample_count = uses[0] || uses[1] || uses[2] ? MAX_SAMPLE_POINTS : 0;
  for (int n = 0; n < points->sample_count; n++) {
    int64_t at[AXES];
    for (int axis = 0; axis < AXES; axis++)
      at[axis] =
          (int64_t)(hash_join((uint64_t)n, (uint64_t)axis) % (uint64_t)grid->axis[axis].cells);
    grid_position(grid, at, staggered, points->samples[n].at);
  }
}

static int compare_positions(const void *one, const void *other) {
  const Position *a = one, *b = other;
  for (int axis = 0; axis < AXES; axis++)
    if (a->at[axis] != b->at[axis]) return ORDER_OF(a->at[axis], b->at[axis]);
  return 0;
}

static int64_t key_of(const Position *position) {
  return (int64_t)(hash_bytes(0, position->at, sizeof position->at) >> 2) + 1;
}

// A hash sorts the points into classes. The point with the largest hash in each class is a sample.
static void choose_samples(FormulaPoints *points, const World *world) {
  const Position *first = points->list, *end = first + points->box.hi[0];
  int64_t keys[MAX_SAMPLE_POINTS] = {0}, bits[MAX_SAMPLE_POINTS * AXES];
  for (const Position *point = first; point < end; point++)
    keys[key_of(point) % MAX_SAMPLE_POINTS] =
        max_int(keys[key_of(point) % MAX_SAMPLE_POINTS], key_of(point));
  world_max(world, keys, COUNT_OF(keys));
  for (int n = 0; n < COUNT_OF(bits); n++) bits[n] = INT64_MIN;
  for (const Position *point = first; point < end; point++)
    if (key_of(point) == keys[key_of(point) % MAX_SAMPLE_POINTS])
      memcpy(&bits[key_of(point) % MAX_SAMPLE_POINTS * AXES], point->at, sizeof point->at);
  world_max(world, bits, COUNT_OF(bits));
  for (int64_t n = 0; n < MAX_SAMPLE_POINTS; n++)
    if (keys[n] > 0)
      memcpy(&points->samples[points->sample_count++], &bits[n * AXES], sizeof *first);
}

static Status copy_distinct(FormulaPoints *points, Positions *positions, const bool uses[AXES],
                            Arena *arena, Error *error) {
  TRY(LIST_CHECK(positions, error));
  Position *items = positions->items, *list;
  for (int64_t n = 0; n < positions->count; n++)
    for (int axis = 0; axis < AXES; axis++)
      items[n].at[axis] = uses[axis] ? items[n].at[axis] + 0 : 0;
  LIST_SORT(positions, compare_positions);
  int64_t count = 0;
  for (int64_t n = 0; n < positions->count; n++)
    if (count == 0 || compare_positions(&items[count - 1], &items[n])) items[count++] = items[n];
  TRY_ALLOC(arena, list, count, error);
  for (int64_t n = 0; n < count; n++) list[n] = items[n];
  *points = (FormulaPoints){{{0, 0, 0}, {count, 1, 1}}, .list = list};
  points->extent = extent_of(points, points->box);
  return STATUS_OK;
}

Status points_of_list(FormulaPoints *points, Positions *positions, const bool uses[AXES],
                      const World *world, Arena *arena, Error *error) {
  TRY(world_agree(world, copy_distinct(points, positions, uses, arena, error), error));
  choose_samples(points, world);
  return STATUS_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the box.
static void search_box(const FormulaPoints *points, const PointSearch *search, Box box,
                       const Extent *extent) {
  if (!search->may_matter(search->context, extent)) return;
  if (box_cells(box) == 1) {
    const Interval *at = extent->along;
    search->visit(search->context, (double[AXES]){at[0].lowest, at[1].lowest, at[2].lowest});
    return;
  }
  int longest = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (box_extent(box, axis) > box_extent(box, longest)) longest = axis;
  const int64_t ends[] = {box.lo[longest], (box.lo[longest] + box.hi[longest]) / 2,
                          box.hi[longest]};
  for (int side = 0; side < SIDES; side++) {
    const Box half = box_with_range(box, longest, ends[side], ends[side + 1]);
    const Extent of_half = extent_of(points, half);
    search_box(points, search, half, &of_half);
  }
}

void points_search(const FormulaPoints *points, PointSearch search) {
  if (box_cells(points->box) > 0) search_box(points, &search, points->box, &points->extent);
}
