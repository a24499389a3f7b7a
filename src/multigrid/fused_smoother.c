#include "multigrid/fused_smoother.h"

#include "kernels/multigrid/fused.h"

// On a replicated level with fewer cells, the tiles' overlap would be nearly all of the work.
enum { MIN_CELLS = 1500 };

// On a periodic axis with an odd cell count, the colours in a tile's overlap would be wrong. On a
// very long axis, the tiles would be too many for one GPU launch.
static bool can_be_tiled(const Grid *grid) {
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if ((axis->periodic && axis->cells % 2 && !axis_is_flat(axis)) || axis->cells > 1000000)
      return false;
  return true;
}

static AxisCell describe_cell(const FusedSmoother *smoother, int axis, int64_t cell) {
  const Level *level = smoother->level;
  const GridAxis *along = &level->shape.grid.axis[axis];
  const int64_t at = level->owned.lo[axis] + cell, wrapped = wrap_int(at, along->cells);
  if (at != wrapped && (!along->periodic || axis_is_flat(along))) return (AxisCell){0};
  double entry[METRIC_ROWS];
  metrics_describe(along, &level->shape.ends[axis], wrapped, entry);
  return (AxisCell){.a_nb = {(float)entry[COUPLE_BELOW], (float)entry[COUPLE_ABOVE]},
                    .fraction = 1,
                    .home = (int32_t)(smoother->args.deep_halo.depth[axis] ? cell : wrapped)};
}

static Status describe_axis(FusedSmoother *smoother, int axis, Error *error) {
  const int64_t count = smoother->args.deep_halo.owned[axis] + 2 * (int64_t)DEEP_HALO_DEPTH;
  Arena scratch = {0};
  AxisCell *cells;
  TRY_ALLOC(&scratch, cells, count, error);
  for (int64_t n = 0; n < count; n++) cells[n] = describe_cell(smoother, axis, n - DEEP_HALO_DEPTH);
  smoother->args.along[axis] =
      device_clone(smoother->level->device, cells, count * (int64_t)sizeof *cells);
  arena_release(&scratch);
  return STATUS_OK;
}

Status fused_smoother_create(FusedSmoother *smoother, const Level *level, Arena *arena,
                             Error *error) {
  *smoother = (FusedSmoother){0};
  if ((level->shape.replicated && box_cells(level->owned) < MIN_CELLS) ||
      !can_be_tiled(&level->shape.grid))
    return STATUS_OK;
  smoother->level = level;
  Smoothing *args = &smoother->args;
  RoutePlan layers = {.deep_halo = &args->deep_halo};
  for (int axis = 0; axis < AXES; axis++) {
    const int depth = level_is_unsplit(level, axis) ? 0 : DEEP_HALO_DEPTH;
    layers.depth[axis][SIDE_LOW] = layers.depth[axis][SIDE_HIGH] = args->deep_halo.depth[axis] =
        depth;
    args->deep_halo.owned[axis] = (int32_t)box_extent(level->owned, axis);
    TRY(describe_axis(smoother, axis, error));
  }
  const int64_t count = deep_halo_count(&args->deep_halo, &level->layout);
  args->defect_deep_halo = device_field(level->device, count, PRECISION_SINGLE);
  args->from_deep_halo = device_field(level->device, count, PRECISION_SINGLE);
  return level_plan_exchange(level, &smoother->deep_halos, layers, sizeof(float), arena, error);
}

static Reduction smooth(const FusedSmoother *smoother, int variant, Factors factors, Field defect,
                        Field from, Field to, Field residual) {
  Smoothing args = smoother->args;
  args.factors = factors;
  args.defect = defect, args.from = from, args.to = to, args.residual = residual;
  if (variant == SMOOTH_FROM_ZERO)
    exchange_run(smoother->deep_halos, &defect, &args.defect_deep_halo, 1);
  else
    exchange_run(smoother->deep_halos, &from, &args.from_deep_halo, 1);
  return run_pressure_smooth(smoother->level->device,
                             with_variant(level_sweep(smoother->level, PRECISION_SINGLE), variant),
                             &args);
}

void fused_smoother_start(const FusedSmoother *smoother, Factors factors, Field defect, Field to,
                          Field residual) {
  smooth(smoother, SMOOTH_FROM_ZERO, factors, defect, (Field){0}, to, residual);
}

void fused_smoother_start_from(const FusedSmoother *smoother, Factors factors, Field defect,
                               Field from, Field to) {
  exchange_run(smoother->deep_halos, &defect, &smoother->args.defect_deep_halo, 1);
  fused_smoother_continue(smoother, factors, defect, from, to);
}

void fused_smoother_continue(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to) {
  smooth(smoother, SMOOTH_AGAIN, factors, defect, from, to, (Field){0});
}

double fused_smoother_finish(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to) {
  const Reduction reduced = level_combine(
      smoother->level, smooth(smoother, SMOOTH_AND_MEASURE, factors, defect, from, to, (Field){0}));
  return reduction_maximum(&reduced, 0);
}
