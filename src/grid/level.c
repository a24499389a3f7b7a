#include "grid/level.h"

#include "grid/tiling.h"
#include "kernels/fields/table.h"

// A flat axis keeps its halo if it is split, since the ranks without its one cell still read it.
// The high boundary face is stored one index past the last cell, which takes an extra layer in two
// cases: the halo ends at the last cell, or the face is open and so needs a halo beyond it.
static Layout choose_layout(const LevelShape *shape, Box owned) {
  int halo[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &shape->grid.axis[axis];
    const bool whole = shape->replicated || shape->partition.parts[axis] == 1;
    halo[axis] = whole && axis_is_flat(along) ? 0 : shape->halo_depth;
    owned.hi[axis] += (!along->periodic && owned.hi[axis] + halo[axis] == along->cells) ||
                      (shape->ends[axis].is_open[SIDE_HIGH] && owned.hi[axis] == along->cells);
  }
  return layout_around(owned, halo);
}

// Adds the level's partition and layout to a plan that has only `depth` and `deep_halo`.
static RoutePlan complete_plan(const Level *level, RoutePlan layers) {
  const LevelShape *shape = &level->shape;
  layers.partition = &shape->partition;
  layers.rank = level->world->rank % partition_ranks(&shape->partition);
  layers.layout = level->layout;
  for (int axis = 0; axis < AXES; axis++) layers.periodic[axis] = shape->grid.axis[axis].periodic;
  return layers;
}

Status level_plan_exchange(const Level *level, Exchange **exchange, RoutePlan layers,
                           int cell_bytes, Arena *arena, Error *error) {
  RoutePlan plan = complete_plan(level, layers);
  Partition serial;
  if (level->shape.replicated) {
    TRY(partition_evenly(&serial, level->owned.hi, (int[]){1, 1, 1}, arena, error));
    plan.partition = &serial;
    plan.rank = 0;
  }
  return exchange_create(exchange, &plan, cell_bytes, level->world, level->device, arena, error);
}

static RoutePlan all_around(int depth) {
  return (RoutePlan){.depth = {{depth, depth}, {depth, depth}, {depth, depth}}};
}

static Status plan_exchanges(Level *level, Arena *arena, Error *error) {
  const int cell_bytes = MAX_LISTED_FIELDS * sizeof(float);
  const RoutePlan whole = complete_plan(level, all_around(WHOLE_GRID));
  if (level->shape.replicated)
    TRY(exchange_create(&level->gather, &whole, cell_bytes, level->world, level->device, arena,
                        error));
  for (int depth = 1; depth <= level->shape.halo_depth; depth++)
    TRY(level_plan_exchange(level, &level->halo[depth - 1], all_around(depth), cell_bytes, arena,
                            error));
  return STATUS_OK;
}

Status level_create(Level *level, const LevelShape *shape, World *world, Device *device,
                    Arena *arena, Error *error) {
  *level = (Level){.shape = *shape, .world = world, .device = device};
  level->owned = shape->replicated ? grid_box(&shape->grid) : level_restriction_box(level);
  level->layout = choose_layout(shape, level->owned);
  for (int axis = 0; axis < AXES; axis++)
    TRY(metrics_create(level->metrics, axis, &shape->grid.axis[axis], &shape->ends[axis],
                       &level->layout, device, error));
  if (shape->swept && !shape->replicated)
    TRY(tiling_create(&level->tiles, shape->swept, &shape->grid, level->layout.stored, device,
                      arena, error));
  return plan_exchanges(level, arena, error);
}

Box level_restriction_box(const Level *level) {
  return partition_box(&level->shape.partition, level->world->rank);
}

Box level_points(const Level *level, int staggered) {
  return level_points_of(level, level->owned, staggered);
}

Box level_points_of(const Level *level, Box box, int staggered) {
  const Box whole = grid_points(&level->shape.grid, staggered);
  for (int axis = 0; axis < AXES && box_cells(box) > 0; axis++) {
    if (box.lo[axis] == 0) box.lo[axis] = whole.lo[axis];
    if (box.hi[axis] == level->shape.grid.axis[axis].cells) box.hi[axis] = whole.hi[axis];
  }
  return box;
}

Box level_unknowns(const Level *level, int staggered) {
  return level_unknowns_of(level, level->owned, staggered);
}

Box level_unknowns_of(const Level *level, Box box, int staggered) {
  const Box points = level_points_of(level, box, staggered);
  for (int axis = 0; axis < AXES; axis++)
    if (level->shape.ends[axis].is_open[SIDE_HIGH]) box.hi[axis] = points.hi[axis];
  return box;
}

Box level_all_faces(const Level *level) {
  Box box = level_points(level, WITH_BOUNDARY);
  memcpy(box.lo, level->owned.lo, sizeof box.lo);
  return box;
}

bool level_is_unsplit(const Level *level, int axis) {
  return level->shape.replicated || level->shape.partition.parts[axis] == 1;
}

bool level_is_open(const Level *level) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (level->shape.ends[face / SIDES].is_open[face % SIDES]) return true;
  return level->shape.has_outlet_cells;
}

Box level_boundary_faces(const Level *level, int axis, int side) {
  const GridAxis *along = &level->shape.grid.axis[axis];
  const Box faces = level_points(level, axis);
  const int64_t node = side == SIDE_LOW ? 0 : along->cells;
  const bool is_here = !along->periodic && node >= faces.lo[axis] && node < faces.hi[axis];
  return box_with_range(faces, axis, node, node + is_here);
}

// Stencils read the skipped cells beside the swept ones, which no kernel may ever write.
Field level_field(const Level *level, Precision precision) {
  const Field field = device_field(level->device, level->layout.count, precision);
  if (level->tiles)
    launch_fill(level->device,
                with_all_cells(with_box(level_sweep(level, precision), level->layout.stored)),
                &(Fill){.to = field, .value = 0});
  return field;
}

void level_fields(const Level *level, Precision precision, Field *fields, int count) {
  for (int n = 0; n < count; n++) fields[n] = level_field(level, precision);
}

void level_cleared_fields(const Level *level, Precision precision, Field *fields, int count) {
  level_fields(level, precision, fields, count);
  if (!level->tiles) level_fill(level, fields, count, 0);
}

Sweep level_sweep(const Level *level, Precision precision) {
  return (Sweep){.layout = level->layout,
                 .metrics = level->metrics[precision],
                 .box = level->owned,
                 .colour = COLOUR_BOTH,
                 .precision = precision,
                 .tiles = level->device->skips_solid ? level->tiles : NULL};
}

void level_fill_box(const Level *level, Box box, const Field *fields, int count, double value) {
  for (int n = 0; n < count; n++)
    launch_fill(level->device, with_box(level_sweep(level, fields[n].precision), box),
                &(Fill){.to = fields[n], .value = value});
}

void level_fill(const Level *level, const Field *fields, int count, double value) {
  level_fill_box(level, level->layout.stored, fields, count, value);
}

void level_copy(const Level *level, const Field *from, const Field *to, int count) {
  for (int n = 0; n < count; n++)
    launch_copy(level->device, with_box(level_sweep(level, to[n].precision), level->layout.stored),
                &(Copy){.from = from[n], .to = to[n]});
}

Box level_ghost_box(const Level *level, int axis, int side) {
  const GridAxis *along = &level->shape.grid.axis[axis];
  const Box stored = level->layout.stored;
  if (along->periodic) return box_with_range(stored, axis, 0, 0);
  return side == SIDE_LOW ? box_with_range(stored, axis, stored.lo[axis], 0)
                          : box_with_range(stored, axis, along->cells, stored.hi[axis]);
}

void level_clear_open_ghosts(const Level *level, Field field) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (level->shape.ends[face / SIDES].is_open[face % SIDES])
      level_fill_box(level, level_ghost_box(level, face / SIDES, face % SIDES), &field, 1, 0);
}

void level_exchange(const Level *level, const Field *fields, int count, int depth) {
  exchange_run(level->halo[depth - 1], fields, fields, count);
}

// An edge normal to x is a few cache lines thick, since shorter rows would take as long.
OverlapBoxes level_split_for_overlap(const Level *level, Box box, int depth) {
  const int64_t thickness[AXES] = {max_int(depth, 32), depth, depth};
  OverlapBoxes parts = {.core = box};
  for (int axis = AXES - 1; axis >= 0; axis--) {
    const GridAxis *along = &level->shape.grid.axis[axis];
    if (level_is_unsplit(level, axis)) continue;
    int64_t lo = box.lo[axis], hi = box.hi[axis];
    if (along->periodic || lo > 0) lo = min_int(lo + thickness[axis], hi);
    if (along->periodic || hi < along->cells) hi = max_int(hi - thickness[axis], lo);
    parts.edges[axis * SIDES + SIDE_LOW] = box_with_range(parts.core, axis, box.lo[axis], lo);
    parts.edges[axis * SIDES + SIDE_HIGH] = box_with_range(parts.core, axis, hi, box.hi[axis]);
    parts.core = box_with_range(parts.core, axis, lo, hi);
  }
  return parts;
}

void level_gather(const Level *level, const Field *fields, int count) {
  if (level->gather) exchange_run(level->gather, fields, fields, count);
}

Reduction level_combine(const Level *level, Reduction partial) {
  if (level->shape.replicated) return partial;
  const Phase outer = device_enter(level->device, PHASE_COMBINING);
  const int maxima = partial.maximum_count, words = partial.sum_count * SUM_WORDS;
  int64_t values[REDUCTION_MAXIMA + REDUCTION_SUMS * SUM_WORDS];
  _Static_assert(COUNT_OF(values) <= MOST_MIXED_VALUES, "a Reduction fits one MPI call");
  reduction_carry(&partial);
  memcpy(values, partial.maxima, (size_t)maxima * sizeof *values);
  memcpy(values + maxima, partial.sums, (size_t)words * sizeof *values);
  world_max_and_sum(level->world, values, maxima, maxima + words);
  memcpy(partial.maxima, values, (size_t)maxima * sizeof *values);
  memcpy(partial.sums, values + maxima, (size_t)words * sizeof *values);
  device_leave(level->device, outer);
  return partial;
}

double level_largest(const Level *level, Field field) {
  return level_largest_of(level, field, NO_AXIS);
}

double level_largest_of(const Level *level, Field field, int staggered) {
  const Sweep sweep = with_box(level_sweep(level, field.precision), level_points(level, staggered));
  const Reduction result = level_combine(
      level, reduce_field_largest(level->device, sweep, &(FieldTotal){.field = field}));
  return reduction_maximum(&result, 0);
}
