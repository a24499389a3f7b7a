#include "multigrid/pressure.h"

#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/table.h"

static const double OVER_RELAXATION = 1.15;

static SmallLevel describe_small(const PressureSolver *solver, int n) {
  const Hierarchy *hierarchy = solver->hierarchy;
  const LinearFields *fields = &solver->fields[n];
  const bool is_bottom = n + 1 == hierarchy->count;
  SmallLevel level = {
      .sweep = pressure_sweep(solver, n),
      .relax = {.equation = pressure_equation(solver, n), .over_relaxation = OVER_RELAXATION},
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
  if (device->kind != DEVICE_GPU || precision != PRECISION_SINGLE) return;
  while (hierarchy->levels[solver->first_small - 1]->shape.replicated &&
         hierarchy->count - solver->first_small < MOST_SMALL_LEVELS)
    solver->first_small--;
  SmallLevel levels[MOST_SMALL_LEVELS];
  const int count = hierarchy->count - solver->first_small;
  for (int n = 0; n < count; n++) levels[n] = describe_small(solver, solver->first_small + n);
  solver->small_levels = device_clone(device, levels, count * (int64_t)sizeof *levels);
}

void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy,
                            const IBHierarchy *ib_levels, Precision precision, bool has_d_coeff,
                            const LinearFields *finest) {
  *solver = (PressureSolver){.hierarchy = hierarchy,
                             .ib_levels = ib_levels,
                             .has_d_coeff = has_d_coeff,
                             .bottom_sweeps = BOTTOM_SWEEPS};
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

Status pressure_solver_add_fused_smoothers(PressureSolver *solver, Arena *arena, Error *error) {
  const Hierarchy *hierarchy = solver->hierarchy;
  if (solver->has_d_coeff || solver->ib_levels) return STATUS_OK;
  FusedSmoother *smoothers;
  TRY_ALLOC(arena, smoothers, hierarchy->count, error);
  for (int n = 0; n + 1 < hierarchy->count; n++)
    TRY(fused_smoother_create(&smoothers[n], hierarchy->levels[n], OVER_RELAXATION, arena, error));
  solver->smoothers = smoothers;
  for (; solver->first_small < hierarchy->count && smoothers[solver->first_small].level;
       solver->first_small++)
    solver->small_levels++;
  return STATUS_OK;
}

PressureEquation pressure_equation(const PressureSolver *solver, int level) {
  const Field *d_coeff = solver->d_coeff[level];
  return (PressureEquation){.d_coeff = {d_coeff[0], d_coeff[1], d_coeff[2]},
                            .defect = solver->fields[level].rhs,
                            .correction = solver->fields[level].solution,
                            .regular_rows = solver->regular_rows[level]};
}

Sweep pressure_sweep(const PressureSolver *solver, int level) {
  return with_variant(
      level_sweep(solver->hierarchy->levels[level], solver->fields[level].rhs.precision),
      solver->has_d_coeff || solver->ib_levels ? WITH_FACE_COEFFS : PLAIN);
}

void pressure_solver_find_regular_rows(PressureSolver *solver) {
  for (int level = 0; level < solver->hierarchy->count; level++) {
    const PressureEquation equation = pressure_equation(solver, level);
    const Reduction reduced =
        reduce_pressure_regular_rows(solver->hierarchy->levels[level]->device,
                                     with_variant(pressure_sweep(solver, level), PLAIN), &equation);
    for (int n = 0; n < REGULAR_ROWS_MAXIMA; n++)
      solver->regular_rows[level].rows[n / SIDES][n % SIDES] =
          (int32_t)(REGULAR_ROWS_LIMIT - reduction_maximum(&reduced, n));
  }
}

static void relax(const Linear *linear, int n, Colour colour) {
  const PressureSolver *solver = linear->coefficients;
  Sweep sweep = with_colour(pressure_sweep(solver, n), colour);
  if (colour == COLOUR_BOTH) sweep.variant |= ZERO_GUESS;
  launch_pressure_relax(solver->hierarchy->levels[n]->device, sweep,
                        &(PressureRelax){.equation = pressure_equation(solver, n),
                                         .over_relaxation = OVER_RELAXATION});
}

static void find_residual(const Linear *linear, int n) {
  const PressureSolver *solver = linear->coefficients;
  launch_pressure_residual(solver->hierarchy->levels[n]->device, pressure_sweep(solver, n),
                           &(PressureResidual){.equation = pressure_equation(solver, n),
                                               .residual = solver->fields[n].residual});
}

static Linear linear_of(const PressureSolver *solver) {
  return (Linear){solver->hierarchy,
                  solver->fields,
                  NO_AXIS,
                  solver->hierarchy->count - 1,
                  relax,
                  find_residual,
                  solver,
                  solver->ib_levels,
                  .bottom_sweeps = solver->bottom_sweeps};
}

void pressure_relax(const PressureSolver *solver, int level, int sweeps) {
  const Linear linear = linear_of(solver);
  linear_smooth(&linear, level, sweeps, true);
}

static void restrict_d_coeff(const PressureSolver *solver, int n) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const Field *coarse = solver->d_coeff[n + 1];
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_flux(transfer, solver->d_coeff[n][axis], coarse[axis], axis);
  level_gather(transfer->coarse, coarse, AXES);
  level_exchange(transfer->coarse, coarse, AXES, 1);
}

static double worst_residual(const PressureSolver *solver) {
  const Level *level = solver->hierarchy->levels[0];
  const PressureEquation equation = pressure_equation(solver, 0);
  const Reduction reduced = level_combine(
      level, reduce_pressure_worst(level->device, pressure_sweep(solver, 0), &equation));
  return reduction_maximum(&reduced, 0);
}

static bool has_smoother(const PressureSolver *solver, int n) {
  return solver->smoothers && solver->smoothers[n].level;
}

// A pass cannot write the field that it reads. So from here until the ascent, the level's
// correction and its residual have each other's fields.
static void descend_at_once(const PressureSolver *solver, int n) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const LinearFields *fields = &solver->fields[n];
  const Phase outer = linear_enter(solver->hierarchy, n);
  fused_smoother_start(&solver->smoothers[n], fields->rhs, fields->residual, fields->solution);
  transfer_restrict_cells(transfer, fields->solution, fields[1].rhs);
  device_leave(transfer->fine->device, outer);
}

// Only on the finest level does it find the largest residual. It renews only a halo that the level
// above needs.
static double ascend_at_once(const PressureSolver *solver, int n, bool from_zero) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const LinearFields *fields = &solver->fields[n];
  const Field correction = fields->residual;
  const Phase outer = linear_enter(solver->hierarchy, n);
  transfer_correct_into(transfer, fields[1].solution, from_zero ? correction : fields->solution,
                        correction);
  double worst = 0;
  if (n == 0)
    worst = fused_smoother_finish(&solver->smoothers[n], fields->rhs, correction, fields->solution);
  else
    fused_smoother_continue(&solver->smoothers[n], fields->rhs, correction, fields->solution);
  if (n > 0 && !(level_is_unsplit(transfer->fine, 0) && level_is_unsplit(transfer->fine, 1) &&
                 level_is_unsplit(transfer->fine, 2)))
    level_exchange(transfer->fine, &fields->solution, 1, 1);
  device_leave(transfer->fine->device, outer);
  return worst;
}

// Returns what ascend_at_once does for the first level, or 0.
static double run_cycle(const PressureSolver *solver, int first, bool from_zero) {
  const Linear linear = linear_of(solver);
  const int turn = (int)max_int(min_int(solver->first_small, linear.bottom), first);
  for (int n = first; n < turn; n++) {
    if (has_smoother(solver, n) && (from_zero || n > first))
      descend_at_once(solver, n);
    else
      linear_descend(&linear, n, from_zero || n > first);
  }
  if (turn >= solver->first_small) {
    Device *device = solver->hierarchy->levels[0]->device;
    const Phase outer = linear_enter(solver->hierarchy, turn);
    launch_small_cycle(device, pressure_sweep(solver, turn),
                       &(SmallCycle){.levels = solver->small_levels + (turn - solver->first_small),
                                     .count = solver->hierarchy->count - turn,
                                     .sweeps = CYCLE_SWEEPS,
                                     .bottom_sweeps = solver->bottom_sweeps});
    if (turn == first)
      level_exchange(solver->hierarchy->levels[turn], &solver->fields[turn].solution, 1, 1);
    device_leave(device, outer);
  } else {
    linear_cycle(&linear, turn, from_zero || turn > first);
  }
  double worst = 0;
  for (int n = turn - 1; n >= first; n--) {
    if (has_smoother(solver, n))
      worst = ascend_at_once(solver, n, from_zero || n > first);
    else
      linear_ascend(&linear, n);
  }
  return worst;
}

void pressure_cycle(const PressureSolver *solver, int level) {
  for (int n = level; solver->has_d_coeff && n + 1 < solver->hierarchy->count; n++)
    restrict_d_coeff(solver, n);
  run_cycle(solver, level, true);
}

double pressure_improve(const PressureSolver *solver, bool from_zero) {
  if (!from_zero) pressure_fill_ghosts(solver);
  const double worst = run_cycle(solver, 0, from_zero);
  return has_smoother(solver, 0) ? worst : worst_residual(solver);
}

void pressure_fill_ghosts(const PressureSolver *solver) {
  if (has_smoother(solver, 0))
    level_exchange(solver->hierarchy->levels[0], &solver->fields->solution, 1, 1);
}
