#include "multigrid/pressure.h"

#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/table.h"

// Red-black Gauss-Seidel smooths better with a little over-relaxation (Yavneh 1996).
static const double OVER_RELAXATION = 1.15;

// A black half-sweep leaves the whole residual in the red cells. Coarsening of all axes averages
// that pattern away, but semi-coarsening passes it on, and the correction is then wrong by a wave
// that the smoother hardly damps. So a pass that a restriction follows ends under-relaxed, which
// shares the residual between the colours. The earlier half-sweeps are over-relaxed, as anisotropy
// asks (Yavneh 1996). The values minimise the residual after two to four cycles, over channels,
// ducts, cavities and bodies on stretched grids, and are rounded; the minimum is broad.
static const CycleFactors SEMI_COARSENED = {.before = {{1.2F, 1.3F, 1.0F, 0.7F}},
                                            .after = {{1.4F, 1.4F, 1.55F, 1.15F}},
                                            .finest_after = {{1.5F, 1.2F, 1.05F, 0.7F}}};

// Among solids, a smaller level is quicker with plain sweeps alone, which take fewer launches.
enum { LEAST_CELLS_TO_MEND = 200000 };

// Times in multiply-adds of a direct solve, as measured on a CPU: the direct solve's passes over
// memory, and the cycles of a stage, for each cell of their levels. A GPU would prefer direct
// solves on somewhat larger grids, but must make the same choice.
static const double DIRECT_OVERHEAD = 170, CYCLE_WORK = 360;

static Factors same_factors(void) {
  Factors factors;
  for (int half = 0; half < HALF_SWEEPS; half++) factors.of[half] = (float)OVER_RELAXATION;
  return factors;
}

static SmallLevel describe_small_level(const PressureSolver *solver, int n) {
  const Hierarchy *hierarchy = solver->hierarchy;
  const LinearFields *fields = &solver->fields[n];
  const bool is_bottom = n + 1 == hierarchy->count;
  SmallLevel level = {.sweep = pressure_sweep(solver, n),
                      .equation = pressure_equation(solver, n),
                      .residual = fields->residual};
  for (int axis = 0; axis < AXES; axis++)
    level.periodic[axis] = hierarchy->levels[n]->shape.grid.axis[axis].periodic;
  if (!is_bottom)
    transfer_plan_small(hierarchy->transfers[n], fields[1].rhs, fields[1].solution,
                        ib_hierarchy_weight(solver->ib_levels, n, NO_AXIS), &level);
  return level;
}

static void describe_small_levels(PressureSolver *solver, Precision precision) {
  const Hierarchy *hierarchy = solver->hierarchy;
  Device *device = hierarchy->levels[0]->device;
  solver->first_small = hierarchy->count;
  if (device->kind != DEVICE_GPU || precision != PRECISION_SINGLE ||
      hierarchy->levels[0]->shape.has_outlet_cells ||
      (solver->ib_levels && solver->ib_levels->sheets))
    return;
  while (hierarchy->levels[solver->first_small - 1]->shape.replicated &&
         hierarchy->count - solver->first_small < MOST_SMALL_LEVELS)
    solver->first_small--;
  SmallLevel levels[MOST_SMALL_LEVELS];
  const int count = hierarchy->count - solver->first_small;
  for (int n = 0; n < count; n++) levels[n] = describe_small_level(solver, solver->first_small + n);
  solver->small_levels = device_clone(device, levels, count * (int64_t)sizeof *levels);
}

void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy,
                            const IBHierarchy *ib_levels, Precision precision, bool has_d_coeff,
                            const LinearFields *finest) {
  *solver = (PressureSolver){.hierarchy = hierarchy,
                             .ib_levels = ib_levels,
                             .has_d_coeff = has_d_coeff,
                             .bottom_sweeps = BOTTOM_SWEEPS,
                             .factors = {same_factors(), same_factors(), same_factors()}};
  for (int n = 0; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    solver->fields[n] = n == 0 && finest ? *finest : linear_fields(level, precision);
    if (has_d_coeff)
      level_cleared_fields(level, PRECISION_SINGLE, solver->d_coeff[n], AXES);
    else if (ib_levels)
      memcpy(solver->d_coeff[n], ib_levels->conductance[n], sizeof solver->d_coeff[n]);
  }
  describe_small_levels(solver, precision);
}

void pressure_solver_fit_factors(PressureSolver *solver) {
  if (hierarchy_is_semi_coarsened(solver->hierarchy)) solver->factors = SEMI_COARSENED;
}

Status pressure_solver_add_direct(PressureSolver *solver, Arena *arena, Error *error) {
  const Hierarchy *hierarchy = solver->hierarchy;
  if (solver->has_d_coeff || solver->ib_levels) return STATUS_OK;
  double cells_left = 0;
  for (int n = 0; n < hierarchy->count; n++) cells_left += (double)hierarchy_cells(hierarchy, n);
  for (int n = 0; n < hierarchy->count; n++) {
    const double cells = (double)hierarchy_cells(hierarchy, n);
    if ((direct_solver_work(hierarchy->levels[n]) + DIRECT_OVERHEAD) * cells <=
        CYCLE_WORK * cells_left) {
      solver->direct_level = n;
      return direct_solver_create(&solver->direct, hierarchy->levels[n], arena, error);
    }
    cells_left -= cells;
  }
  return STATUS_OK;
}

Status pressure_solver_add_fused_smoothers(PressureSolver *solver, Arena *arena, Error *error) {
  const Hierarchy *hierarchy = solver->hierarchy;
  const IBHierarchy *ib_levels = solver->ib_levels;
  if (solver->has_d_coeff || solver->jumps ||
      (ib_levels && (ib_levels->sheets || hierarchy->levels[0]->shape.has_outlet_cells)))
    return STATUS_OK;
  FusedSmoother *smoothers;
  TRY_ALLOC(arena, smoothers, hierarchy->count, error);
  for (int n = 0; n < (solver->direct ? solver->direct_level : hierarchy->count - 1); n++)
    if (!ib_levels || hierarchy_cells(hierarchy, n) >= LEAST_CELLS_TO_MEND)
      TRY(fused_smoother_create(&smoothers[n], hierarchy->levels[n], arena, error));
  solver->smoothers = smoothers;
  for (; solver->first_small < hierarchy->count && smoothers[solver->first_small].level;
       solver->first_small++)
    solver->small_levels++;
  return STATUS_OK;
}

Status pressure_solver_add_jumps(PressureSolver *solver, Arena *arena, Error *error) {
  const Hierarchy *hierarchy = solver->hierarchy;
  TRY_ALLOC(arena, solver->jumps, hierarchy->count, error);
  for (int n = 0; n + 1 < hierarchy->count; n++)
    TRY(jump_transfer_create(&solver->jumps[n], hierarchy->transfers[n], arena, error));
  solver->first_small = hierarchy->count;
  return STATUS_OK;
}

void pressure_solver_start_jumps(const PressureSolver *solver) {
  for (int n = 0; solver->jumps && n + 1 < solver->hierarchy->count; n++)
    jump_transfer_start(&solver->jumps[n], solver->ib_levels->levels[n].aperture,
                        solver->ib_levels->levels[n + 1].aperture);
}

static bool has_outlet_cells(const PressureSolver *solver) {
  return solver->ib_levels && solver->hierarchy->levels[0]->shape.has_outlet_cells;
}

static Field sink_of(const PressureSolver *solver, int level) {
  if (!has_outlet_cells(solver)) return (Field){0};
  return solver->first_sink > 0 && level >= solver->first_sink
             ? solver->ib_levels->sinks[level]
             : solver->ib_levels->levels[level].outlet_cells;
}

PressureEquation pressure_equation(const PressureSolver *solver, int level) {
  const Field *d_coeff = solver->d_coeff[level];
  return (PressureEquation){.d_coeff = {d_coeff[0], d_coeff[1], d_coeff[2]},
                            .defect = solver->fields[level].rhs,
                            .correction = solver->fields[level].solution,
                            .regular_rows = solver->regular_rows[level],
                            .sink = sink_of(solver, level)};
}

Sweep pressure_sweep(const PressureSolver *solver, int level) {
  return with_variant(
      level_sweep(solver->hierarchy->levels[level], solver->fields[level].rhs.precision),
      has_outlet_cells(solver)                   ? WITH_SINK
      : solver->has_d_coeff || solver->ib_levels ? WITH_FACE_COEFFS
                                                 : PLAIN);
}

static Reduction irregular_range(const PressureSolver *solver, int n, bool of_x) {
  return reduce_irregular_range(
      solver->hierarchy->levels[n]->device,
      with_all_cells(with_variant(pressure_sweep(solver, n), PLAIN)),
      &(IrregularRange){.equation = pressure_equation(solver, n), .of_x = of_x});
}

// `pair` is 0 for the first axis of irregular_range, and 1 for z.
static Box with_irregular_range(Box box, int axis, const Reduction *range, int pair) {
  return box_with_range(
      box, axis, IRREGULAR_LIMIT - (int64_t)reduction_maximum(range, pair * SIDES + SIDE_LOW),
      (int64_t)reduction_maximum(range, pair * SIDES + SIDE_HIGH));
}

static void find_regular_cells(PressureSolver *solver, int n) {
  const Level *level = solver->hierarchy->levels[n];
  const Box stored = level->layout.stored;
  for (int axis = 0; axis < AXES && n > 0; axis++)
    launch_round_to_one(level->device, with_box(level_sweep(level, PRECISION_SINGLE), stored),
                        &(RoundToOne){.coeff = solver->d_coeff[n][axis]});
  Reduction rows = irregular_range(solver, n, false);
  Box box = {{0}, {0}};
  for (int axis = 1; axis < AXES; axis++) {
    box = with_irregular_range(box, axis, &rows, axis - 1);
    int32_t *regular = solver->regular_rows[n].rows[axis - 1];
    regular[SIDE_LOW] = (int32_t)min_int(box.lo[axis] - stored.lo[axis], IRREGULAR_LIMIT);
    regular[SIDE_HIGH] = (int32_t)(stored.hi[axis] - box.hi[axis]);
  }
  if (!solver->smoothers || !solver->smoothers[n].level) return;
  rows = level_combine(level, rows);
  const Reduction columns = level_combine(level, irregular_range(solver, n, true));
  box = with_irregular_range(with_irregular_range(box, 1, &rows, 0), 2, &rows, 1);
  solver->smoothers[n].irregular = with_irregular_range(box, 0, &columns, 0);
  solver->smoothers[n].equation = pressure_equation(solver, n);
}

void pressure_solver_find_regular_cells(PressureSolver *solver) {
  for (int n = 0; n < solver->hierarchy->count && !has_outlet_cells(solver); n++)
    find_regular_cells(solver, n);
}

static void relax_by(const PressureSolver *solver, int n, Colour colour, double factor) {
  Sweep sweep = with_colour(pressure_sweep(solver, n), colour);
  if (colour == COLOUR_BOTH) sweep.variant |= ZERO_GUESS;
  launch_pressure_relax(
      solver->hierarchy->levels[n]->device, sweep,
      &(PressureRelax){.equation = pressure_equation(solver, n), .over_relaxation = factor});
}

static void relax(const Linear *linear, int n, Colour colour) {
  relax_by(linear->coefficients, n, colour, OVER_RELAXATION);
}

static Factors factors_after(const PressureSolver *solver, int n) {
  return n == 0 ? solver->factors.finest_after : solver->factors.after;
}

static void smooth(const Linear *linear, int n, bool is_after, bool from_zero) {
  const PressureSolver *solver = linear->coefficients;
  const Factors factors = is_after ? factors_after(solver, n) : solver->factors.before;
  for (int half = 0; half < HALF_SWEEPS; half++) {
    relax_by(solver, n, half == 0 && from_zero ? COLOUR_BOTH : (Colour)(half % 2),
             factors.of[half]);
    level_exchange(solver->hierarchy->levels[n], &solver->fields[n].solution, 1, 1);
  }
}

static void find_residual(const Linear *linear, int n) {
  const PressureSolver *solver = linear->coefficients;
  launch_pressure_residual(solver->hierarchy->levels[n]->device, pressure_sweep(solver, n),
                           &(PressureResidual){.equation = pressure_equation(solver, n),
                                               .residual = solver->fields[n].residual});
}

static Linear linear_of(const PressureSolver *solver) {
  return (Linear){.hierarchy = solver->hierarchy,
                  .fields = solver->fields,
                  .staggered = NO_AXIS,
                  .bottom = solver->hierarchy->count - 1 - solver->unused_levels,
                  .relax = relax,
                  .smooth = smooth,
                  .find_residual = find_residual,
                  .coefficients = solver,
                  .ib_levels = solver->ib_levels,
                  .jumps = solver->jumps,
                  .bottom_sweeps = solver->bottom_sweeps};
}

void pressure_relax(const PressureSolver *solver, int level, int sweeps) {
  const Linear linear = linear_of(solver);
  linear_smooth(&linear, level, sweeps, true);
}

static void restrict_d_coeff(const PressureSolver *solver, int n) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const Field *coarse = solver->d_coeff[n + 1];
  if (solver->jumps) jump_transfer_update(&solver->jumps[n], solver->d_coeff[n]);
  const Field *fine = solver->jumps ? solver->jumps[n].series : solver->d_coeff[n];
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_flux(transfer, fine[axis], coarse[axis], axis);
  level_gather(transfer->coarse, coarse, AXES);
  level_exchange(transfer->coarse, coarse, AXES, 1);
}

void pressure_coarsen_coefficients(const PressureSolver *solver, int level) {
  for (int n = level; n + 1 < solver->hierarchy->count; n++) restrict_d_coeff(solver, n);
}

static void add_series_resistance(const PressureSolver *solver, int n, Field sink) {
  const Level *level = solver->hierarchy->levels[n];
  CoarseSink args = {.equation = pressure_equation(solver, n), .factor = solver->jumps ? 2 : 4};
  if (solver->jumps) args.passed = solver->jumps[n].fine_weights;
  args.equation.sink = sink;
  launch_coarsen_sink(level->device, level_sweep(level, PRECISION_SINGLE), &args);
}

// With jumps, a coarse cell's faces may all lie in a barrier that its outlet is before. So the
// finer level's faces give the resistance, and the transfers follow it.
void pressure_coarsen_outlets(const PressureSolver *solver, int level) {
  if (!has_outlet_cells(solver)) return;
  const Field *sinks = solver->ib_levels->sinks;
  for (int n = level; n + 1 < solver->hierarchy->count; n++) {
    const GridTransfer *transfer = solver->hierarchy->transfers[n];
    Field finer = n == level ? solver->ib_levels->levels[n].outlet_cells : sinks[n];
    if (solver->jumps) {
      level_copy(transfer->fine, &finer, solver->jumps[n].series, 1);
      finer = solver->jumps[n].series[0];
      add_series_resistance(solver, n, finer);
    }
    transfer_restrict_cells(transfer, finer, sinks[n + 1]);
    if (!solver->jumps) add_series_resistance(solver, n + 1, sinks[n + 1]);
  }
}

static double max_residual(const PressureSolver *solver) {
  const Level *level = solver->hierarchy->levels[0];
  const PressureEquation equation = pressure_equation(solver, 0);
  const Reduction reduced = level_combine(
      level, reduce_pressure_max_residual(level->device, pressure_sweep(solver, 0), &equation));
  return reduction_maximum(&reduced, 0);
}

static bool has_fused_smoother(const PressureSolver *solver, int n) {
  return solver->smoothers && fused_smoother_is_of_use(&solver->smoothers[n]);
}

// linear_descend with the fused smoother, which cannot work in place. Until ascend_fused, the
// level's correction is therefore stored in `residual`, and its residual in `solution`.
static void descend_fused(const PressureSolver *solver, int n, bool from_zero) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const LinearFields *fields = &solver->fields[n];
  const FusedSmoother *smoother = &solver->smoothers[n];
  const Field correction = fields->residual, residual = fields->solution;
  const Phase outer = linear_enter(solver->hierarchy, n);
  if (from_zero)
    fused_smoother_start(smoother, solver->factors.before, fields->rhs, correction, residual);
  else
    fused_smoother_start_from(smoother, solver->factors.before, fields->rhs, residual, correction);
  transfer_restrict_cells(transfer, residual, fields[1].rhs);
  device_leave(transfer->fine->device, outer);
}

// linear_descend takes a solution for smooth, unless there are solids.
static void descend(const Linear *linear, int n, CycleStart start) {
  const PressureSolver *solver = linear->coefficients;
  if (has_fused_smoother(solver, n) && start != FROM_LAST_CYCLE) {
    descend_fused(solver, n, start == FROM_ZERO);
    return;
  }
  if (start == FROM_GUESS && !solver->ib_levels) smooth(linear, n, false, false);
  linear_descend(linear, n, start == FROM_ZERO);
}

// linear_ascend with the fused smoother. It returns max |residual| on the finest level, and 0 on
// the others. It exchanges the halo only if the prolongation to the next finer level needs it.
static double ascend_fused(const PressureSolver *solver, int n, bool descended_fused) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const LinearFields *fields = &solver->fields[n];
  const Field correction = fields->residual;
  const Phase outer = linear_enter(solver->hierarchy, n);
  transfer_correct_into(transfer, fields[1].solution,
                        descended_fused ? correction : fields->solution, correction,
                        ib_hierarchy_weight(solver->ib_levels, n, NO_AXIS));
  double largest = 0;
  if (n == 0)
    largest = fused_smoother_finish(&solver->smoothers[n], factors_after(solver, n), fields->rhs,
                                    correction, fields->solution);
  else
    fused_smoother_continue(&solver->smoothers[n], factors_after(solver, n), fields->rhs,
                            correction, fields->solution);
  if (n > 0 && !(level_is_unsplit(transfer->fine, 0) && level_is_unsplit(transfer->fine, 1) &&
                 level_is_unsplit(transfer->fine, 2)))
    level_exchange(transfer->fine, &fields->solution, 1, 1);
  device_leave(transfer->fine->device, outer);
  return largest;
}

// The GPU's V-cycle from level `top` down, in one launch.
static void cycle_small_levels(const PressureSolver *solver, int top, bool needs_halo) {
  const Hierarchy *hierarchy = solver->hierarchy;
  Device *device = hierarchy->levels[0]->device;
  const Phase outer = linear_enter(hierarchy, top);
  launch_small_cycle(device, pressure_sweep(solver, top),
                     &(SmallCycle){.levels = solver->small_levels + (top - solver->first_small),
                                   .count = hierarchy->count - top,
                                   .before = solver->factors.before,
                                   .after = solver->factors.after,
                                   .bottom = same_factors(),
                                   .bottom_sweeps = solver->bottom_sweeps});
  if (needs_halo) level_exchange(hierarchy->levels[top], &solver->fields[top].solution, 1, 1);
  device_leave(device, outer);
}

static void solve_directly(const PressureSolver *solver) {
  const Level *level = solver->hierarchy->levels[solver->direct_level];
  const LinearFields *fields = &solver->fields[solver->direct_level];
  const Phase outer = linear_enter(solver->hierarchy, solver->direct_level);
  direct_solve(solver->direct, fields->rhs, fields->solution);
  level_exchange(level, &fields->solution, 1, 1);
  device_leave(level->device, outer);
}

// A V-cycle from level `first`. It returns the result of ascend_fused on that level, or 0.
static double run_cycle(const PressureSolver *solver, int first, CycleStart start) {
  PressureSolver with_sinks;
  if (has_outlet_cells(solver)) {
    with_sinks = *solver;
    with_sinks.first_sink = first + 1;
    solver = &with_sinks;
  }
  const Linear linear = linear_of(solver);
  const bool ends_directly = solver->direct && solver->direct_level >= first;
  const int turn = ends_directly ? solver->direct_level
                                 : (int)max_int(min_int(solver->first_small, linear.bottom), first);
  for (int n = first; n < turn; n++) descend(&linear, n, n > first ? FROM_ZERO : start);
  if (ends_directly)
    solve_directly(solver);
  else if (turn >= solver->first_small)
    cycle_small_levels(solver, turn, turn == first);
  else
    linear_cycle(&linear, turn, start == FROM_ZERO || turn > first);
  double largest = 0;
  for (int n = turn - 1; n >= first; n--) {
    if (has_fused_smoother(solver, n))
      largest = ascend_fused(solver, n, start != FROM_LAST_CYCLE || n > first);
    else
      linear_ascend(&linear, n);
  }
  return largest;
}

void pressure_cycle(const PressureSolver *solver, int level) {
  if (solver->has_d_coeff) pressure_coarsen_coefficients(solver, level);
  if (solver->has_d_coeff) pressure_coarsen_outlets(solver, level);
  run_cycle(solver, level, FROM_ZERO);
}

double pressure_improve(const PressureSolver *solver, CycleStart start) {
  if (start == FROM_LAST_CYCLE) pressure_fill_ghosts(solver);
  if (start == FROM_LAST_CYCLE && solver->ib_levels) start = FROM_GUESS; // as in linear_descend
  const double largest = run_cycle(solver, 0, start);
  return has_fused_smoother(solver, 0) ? largest : max_residual(solver);
}

void pressure_fill_ghosts(const PressureSolver *solver) {
  if (has_fused_smoother(solver, 0))
    level_exchange(solver->hierarchy->levels[0], &solver->fields->solution, 1, 1);
}
