#include "fas/fas.h"

#include "kernels/fields/table.h"
#include "multigrid/cycle.h"

enum {
  STEPS_BEFORE = 2, // of SIMPLEC on each level, before and after the coarser ones
  STEPS_AFTER = 2,
  BOTTOM_STEPS = 8,
  SCALAR_BOTTOM_STEPS = 2,
  MOST_BOTTOM_STEPS = 100,
  LONG_CHANNEL = 8,  // times as many cells along it as across
  GUESS_CYCLES = 10, // on the last two levels, among obstacles
  DOUBLINGS = 3,     // more save few cycles, and multiply the launches on a GPU
  FEWEST_CELLS = 3,  // along the longest axis
  FEWEST_CELLS_BETWEEN_WALLS = 6,
};

// Separated flows need coarse levels with more upwinding.
static const double CENTRAL_WITH_IB = 0.7;

// Too few cells between walls no longer resemble the flow, and their corrections do harm.
static bool can_carry_flow(const GridTransfer *transfer) {
  int64_t most = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *fine = &transfer->fine->shape.grid.axis[axis];
    const GridAxis *coarse = &transfer->coarse->shape.grid.axis[axis];
    const bool *no_slip = transfer->fine->shape.ends[axis].no_slip;
    if ((no_slip[SIDE_LOW] || no_slip[SIDE_HIGH]) && coarse->cells < fine->cells &&
        coarse->cells < FEWEST_CELLS_BETWEEN_WALLS)
      return false;
    most = max_int(most, coarse->cells);
  }
  return most >= FEWEST_CELLS;
}

Status fas_create(Fas *fas, Flow *flow, Storage *storage, Error *error) {
  *fas = (Fas){.flow = flow, .count = 1};
  const Hierarchy *hierarchy = &fas->grids.hierarchy;
  TRY(coarse_grids_create(&fas->grids, &flow->domain.level, flow->bc.has_ib ? &flow->bc.ib : NULL,
                          &storage->arena, error));
  pressure_solver_create(&fas->pressure, hierarchy, fas->grids.ib_levels, PRECISION_SINGLE, true,
                         NULL);
  while (fas->count < hierarchy->count && can_carry_flow(hierarchy->transfers[fas->count - 1]))
    fas->count++;
  TRY_ALLOC(&storage->arena, fas->levels, fas->count, error);
  TRY(scalar_fas_create(&fas->scalar_fas, &flow->scalars, flow->solution.variables, hierarchy,
                        fas->count, &storage->arena, error));
  for (int n = 0; n < fas->count; n++) {
    simplec_create(&fas->levels[n], flow, &fas->pressure, fas->scalar_fas.values[n], n);
    if (n == 0) continue;
    level_fields(hierarchy->levels[n], flow->solution.variables->precision, fas->restricted[n],
                 AXES);
    TRY(coarse_head_create(&fas->levels[n].head, hierarchy->levels[n], &flow->bc.outlets.head,
                           &storage->arena, error));
  }
  return STATUS_OK;
}

static void restrict_boundaries(const Fas *fas) {
  for (int n = 0; n + 1 < fas->count; n++)
    transfer_restrict_fluxes(fas->grids.hierarchy.transfers[n], fas->levels[n].variables,
                             fas->levels[n + 1].variables);
  for (int n = 0; n < fas->count; n++) simplec_freeze_inlets(&fas->levels[n]);
}

Status fas_start(Fas *fas, Error *error) {
  coarse_grids_start(&fas->grids, fas->pressure.fields);
  simplec_gather_source(&fas->levels[0]);
  for (int n = 1; n < fas->count; n++)
    coarse_head_start(&fas->levels[n].head,
                      fas->levels[n].ib ? fas->levels[n].ib->aperture : (Field[AXES]){0});
  restrict_boundaries(fas);
  return scalar_fas_start(&fas->scalar_fas, error);
}

void fas_clear(Fas *fas) {
  for (int n = 0; n < fas->count; n++) simplec_clear(&fas->levels[n]);
  for (int n = 0; n < fas->grids.hierarchy.count; n++)
    level_fill(fas->grids.hierarchy.levels[n], fas->pressure.d_coeff[n], AXES, 0);
  linear_clear(&fas->grids.hierarchy, fas->pressure.fields);
  scalar_fas_clear(&fas->scalar_fas, fas->count);
  restrict_boundaries(fas);
}

void fas_configure(Fas *fas, const CycleSettings *settings, double speed) {
  const Case *config = fas->flow->config;
  const double longest = grid_longest_side(&config->grid);
  // Too small to slow anything, this keeps the diagonal of a face without neighbours above zero.
  const double least_rate = 1e-3 * config->fluid.viscosity / (longest * longest);
  const double shortest = grid_shortest_side(&config->grid);
  // The flow and a buoyant scalar take turns, so each may only move for about the time that the
  // other needs to answer. Without that, a cycle can run away, or stand still on a wrong answer.
  const double buoyant_rate = speed > 0 ? buoyancy_viscous_rate(&fas->flow->scalars, shortest) : 0;
  const Damping damping = {.excess = 1 / settings->relaxation - 1,
                           .inverse_time = least_rate + fas->levels[0].inverse_step + buoyant_rate};
  const double coarse_central =
      fmin(settings->coarse_central, fas->pressure.ib_levels ? CENTRAL_WITH_IB : 1);
  for (int n = 0; n < fas->count; n++) {
    simplec_set_damping(&fas->levels[n], damping);
    if (n > 0)
      fas->levels[n].central = config->solver.convection == CONVECTION_UPWIND ? 0 : coarse_central;
  }
  fas->bottom = settings->uses_coarse_levels ? fas->count - 1 : 0;
  fas->correction = settings->correction;
  fas->solves_pressure = settings->solves_pressure;
  fas->scalar_fas.relaxation = settings->relaxation;
  fas->scalar_fas.coarse_central = coarse_central;
  fas->scalar_fas.inverse_time = fas->levels[0].inverse_step + buoyant_rate;
}

// A coarse level steps from what was handed down to it, since the rest is in its source.
void fas_set_inertia(Fas *fas, const Field *old, double inverse_step) {
  for (int n = 0; n < fas->count; n++) {
    fas->levels[n].inverse_step = inverse_step;
    fas->levels[n].old_velocity = n == 0 ? old : fas->restricted[n];
    fas->levels[n].is_started = false;
  }
  fas->scalar_fas.inverse_step = inverse_step;
  fas->scalar_fas.old_values = old + FLOW_VARIABLES;
}

// The coarse velocity has the fine one's flux through each of its faces, so continuity needs
// nothing but the restricted supply. The coarse pressure starts at zero, and is its own correction.
static void restrict_variables(Fas *fas, int n) {
  Simplec *coarse = &fas->levels[n + 1];
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_flux(fas->grids.hierarchy.transfers[n], fas->levels[n].variables[axis],
                           coarse->variables[axis], axis);
  level_gather(coarse->level, coarse->variables, AXES);
  level_fill(coarse->level, &coarse->variables[PRESSURE], 1, 0);
  simplec_changed(coarse);
  level_copy(coarse->level, coarse->variables, fas->restricted[n + 1], AXES);
}

static void restrict_force(const GridTransfer *transfer, const Field fine[AXES],
                           const Field coarse[AXES]) {
  level_exchange(transfer->fine, fine, AXES, 1);
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_density(transfer, fine[axis], coarse[axis], axis);
  level_gather(transfer->coarse, coarse, AXES);
}

static void step_buoyant_scalars(Fas *fas, int n, bool solves) {
  const ScalarSet *buoyant = &fas->scalar_fas.buoyant;
  if (buoyant->count > 0) scalar_fas_freeze(&fas->scalar_fas, n, fas->levels[n].variables, solves);
  for (int k = 0; k < buoyant->count; k++) {
    if (solves) scalar_fas_add_mixing(&fas->scalar_fas, n, buoyant->items[k]);
    scalar_fas_step(&fas->scalar_fas, n, buoyant->items[k], solves);
    scalar_fas_add_mixing(&fas->scalar_fas, n, NO_SCALAR);
  }
}

static void restrict_buoyant_scalars(Fas *fas, int n) {
  const ScalarSet *buoyant = &fas->scalar_fas.buoyant;
  if (buoyant->count > 0)
    scalar_fas_freeze(&fas->scalar_fas, n + 1, fas->levels[n + 1].variables, false);
  for (int k = 0; k < buoyant->count; k++)
    scalar_fas_restrict(&fas->scalar_fas, n, buoyant->items[k]);
}

static void correct_buoyant_scalars(Fas *fas, int n, double fraction) {
  const ScalarSet *buoyant = &fas->scalar_fas.buoyant;
  for (int k = 0; k < buoyant->count; k++)
    scalar_fas_prolong_correction(&fas->scalar_fas, n, buoyant->items[k], fraction);
}

static void smooth(Fas *fas, int n) {
  simplec_step(&fas->levels[n],
               fas->solves_pressure ? PRESSURE_BY_CONJUGATE_GRADIENTS : PRESSURE_BY_SWEEPS, false);
  step_buoyant_scalars(fas, n, false);
}

static void descend(void *context, int n) {
  Fas *fas = context;
  Simplec *fine = &fas->levels[n], *coarse = fine + 1;
  for (int step = 0; step < STEPS_BEFORE; step++) smooth(fas, n);
  simplec_start(fine);
  restrict_variables(fas, n);
  restrict_force(fas->grids.hierarchy.transfers[n], fine->work.residual, coarse->work.residual);
  restrict_buoyant_scalars(fas, n);
  simplec_set_fas_rhs(coarse);
}

// The eddies of a long channel must be carried out of it, which takes many steps. Solving a very
// coarse channel in full does harm, though, so their number grows steeply with the cells across.
static int bottom_steps(const Fas *fas, const Grid *grid) {
  int64_t fewest = INT64_MAX, most = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++) {
    if (!axis_is_flat(axis)) fewest = min_int(fewest, axis->cells);
    most = max_int(most, axis->cells);
  }
  if (!fas->pressure.ib_levels || most / LONG_CHANNEL < fewest) return BOTTOM_STEPS;
  const double ratio = fmax((double)fewest / FEWEST_CELLS_BETWEEN_WALLS, 1);
  return (int)fmin(BOTTOM_STEPS * ratio * ratio * ratio * ratio, MOST_BOTTOM_STEPS);
}

static void solve_bottom(void *context, int n) {
  Fas *fas = context;
  for (int step = bottom_steps(fas, &fas->levels[n].level->shape.grid); step > 0; step--) {
    simplec_step(&fas->levels[n],
                 fas->solves_pressure ? PRESSURE_BY_CONJUGATE_GRADIENTS : PRESSURE_BY_CYCLE, true);
    step_buoyant_scalars(fas, n, true);
  }
}

static void prolong_correction(Fas *fas, int n, double fraction) {
  Simplec *fine = &fas->levels[n], *coarse = fine + 1;
  const IBHierarchy *ib_levels = fas->pressure.ib_levels;
  const GridTransfer *transfer = fas->grids.hierarchy.transfers[n];
  const Sweep stored = with_box(level_sweep(coarse->level, coarse->variables->precision),
                                coarse->level->layout.stored);
  for (int axis = 0; axis < AXES; axis++) {
    const Field change = fas->restricted[n + 1][axis];
    launch_difference(coarse->level->device, stored,
                      &(Copy){.from = coarse->variables[axis], .to = change});
    transfer_add_correction(transfer, change, fine->variables[axis], axis, fraction,
                            ib_hierarchy_weight(ib_levels, n, axis));
  }
  transfer_add_correction(transfer, coarse->variables[PRESSURE], fine->variables[PRESSURE], NO_AXIS,
                          fraction, ib_hierarchy_weight(ib_levels, n, NO_AXIS));
  correct_buoyant_scalars(fas, n, fraction);
  simplec_changed(fine);
}

static void ascend(void *context, int n) {
  Fas *fas = context;
  prolong_correction(fas, n, fas->correction);
  for (int step = 0; step < STEPS_AFTER; step++) smooth(fas, n);
}

static void run_cycle(Fas *fas, int top) {
  Cycle cycle = {descend, solve_bottom, ascend, fas, fas->bottom, {0}};
  cycle_make_w(&cycle, &fas->grids.hierarchy, DOUBLINGS);
  cycle_run(&cycle, top);
}

void fas_cycle(Fas *fas) {
  const ScalarSet buoyant = fas->scalar_fas.buoyant;
  for (int n = 0; n < buoyant.count; n++)
    scalar_fas_update_coefficients(&fas->scalar_fas, buoyant.items[n]);
  run_cycle(fas, 0);
}

// A scalar's first residual lies at its walls, and must be smoothed before it is handed down.
static void restrict_problem(Fas *fas) {
  for (int n = 0; n < fas->bottom; n++) {
    Simplec *fine = &fas->levels[n], *coarse = fine + 1;
    for (int step = 0; step < STEPS_BEFORE; step++) step_buoyant_scalars(fas, n, false);
    if (n > 0) simplec_offer_force(fine);
    restrict_variables(fas, n);
    restrict_force(fas->grids.hierarchy.transfers[n], fine->work.residual, coarse->work.residual);
    restrict_buoyant_scalars(fas, n);
    simplec_adopt_force(coarse);
  }
}

// Separated flows start from upwind convection, or the guess may be a street of eddies. Their given
// faces must keep their values, so each level takes a correction.
static void guess_with_ib(Fas *fas) {
  const double central = fas->levels[fas->bottom].central;
  for (int n = 1; n <= fas->bottom; n++) fas->levels[n].central = 0;
  for (int n = fas->bottom; n > 0; n--) {
    for (int cycle = n + 1 >= fas->bottom ? GUESS_CYCLES : 1; cycle > 0; cycle--) run_cycle(fas, n);
    prolong_correction(fas, n - 1, 1);
  }
  for (int n = 1; n <= fas->bottom; n++) fas->levels[n].central = central;
}

void fas_guess(Fas *fas) {
  restrict_problem(fas);
  if (fas->pressure.ib_levels) {
    guess_with_ib(fas);
    return;
  }
  for (int n = fas->bottom; n > 0; n--) {
    const GridTransfer *transfer = fas->grids.hierarchy.transfers[n - 1];
    const Field *coarse = fas->levels[n].variables, *fine = fas->levels[n - 1].variables;
    run_cycle(fas, n);
    for (int axis = 0; axis < AXES; axis++)
      transfer_prolong(transfer, coarse[axis], fine[axis], axis);
    transfer_add_correction(transfer, coarse[PRESSURE], fine[PRESSURE], NO_AXIS, 1, NULL);
    correct_buoyant_scalars(fas, n - 1, 1);
    simplec_changed(&fas->levels[n - 1]);
  }
}

void fas_restrict_velocity(Fas *fas) {
  for (int n = 0; n < fas->count; n++) {
    if (n > 0) restrict_variables(fas, n - 1);
    scalar_fas_freeze(&fas->scalar_fas, n, fas->levels[n].variables, n + 1 == fas->count);
  }
}

typedef struct {
  const ScalarFas *scalar_fas;
  int scalar;
  double correction;
} ScalarCycle;

static void smooth_scalar(const ScalarCycle *cycle, int n, int steps) {
  while (steps-- > 0) scalar_fas_step(cycle->scalar_fas, n, cycle->scalar, false);
}

static void descend_scalar(void *context, int n) {
  const ScalarCycle *cycle = context;
  smooth_scalar(cycle, n, STEPS_BEFORE);
  scalar_fas_restrict(cycle->scalar_fas, n, cycle->scalar);
}

static void solve_scalar(void *context, int n) {
  const ScalarCycle *cycle = context;
  for (int step = 0; step < SCALAR_BOTTOM_STEPS; step++)
    scalar_fas_step(cycle->scalar_fas, n, cycle->scalar, true);
}

static void ascend_scalar(void *context, int n) {
  const ScalarCycle *cycle = context;
  scalar_fas_prolong_correction(cycle->scalar_fas, n, cycle->scalar, cycle->correction);
  smooth_scalar(cycle, n, STEPS_AFTER);
}

void fas_cycle_scalar(Fas *fas, int scalar, const CycleSettings *settings) {
  scalar_fas_update_coefficients(&fas->scalar_fas, scalar);
  fas->scalar_fas.relaxation = settings->relaxation;
  fas->scalar_fas.coarse_central = settings->coarse_central;
  if (!settings->uses_coarse_levels) {
    smooth_scalar(&(ScalarCycle){&fas->scalar_fas, scalar}, 0, BOTTOM_STEPS);
    return;
  }
  Cycle cycle = {descend_scalar, solve_scalar, ascend_scalar,
                 &(ScalarCycle){&fas->scalar_fas, scalar, settings->correction}, fas->count - 1};
  cycle_make_w(&cycle, &fas->grids.hierarchy, DOUBLINGS);
  cycle_run(&cycle, 0);
}
