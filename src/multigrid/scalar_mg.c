#include "multigrid/scalar_mg.h"

#include "kernels/multigrid/table.h"
#include "kernels/scalar/table.h"

void scalar_mg_create(ScalarLevels *scalar_levels, const Hierarchy *hierarchy,
                      const ScalarCoefficients *finest) {
  *scalar_levels = (ScalarLevels){hierarchy, {*finest}};
  for (int n = 1; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    ScalarCoefficients *coeffs = &scalar_levels->levels[n];
    level_cleared_fields(level, PRECISION_SINGLE, coeffs->conductance, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, &coeffs->wall_coeff, 1);
    level_cleared_fields(level, PRECISION_SINGLE, &coeffs->solid_fraction, 1);
  }
  prolongation_weights_create(hierarchy, scalar_levels->weights);
}

void scalar_mg_create_mixing(MixingLevels *mixing, const Hierarchy *hierarchy) {
  for (int n = 1; n < hierarchy->count; n++) {
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, mixing->gross[n], AXES);
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, mixing->conductance[n], AXES);
  }
}

static Sweep stored_sweep(const Level *level) {
  return with_box(level_sweep(level, PRECISION_SINGLE), level->layout.stored);
}

void scalar_mg_add_mixing(MixingLevels *mixing, const ScalarLevels *scalar_levels,
                          const Field (*velocity)[AXES], int top, Field scratch,
                          double diffusivity) {
  const Hierarchy *hierarchy = scalar_levels->hierarchy;
  mixing->scalar_levels = *scalar_levels;
  for (int axis = 0; axis < AXES; axis++) {
    launch_flux_magnitude(hierarchy->levels[top]->device, stored_sweep(hierarchy->levels[top]),
                          &(SubgridMixing){.velocity = velocity[top][axis], .gross = scratch});
    for (int n = top + 1; n < hierarchy->count; n++) {
      const Field *gross = &mixing->gross[n][axis];
      transfer_restrict_flux(hierarchy->transfers[n - 1],
                             n == top + 1 ? scratch : mixing->gross[n - 1][axis], *gross, axis);
      level_gather(hierarchy->levels[n], gross, 1);
      level_exchange(hierarchy->levels[n], gross, 1, 1);
      launch_subgrid_mixing(
          hierarchy->levels[n]->device,
          with_variant(stored_sweep(hierarchy->levels[n]), ON_AXIS(axis)),
          &(SubgridMixing){.velocity = velocity[n][axis],
                           .gross = *gross,
                           .conductance = scalar_levels->levels[n].conductance[axis],
                           .mixed = mixing->conductance[n][axis],
                           .diffusivity = diffusivity});
      mixing->scalar_levels.levels[n].conductance[axis] = mixing->conductance[n][axis];
    }
  }
}

ScalarSystem scalar_mg_system(const ScalarMg *solver, int level) {
  ScalarSystem system = solver->weights;
  system.solution = solver->fields[level].solution;
  system.rhs = solver->fields[level].rhs;
  system.residual = solver->fields[level].residual;
  system.coeffs = solver->scalar_levels->levels[level];
  if (solver->velocity) memcpy(system.velocity, solver->velocity[level], sizeof system.velocity);
  return system;
}

static Sweep sweep_of(const ScalarMg *solver, int n, Precision precision) {
  return with_variant(level_sweep(solver->scalar_levels->hierarchy->levels[n], precision),
                      solver->velocity ? WITH_CONVECTION : PLAIN);
}

static void relax(const Linear *linear, int n, Colour colour) {
  const ScalarSystem system = scalar_mg_system(linear->coefficients, n);
  Sweep sweep = with_colour(sweep_of(linear->coefficients, n, PRECISION_SINGLE), colour);
  if (colour == COLOUR_BOTH) sweep.variant |= ZERO_GUESS;
  launch_system_relax(linear->hierarchy->levels[n]->device, sweep, &system);
}

static void find_residual(const Linear *linear, int n) {
  const ScalarSystem system = scalar_mg_system(linear->coefficients, n);
  launch_system_residual(linear->hierarchy->levels[n]->device,
                         sweep_of(linear->coefficients, n, PRECISION_SINGLE), &system);
}

Linear scalar_mg_linear(const ScalarMg *solver) {
  const Hierarchy *hierarchy = solver->scalar_levels->hierarchy;
  return (Linear){.hierarchy = hierarchy,
                  .fields = solver->fields,
                  .staggered = NO_AXIS,
                  .bottom = hierarchy->count - 1,
                  .relax = relax,
                  .find_residual = find_residual,
                  .coefficients = solver,
                  .scalar_weights = solver->scalar_levels->weights};
}

// Adds to the solution, in each region of fluid, the constant that makes the residual sum to zero.
// No grid is coarse enough to find this constant if the problem is nearly pure Neumann.
static void correct_region_means(const ScalarMg *solver, ScalarSystem system) {
  const Level *level = solver->scalar_levels->hierarchy->levels[0];
  const Sweep sweep = level_sweep(level, system.solution.precision);
  for (int n = 0; n < solver->regions; n++) {
    system.number = (float)n;
    const Reduction sums = level_combine(
        level,
        reduce_system_region_sums(level->device, sweep_of(solver, 0, sweep.precision), &system));
    system.shift = reduction_sum(&sums, 0) / reduction_sum(&sums, 1);
    if (isfinite(system.shift)) launch_system_shift(level->device, sweep, &system);
  }
  level_exchange(level, &system.solution, 1, 1);
}

double scalar_mg_largest_response(const ScalarMg *solver) {
  const Linear linear = scalar_mg_linear(solver);
  linear_cycle(&linear, 0, true);
  correct_region_means(solver, scalar_mg_system(solver, 0));
  return level_largest(linear.hierarchy->levels[0], solver->fields->solution);
}

static void find_defect(const Linear *linear, Field solution, Field rhs) {
  const ScalarMg *solver = linear->coefficients;
  ScalarSystem system = scalar_mg_system(solver, 0);
  system.residual = system.rhs;
  system.solution = solution;
  system.rhs = rhs;
  if (linear->bottom == linear->hierarchy->count - 1) correct_region_means(solver, system);
  launch_system_residual(linear->hierarchy->levels[0]->device,
                         sweep_of(solver, 0, solution.precision), &system);
}

bool scalar_mg_improve(const ScalarMg *solver, Field solution, Field rhs, double reduction) {
  Linear linear = scalar_mg_linear(solver);
  linear.bottom =
      linear_diffusion_bottom(linear.hierarchy, solver->weights.nu_dt + solver->eddy_nu_dt);
  return linear_improve(&linear, find_defect, solution, rhs, reduction);
}

typedef void CoarseningLaunch(Device *, Sweep, const ScalarCoarsening *);

static void launch_on_level(const ScalarLevels *scalar_levels, int n, CoarseningLaunch *launch,
                            Field profile, Field to) {
  const Level *level = scalar_levels->hierarchy->levels[n];
  launch(level->device, level_sweep(level, PRECISION_SINGLE),
         &(ScalarCoarsening){.coeffs = scalar_levels->levels[n], .profile = profile, .to = to});
}

// See prolongation_weights_create. A cell is active if it has fluid.
static void find_weights(const ScalarLevels *scalar_levels, int n, Field mask) {
  const GridTransfer *transfer = scalar_levels->hierarchy->transfers[n];
  level_fill(transfer->coarse, &mask, 1, 0);
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Level *coarse = transfer->coarse;
    launch_mark_dirichlet(
        coarse->device,
        with_box(level_sweep(coarse, PRECISION_SINGLE), level_boundary_faces(coarse, axis, side)),
        &(MarkDirichlet){.conductance = scalar_levels->levels[n + 1].conductance[axis],
                         .to = mask,
                         .axis = axis,
                         .side = side});
  }
  launch_on_level(scalar_levels, n + 1, launch_mark_fluid, mask, mask);
  level_exchange(transfer->coarse, &mask, 1, 1);
  level_fill(transfer->fine, &scalar_levels->weights[n], 1, 0);
  transfer_add_scalar(transfer, mask, scalar_levels->weights[n], 1, NULL);
  launch_on_level(scalar_levels, n, launch_invert_in_fluid, scalar_levels->weights[n],
                  scalar_levels->weights[n]);
}

// Fits the coarse sink K so that it removes as much from the test profile p as the fine one does.
// With the restriction R and the fluid fraction f:
//
//   K_coarse = f_coarse R(K_fine p) / R(f_fine p)
//
// A plain mean of K would overestimate the sink, since p is small next to a Dirichlet wall.
static void fit_wall_coeff(const ScalarLevels *scalar_levels, int n, const LinearFields *scratch,
                           double diffusivity) {
  const GridTransfer *transfer = scalar_levels->hierarchy->transfers[n];
  const LinearFields *fine = &scratch[n], *coarse = fine + 1;
  const ScalarMg solver = {.scalar_levels = scalar_levels,
                           .fields = scratch,
                           .weights = {.nu_dt = diffusivity, .wall_coeff_weight = 1}};
  const Linear linear = scalar_mg_linear(&solver);
  level_fill(transfer->fine, &fine->rhs, 1, 0);
  level_fill(transfer->fine, &fine->solution, 1, 1);
  linear_smooth(&linear, n, PROFILE_SWEEPS, false);
  launch_on_level(scalar_levels, n, launch_profile_times_sink, fine->solution, fine->residual);
  transfer_restrict_cells(transfer, fine->residual, scalar_levels->levels[n + 1].wall_coeff);
  launch_on_level(scalar_levels, n, launch_profile_times_fluid, fine->solution, fine->residual);
  transfer_restrict_cells(transfer, fine->residual, coarse->rhs);
  launch_on_level(scalar_levels, n + 1, launch_sink_over_profile, coarse->rhs,
                  scalar_levels->levels[n + 1].wall_coeff);
}

static void coarsen_geometry(const ScalarLevels *scalar_levels, const LinearFields *scratch) {
  const Hierarchy *hierarchy = scalar_levels->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const ScalarCoefficients *fine = &scalar_levels->levels[n], *coarse = fine + 1;
    transfer_restrict_fluxes(hierarchy->transfers[n], fine->conductance, coarse->conductance);
    transfer_restrict_cells(hierarchy->transfers[n], fine->solid_fraction, coarse->solid_fraction);
    find_weights(scalar_levels, n, scratch[n + 1].solution);
  }
}

void scalar_mg_update_conductances(const ScalarLevels *scalar_levels) {
  const ScalarCoefficients *levels = scalar_levels->levels;
  for (int n = 0; n + 1 < scalar_levels->hierarchy->count; n++)
    transfer_restrict_fluxes(scalar_levels->hierarchy->transfers[n], levels[n].conductance,
                             levels[n + 1].conductance);
}

void scalar_mg_update_coefficients(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                                   double diffusivity) {
  const Hierarchy *hierarchy = scalar_levels->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++)
    fit_wall_coeff(scalar_levels, n, scratch, diffusivity);
  linear_clear(hierarchy, scratch);
}

void scalar_mg_coarsen(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                       double diffusivity) {
  coarsen_geometry(scalar_levels, scratch);
  scalar_mg_update_coefficients(scalar_levels, scratch, diffusivity);
}
