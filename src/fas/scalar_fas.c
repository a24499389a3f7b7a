#include "fas/scalar_fas.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

enum { SWEEPS = 2 };

static bool is_buoyant(const Case *config, int n) {
  return buoyancy_coeff(config, n, 0) != 0 || buoyancy_coeff(config, n, 1) != 0 ||
         buoyancy_coeff(config, n, 2) != 0;
}

static Status sort_scalars(ScalarFas *scalar_fas, Arena *arena, Error *error) {
  const Case *config = scalar_fas->scalars->config;
  TRY_ALLOC(arena, scalar_fas->buoyant.items, config->equations.count, error);
  TRY_ALLOC(arena, scalar_fas->passive.items, config->equations.count, error);
  for (int n = 0; n < config->equations.count; n++) {
    ScalarSet *set = is_buoyant(config, n) ? &scalar_fas->buoyant : &scalar_fas->passive;
    set->items[set->count++] = n;
  }
  return STATUS_OK;
}

Status scalar_fas_create(ScalarFas *scalar_fas, Scalars *scalars, const Field velocity[AXES],
                         const Hierarchy *hierarchy, int levels, Arena *arena, Error *error) {
  const Precision precision = scalars->config->solver.precision;
  *scalar_fas = (ScalarFas){scalars, velocity, .hierarchy = hierarchy, .mixed_scalar = NO_SCALAR};
  if (scalars->count > 0) scalar_mg_create_mixing(&scalar_fas->mixed, hierarchy);
  TRY(sort_scalars(scalar_fas, arena, error));
  TRY_ALLOC(arena, scalar_fas->scalar_levels, scalars->count, error);
  for (int n = 0; n < levels; n++) {
    const Level *level = hierarchy->levels[n];
    TRY_ALLOC(arena, scalar_fas->values[n], scalars->count, error);
    TRY_ALLOC(arena, scalar_fas->sources[n], scalars->count, error);
    TRY_ALLOC(arena, scalar_fas->restricted[n], scalars->count, error);
    level_cleared_fields(level, precision, scalar_fas->sources[n], scalars->count);
    if (n == 0) continue;
    level_cleared_fields(level, precision, scalar_fas->values[n], scalars->count);
    level_cleared_fields(level, precision, scalar_fas->restricted[n], scalars->count);
  }
  for (int n = 0; n < scalars->count; n++) {
    scalar_fas->values[0][n] = scalars->items[n].value;
    scalar_mg_create(&scalar_fas->scalar_levels[n], hierarchy, &scalars->items[n].bc.coeffs);
  }
  for (int n = 0; n < hierarchy->count && scalars->count > 0; n++) {
    scalar_fas->work[n] = linear_fields(hierarchy->levels[n], PRECISION_SINGLE);
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, scalar_fas->frozen[n], AXES);
  }
  return scalar_nullspace_create(&scalar_fas->nullspace, scalars, scalar_fas->sources[0], arena,
                                 error);
}

static Sweep sweep_of(const ScalarFas *scalar_fas, int level) {
  return level_sweep(scalar_fas->hierarchy->levels[level],
                     scalar_fas->scalars->config->solver.precision);
}

static Sweep stored_sweep(const ScalarFas *scalar_fas, int level) {
  return with_box(sweep_of(scalar_fas, level), scalar_fas->hierarchy->levels[level]->layout.stored);
}

static SourceInput source_input(const ScalarFas *scalar_fas) {
  return (SourceInput){.velocity = scalar_fas->velocity, .scalars = scalar_fas->values[0]};
}

// The finest level's source is Su, per unit volume of the whole cell.
static void gather_source(const ScalarFas *scalar_fas, int n) {
  const Level *level = scalar_fas->scalars->level;
  const Scalar *scalar = &scalar_fas->scalars->items[n];
  const Field source = scalar_fas->sources[0][n];
  const SourceInput input = source_input(scalar_fas);
  level_fill(level, &source, 1, 0);
  scalar_sources_add_su(&scalar->sources, EXPLICIT_SOURCES, &input, 1, source);
  scalar_sources_add_su(&scalar->sources, IMPLICIT_SOURCES, &input, 1, source);
  launch_times_fluid(level->device, sweep_of(scalar_fas, 0),
                     &(ByFluid){.from = source,
                                .solid_fraction = scalar_fas->scalars->solid_fraction,
                                .to = source,
                                .constant = scalar->uniform_source});
}

void scalar_fas_update_coefficients(const ScalarFas *scalar_fas, int n) {
  const Scalar *scalar = &scalar_fas->scalars->items[n];
  if (scalar->sources.depend_on_solution) gather_source(scalar_fas, n);
  if (!scalar->sources.has_renewed_sink) return;
  const SourceInput input = source_input(scalar_fas);
  scalar_update_sink(scalar, &input);
  scalar_mg_update_coefficients(&scalar_fas->scalar_levels[n], scalar_fas->work,
                                scalar->equation->diffusivity);
}

Status scalar_fas_start(const ScalarFas *scalar_fas, Error *error) {
  const Scalars *scalars = scalar_fas->scalars;
  for (int n = 0; n < scalars->count; n++) {
    scalar_mg_coarsen(&scalar_fas->scalar_levels[n], scalar_fas->work,
                      scalars->items[n].equation->diffusivity);
    gather_source(scalar_fas, n);
  }
  return scalar_nullspace_start(&scalar_fas->nullspace, error);
}

void scalar_fas_clear(const ScalarFas *scalar_fas, int levels) {
  const int count = scalar_fas->scalars->count;
  if (count == 0) return;
  linear_clear(scalar_fas->hierarchy, scalar_fas->work);
  for (int n = 1; n < levels; n++) {
    level_fill(scalar_fas->hierarchy->levels[n], scalar_fas->values[n], count, 0);
    level_fill(scalar_fas->hierarchy->levels[n], scalar_fas->sources[n], count, 0);
  }
}

void scalar_fas_guess(const ScalarFas *scalar_fas) {
  scalar_nullspace_guess(&scalar_fas->nullspace);
  scalars_after_restart(scalar_fas->scalars);
}

void scalar_fas_add_mixing(ScalarFas *scalar_fas, int top, int scalar) {
  scalar_fas->mixed_scalar = scalar;
  if (scalar == NO_SCALAR) return;
  scalar_mg_add_mixing(&scalar_fas->mixed, &scalar_fas->scalar_levels[scalar],
                       (const Field(*)[AXES])scalar_fas->frozen, top,
                       scalar_fas->work[top].residual,
                       scalar_fas->scalars->items[scalar].equation->diffusivity);
}

static const ScalarLevels *scalar_mg_of(const ScalarFas *scalar_fas, int n) {
  return n == scalar_fas->mixed_scalar ? &scalar_fas->mixed.scalar_levels
                                       : &scalar_fas->scalar_levels[n];
}

static ScalarResidual equation_of(const ScalarFas *scalar_fas, int level, int n) {
  ScalarResidual args = {.transport = scalar_transport(&scalar_fas->scalars->items[n],
                                                       scalar_fas->values[level][n],
                                                       scalar_fas->flux[level]),
                         .source = scalar_fas->sources[level][n],
                         .residual = scalar_fas->work[level].rhs,
                         .scale = 1};
  args.transport.coeffs = scalar_mg_of(scalar_fas, n)->levels[level];
  if (level > 0 && scalar_fas->scalars->items[n].equation->convection != CONVECTION_UPWIND)
    args.transport.central = scalar_fas->coarse_central;
  return args;
}

static void find_residual(const ScalarFas *scalar_fas, int level, int n, ScalarResidual args) {
  const Scheme scheme =
      level == 0 ? scheme_of(scalar_fas->scalars->items[n].equation->convection) : SCHEME_BLENDED;
  launch_scalar_residual(scalar_fas->scalars->level->device,
                         with_variant(sweep_of(scalar_fas, level), BY_SCHEME(scheme)), &args);
  if (scalar_fas->inverse_step == 0) return;
  const Field *old = level == 0 ? scalar_fas->old_values : scalar_fas->restricted[level];
  launch_scalar_inertia(scalar_fas->scalars->level->device, sweep_of(scalar_fas, level),
                        &(ScalarInertia){.value = args.transport.value,
                                         .old_value = old[n],
                                         .solid_fraction = args.transport.coeffs.solid_fraction,
                                         .residual = args.residual,
                                         .inverse_step = args.scale * scalar_fas->inverse_step});
}

void scalar_fas_freeze(ScalarFas *scalar_fas, int level, const Field velocity[AXES], bool solves) {
  const Field *flux =
      level == 0 ? advecting_flux_of(&scalar_fas->scalars->advecting, velocity) : velocity;
  scalar_fas->flux[level] = flux;
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(scalar_fas->scalars->level->device, stored_sweep(scalar_fas, level),
                          &(Copy){.from = flux[axis], .to = scalar_fas->frozen[level][axis]});
  for (int n = level; solves && n + 1 < scalar_fas->hierarchy->count; n++)
    transfer_restrict_fluxes(scalar_fas->hierarchy->transfers[n], scalar_fas->frozen[n],
                             scalar_fas->frozen[n + 1]);
}

// Too small to slow anything, the least inertia keeps every diagonal above zero.
static ScalarMg solver_of(const ScalarFas *scalar_fas, int n) {
  const TransportEquation *scalar = scalar_fas->scalars->items[n].equation;
  const double longest = grid_longest_side(&scalar_fas->scalars->config->grid);
  return (ScalarMg){scalar_mg_of(scalar_fas, n),
                    scalar_fas->work,
                    scalar_fas->frozen,
                    {.inertia = 1e-3 * scalar->diffusivity / (longest * longest),
                     .nu_dt = scalar->diffusivity,
                     .wall_coeff_weight = 1}};
}

static void complete(const ScalarFas *scalar_fas, int level, int n) {
  if (level == 0)
    scalar_fill_ghosts(scalar_fas->scalars, &scalar_fas->scalars->items[n],
                       scalar_fas->values[0][n]);
  else
    level_exchange(scalar_fas->hierarchy->levels[level], &scalar_fas->values[level][n], 1, 1);
}

// Only convection needs under-relaxation. Coarser levels would not feel that of the diagonal, so a
// cycle takes a share of the residual instead.
void scalar_fas_step(const ScalarFas *scalar_fas, int level, int n, bool solves) {
  ScalarResidual equation = equation_of(scalar_fas, level, n);
  ScalarMg solver = solver_of(scalar_fas, n);
  if (is_buoyant(scalar_fas->scalars->config, n))
    solver.weights.inertia += scalar_fas->inverse_time;
  if (solves)
    equation.scale = scalar_fas->relaxation;
  else
    solver.weights.excess = 1 / scalar_fas->relaxation - 1;
  find_residual(scalar_fas, level, n, equation);
  const Linear linear = scalar_mg_linear(&solver);
  if (solves)
    linear_cycle(&linear, level, true);
  else
    linear_smooth(&linear, level, SWEEPS, true);
  launch_add_single(
      scalar_fas->scalars->level->device, sweep_of(scalar_fas, level),
      &(Copy){.from = scalar_fas->work[level].solution, .to = scalar_fas->values[level][n]});
  complete(scalar_fas, level, n);
}

// A coarse cell has the mean over its fluid. Any values would do, so single precision does.
static void restrict_values(const ScalarFas *scalar_fas, int level, int n) {
  const GridTransfer *transfer = scalar_fas->hierarchy->transfers[level];
  const ScalarCoefficients *fine = &scalar_fas->scalar_levels[n].levels[level], *coarse = fine + 1;
  const Field content = scalar_fas->work[level].residual, value = scalar_fas->values[level + 1][n];
  const double lowest = level == 0 ? scalar_fas->scalars->items[n].range.lowest : 0;
  launch_times_fluid_to_single(transfer->fine->device, sweep_of(scalar_fas, level),
                               &(ByFluid){.from = scalar_fas->values[level][n],
                                          .solid_fraction = fine->solid_fraction,
                                          .to = content,
                                          .constant = -lowest});
  transfer_restrict_cells(transfer, content, value);
  launch_over_fluid(
      transfer->fine->device, sweep_of(scalar_fas, level + 1),
      &(ByFluid){.from = value, .solid_fraction = coarse->solid_fraction, .to = value});
  complete(scalar_fas, level + 1, n);
  level_copy(transfer->coarse, &value, &scalar_fas->restricted[level + 1][n], 1);
}

void scalar_fas_restrict(const ScalarFas *scalar_fas, int level, int n) {
  restrict_values(scalar_fas, level, n);
  find_residual(scalar_fas, level, n, equation_of(scalar_fas, level, n));
  transfer_restrict_cells(scalar_fas->hierarchy->transfers[level], scalar_fas->work[level].rhs,
                          scalar_fas->work[level + 1].rhs);
  const ScalarResidual coarse = equation_of(scalar_fas, level + 1, n);
  launch_scalar_coarse_source(scalar_fas->scalars->level->device, sweep_of(scalar_fas, level + 1),
                              &coarse);
}

void scalar_fas_prolong_correction(const ScalarFas *scalar_fas, int level, int n, double fraction) {
  const Field change = scalar_fas->restricted[level + 1][n];
  launch_difference(scalar_fas->scalars->level->device, stored_sweep(scalar_fas, level + 1),
                    &(Copy){.from = scalar_fas->values[level + 1][n], .to = change});
  transfer_add_scalar(scalar_fas->hierarchy->transfers[level], change, scalar_fas->values[level][n],
                      fraction, &scalar_fas->scalar_levels[n].weights[level]);
  complete(scalar_fas, level, n);
}

ScalarResiduals scalar_fas_measure(const ScalarFas *scalar_fas, int scalar) {
  const Level *level = scalar_fas->scalars->level;
  scalar_fas_update_coefficients(scalar_fas, scalar);
  const ScalarMg solver = solver_of(scalar_fas, scalar);
  const ScalarSystem system = scalar_mg_system(&solver, 0);
  find_residual(scalar_fas, 0, scalar, equation_of(scalar_fas, 0, scalar));
  const Reduction reduced = level_combine(
      level, reduce_system_norms(level->device, level_sweep(level, PRECISION_SINGLE), &system));
  return (ScalarResiduals){sqrt(reduction_sum(&reduced, 0) / grid_volume(&level->shape.grid)),
                           reduction_maximum(&reduced, 0)};
}

double scalar_fas_diffusive_response(const ScalarFas *scalar_fas, int scalar) {
  ScalarMg solver = solver_of(scalar_fas, scalar);
  solver.velocity = NULL;
  solver.weights.inertia *= 100;
  solver.weights.region = scalar_fas->scalars->region;
  solver.regions = scalar_fas->nullspace.regions;
  find_residual(scalar_fas, 0, scalar, equation_of(scalar_fas, 0, scalar));
  return scalar_mg_largest_response(&solver);
}
