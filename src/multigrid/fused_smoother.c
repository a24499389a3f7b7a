#include "multigrid/fused_smoother.h"

#include "kernels/fields/table.h"
#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/table.h"

// On a replicated level with fewer cells, the tiles' overlap would be nearly all of the work.
enum { MIN_CELLS = 1500 };

// In one pass, a face coefficient changes the results of cells up to REACH from its own. Plain
// sweeps may cover one in CELLS_FOR_EACH_MENDED of a level's cells.
enum { REACH = HALF_SWEEPS - 1, CELLS_FOR_EACH_MENDED = 4 };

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

static bool has_irregular_cells(const FusedSmoother *smoother) {
  return box_cells(smoother->irregular) > 0;
}

// The cells of `within` that are at most `margin` from the irregular ones. A range that wraps
// around a periodic axis takes the whole axis.
static Box around_irregular(const FusedSmoother *smoother, int margin, Box within) {
  const Box grown = box_grown(smoother->irregular, (int64_t[]){margin, margin, margin});
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &smoother->level->shape.grid.axis[axis];
    if (along->periodic && (grown.lo[axis] < 0 || grown.hi[axis] > along->cells)) continue;
    within.lo[axis] = max_int(within.lo[axis], grown.lo[axis]);
    within.hi[axis] = max_int(min_int(within.hi[axis], grown.hi[axis]), within.lo[axis]);
  }
  return within;
}

bool fused_smoother_is_of_use(const FusedSmoother *smoother) {
  if (!smoother->level || !has_irregular_cells(smoother)) return smoother->level;
  const Box whole = grid_box(&smoother->level->shape.grid);
  return CELLS_FOR_EACH_MENDED * box_cells(around_irregular(smoother, 2 * REACH, whole)) <=
         box_cells(whole);
}

static Sweep sweep_around_irregular(const FusedSmoother *smoother, int margin, int variant) {
  const Sweep sweep = with_variant(level_sweep(smoother->level, PRECISION_SINGLE), variant);
  return with_box(sweep, around_irregular(smoother, margin, sweep.box));
}

static PressureEquation equation_of(const FusedSmoother *smoother, Field defect, Field correction) {
  PressureEquation equation = smoother->equation;
  equation.defect = defect, equation.correction = correction;
  return equation;
}

static void fill_halo(const FusedSmoother *smoother, Field correction) {
  level_clear_open_ghosts(smoother->level, correction);
  level_exchange(smoother->level, &correction, 1, 1);
}

// Relaxes `from` in place around the irregular cells, and copies the result over the fused pass's.
// The stale values beyond the swept box spoil only the outer half of its margin.
static void mend(const FusedSmoother *smoother, Factors factors, bool from_zero, Field defect,
                 Field from, Field to) {
  if (!has_irregular_cells(smoother)) return;
  const Level *level = smoother->level;
  const Sweep sweep = sweep_around_irregular(smoother, 2 * REACH, WITH_FACE_COEFFS);
  if (!from_zero) level_clear_open_ghosts(level, from);
  for (int half = 0; half < HALF_SWEEPS; half++) {
    const bool is_of_zero = from_zero && half == 0;
    if (!is_of_zero) level_exchange(level, &from, 1, 1);
    launch_pressure_relax(level->device,
                          is_of_zero ? with_variant(sweep, WITH_FACE_COEFFS | ZERO_GUESS)
                                     : with_colour(sweep, (Colour)(half % 2)),
                          &(PressureRelax){.equation = equation_of(smoother, defect, from),
                                           .over_relaxation = factors.of[half]});
  }
  launch_copy(level->device, sweep_around_irregular(smoother, REACH, PLAIN),
              &(Copy){.from = from, .to = to});
}

// The residual of the cells of `sweep`.
static void find_residual(const FusedSmoother *smoother, Sweep sweep, Field defect,
                          Field correction, Field residual) {
  fill_halo(smoother, correction);
  launch_pressure_residual(
      smoother->level->device, sweep,
      &(PressureResidual){.equation = equation_of(smoother, defect, correction),
                          .residual = residual});
}

static Sweep whole_sweep(const FusedSmoother *smoother) {
  return with_variant(level_sweep(smoother->level, PRECISION_SINGLE),
                      has_irregular_cells(smoother) ? WITH_FACE_COEFFS : PLAIN);
}

void fused_smoother_start(const FusedSmoother *smoother, Factors factors, Field defect, Field to,
                          Field residual) {
  smooth(smoother, SMOOTH_FROM_ZERO, factors, defect, (Field){0}, to, residual);
  if (!has_irregular_cells(smoother)) return;
  mend(smoother, factors, true, defect, residual, to);
  find_residual(smoother, sweep_around_irregular(smoother, 2 * REACH, WITH_FACE_COEFFS), defect, to,
                residual);
}

void fused_smoother_start_from(const FusedSmoother *smoother, Factors factors, Field defect,
                               Field from, Field to) {
  exchange_run(smoother->deep_halos, &defect, &smoother->args.defect_deep_halo, 1);
  fused_smoother_continue(smoother, factors, defect, from, to);
  find_residual(smoother, whole_sweep(smoother), defect, to, from);
}

void fused_smoother_continue(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to) {
  smooth(smoother, SMOOTH_AGAIN, factors, defect, from, to, (Field){0});
  mend(smoother, factors, false, defect, from, to);
}

double fused_smoother_finish(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to) {
  const Level *level = smoother->level;
  Reduction largest;
  if (has_irregular_cells(smoother)) {
    fused_smoother_continue(smoother, factors, defect, from, to);
    level_exchange(level, &to, 1, 1);
    const PressureEquation equation = equation_of(smoother, defect, to);
    largest = reduce_pressure_max_residual(level->device, whole_sweep(smoother), &equation);
  } else {
    largest = smooth(smoother, SMOOTH_AND_MEASURE, factors, defect, from, to, (Field){0});
  }
  largest = level_combine(level, largest);
  return reduction_maximum(&largest, 0);
}
