#include "fas/scalar_fas.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"
#include "models/buoyancy.h"
#include "scalar/backflow.h"
#include "scalar/conjugate_steps.h"

enum { SWEEPS = 2 };

static bool is_buoyant(const Case *config, int scalar) {
  return buoyancy_coeff(config, scalar, 0) != 0 || buoyancy_coeff(config, scalar, 1) != 0 ||
         buoyancy_coeff(config, scalar, 2) != 0;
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
                         const Hierarchy *hierarchy, int level_count, Arena *arena, Error *error) {
  const Precision precision = scalars->config->solver.precision;
  *scalar_fas = (ScalarFas){.scalars = scalars,
                            .velocity = velocity,
                            .hierarchy = hierarchy,
                            .level_count = level_count,
                            .mixed_scalar = NO_SCALAR};
  if (scalars->count > 0) scalar_mg_create_mixing(&scalar_fas->mixing, hierarchy);
  TRY(sort_scalars(scalar_fas, arena, error));
  TRY_ALLOC(arena, scalar_fas->coeffs, scalars->count, error);
  for (int n = 0; n < level_count; n++) {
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
    scalar_mg_create(&scalar_fas->coeffs[n], hierarchy, &scalars->items[n].bc.coeffs);
    if (scalars->items[n].conjugate)
      TRY(conjugate_create_solver(scalars->items[n].conjugate, hierarchy, arena, error));
  }
  for (int n = 0; n < hierarchy->count && scalars->count > 0; n++) {
    scalar_fas->work[n] = linear_fields(hierarchy->levels[n], PRECISION_SINGLE);
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, scalar_fas->single_flux[n], AXES);
  }
  return scalar_nullspace_create(&scalar_fas->nullspace, scalars, scalar_fas->sources[0], arena,
                                 error);
}

static Device *device_of(const ScalarFas *scalar_fas) { return scalar_fas->scalars->level->device; }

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
static void update_source(ScalarFas *scalar_fas, int scalar) {
  const Scalars *scalars = scalar_fas->scalars;
  const Scalar *own = &scalars->items[scalar];
  const Field source = scalar_fas->sources[0][scalar];
  const SourceInput input = source_input(scalar_fas);
  level_fill(scalars->level, &source, 1, 0);
  scalar_sources_add_su(&own->sources, EXPLICIT_SOURCES, &input, 1, source);
  scalar_sources_add_su(&own->sources, IMPLICIT_SOURCES, &input, 1, source);
  launch_times_fluid(device_of(scalar_fas), sweep_of(scalar_fas, 0),
                     &(ByFluid){.from = source,
                                .solid_fraction = scalars->solid_fraction,
                                .to = source,
                                .constant = own->uniform_source});
  if (own->conjugate) conjugate_add_fluid_source(own->conjugate, own->value, source);
}

// Backflow with the mean of a buoyant scalar would upset a stratified outlet, so it needs a flow
// with a Richardson number g' H / U^2 of at most 1/4. Buoyancy alone gives U^2 <= 2 g' H.
static double least_speed_for_mixing(const Scalars *scalars, int scalar) {
  if (!is_buoyant(scalars->config, scalar)) return 0;
  double head = 0;
  for (int axis = 0; axis < AXES; axis++)
    head += buoyancy_gross_strength(scalars, axis) * axis_length(&scalars->config->grid.axis[axis]);
  return 2 * sqrt(head);
}

static void update_backflow(const ScalarFas *scalar_fas, int scalar) {
  const Scalars *scalars = scalar_fas->scalars;
  if (!level_is_open(scalars->level)) return;
  const Field *flux = advecting_flux_of(&scalars->advecting, scalar_fas->velocity);
  if (scalar_update_backflow(scalars, &scalars->items[scalar], flux,
                             least_speed_for_mixing(scalars, scalar)))
    scalar_mg_update_conductances(&scalar_fas->coeffs[scalar]);
}

void scalar_fas_update_diffusion(ScalarFas *scalar_fas) {
  const Scalars *scalars = scalar_fas->scalars;
  for (int n = 0; n < scalars->count && scalars_are_turbulent(scalars->config); n++) {
    scalar_mg_update_conductances(&scalar_fas->coeffs[n]);
    scalar_mg_update_coefficients(&scalar_fas->coeffs[n], scalar_fas->work,
                                  scalars->items[n].equation->diffusivity);
    update_source(scalar_fas, n);
    scalar_nullspace_balance(&scalar_fas->nullspace, n);
  }
}

void scalar_fas_update_coefficients(ScalarFas *scalar_fas, int scalar) {
  update_backflow(scalar_fas, scalar);
  const Scalar *own = &scalar_fas->scalars->items[scalar];
  if (own->sources.depend_on_solution) update_source(scalar_fas, scalar);
  if (own->conjugate) scalar_nullspace_balance(&scalar_fas->nullspace, scalar);
  if (!own->sources.has_renewed_sink) return;
  const SourceInput input = source_input(scalar_fas);
  scalar_update_sink(own, &input);
  scalar_mg_update_coefficients(&scalar_fas->coeffs[scalar], scalar_fas->work,
                                own->equation->diffusivity);
}

Status scalar_fas_start(ScalarFas *scalar_fas, Error *error) {
  const Scalars *scalars = scalar_fas->scalars;
  for (int n = 0; n < scalars->count; n++) {
    scalar_mg_coarsen(&scalar_fas->coeffs[n], scalar_fas->work,
                      scalars->items[n].equation->diffusivity);
    update_source(scalar_fas, n);
  }
  return scalar_nullspace_start(&scalar_fas->nullspace, error);
}

void scalar_fas_clear(ScalarFas *scalar_fas) {
  const int count = scalar_fas->scalars->count;
  if (count == 0) return;
  linear_clear(scalar_fas->hierarchy, scalar_fas->work);
  for (int n = 0; n < count; n++)
    if (scalar_fas->scalars->items[n].conjugate)
      conjugate_mg_clear(&scalar_fas->scalars->items[n].conjugate->solver);
  for (int n = 1; n < scalar_fas->level_count; n++) {
    level_fill(scalar_fas->hierarchy->levels[n], scalar_fas->values[n], count, 0);
    level_fill(scalar_fas->hierarchy->levels[n], scalar_fas->sources[n], count, 0);
  }
}

void scalar_fas_clip_initial_values(ScalarFas *scalar_fas) {
  scalar_nullspace_clip(&scalar_fas->nullspace);
  scalars_after_restart(scalar_fas->scalars);
}

void scalar_fas_set_velocity(ScalarFas *scalar_fas, int level, const Field velocity[AXES],
                             ScalarMethod method) {
  const Hierarchy *hierarchy = scalar_fas->hierarchy;
  const Field *flux =
      level == 0 ? advecting_flux_of(&scalar_fas->scalars->advecting, velocity) : velocity;
  scalar_fas->flux[level] = flux;
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(device_of(scalar_fas), stored_sweep(scalar_fas, level),
                          &(Copy){.from = flux[axis], .to = scalar_fas->single_flux[level][axis]});
  for (int n = level; method == SCALAR_BY_CYCLE && n + 1 < hierarchy->count; n++)
    transfer_restrict_fluxes(hierarchy->transfers[n], scalar_fas->single_flux[n],
                             scalar_fas->single_flux[n + 1]);
}

void scalar_fas_begin_mixing(ScalarFas *scalar_fas, int top, int scalar) {
  scalar_fas->mixed_scalar = scalar;
  if (top == 0) update_backflow(scalar_fas, scalar);
  scalar_mg_add_mixing(&scalar_fas->mixing, &scalar_fas->coeffs[scalar],
                       (const Field(*)[AXES])scalar_fas->single_flux, top,
                       scalar_fas->work[top].residual,
                       scalar_fas->scalars->items[scalar].equation->diffusivity);
}

void scalar_fas_end_mixing(ScalarFas *scalar_fas) { scalar_fas->mixed_scalar = NO_SCALAR; }

static const ScalarLevels *active_coeffs(const ScalarFas *scalar_fas, int scalar) {
  return scalar == scalar_fas->mixed_scalar ? &scalar_fas->mixing.scalar_levels
                                            : &scalar_fas->coeffs[scalar];
}

static ScalarResidual equation_of(const ScalarFas *scalar_fas, int level, int scalar) {
  const Scalar *own = &scalar_fas->scalars->items[scalar];
  ScalarResidual args = {.transport = scalar_transport(own, scalar_fas->values[level][scalar],
                                                       scalar_fas->flux[level]),
                         .source = scalar_fas->sources[level][scalar],
                         .residual = scalar_fas->work[level].rhs,
                         .scale = 1};
  args.transport.coeffs = active_coeffs(scalar_fas, scalar)->levels[level];
  if (level > 0 && own->equation->convection != CONVECTION_UPWIND)
    args.transport.central = scalar_fas->coarse_central;
  return args;
}

// Puts `scale` times the residual in the level's `work.rhs`.
static void find_residual(ScalarFas *scalar_fas, int level, int scalar, double scale) {
  const Convection convection = scalar_fas->scalars->items[scalar].equation->convection;
  const Scheme scheme = level == 0 ? scheme_of(convection) : SCHEME_BLENDED;
  ScalarResidual args = equation_of(scalar_fas, level, scalar);
  args.scale = scale;
  launch_scalar_residual(device_of(scalar_fas),
                         with_variant(sweep_of(scalar_fas, level), BY_SCHEME(scheme)), &args);
  if (scalar_fas->inverse_step == 0) return;
  const Field *old = level == 0 ? scalar_fas->old_values : scalar_fas->restricted[level];
  launch_scalar_inertia(device_of(scalar_fas), sweep_of(scalar_fas, level),
                        &(ScalarInertia){.value = args.transport.value,
                                         .old_value = old[scalar],
                                         .solid_fraction = args.transport.coeffs.solid_fraction,
                                         .residual = args.residual,
                                         .inverse_step = scale * scalar_fas->inverse_step});
}

// The time derivative's coefficient is too small to slow anything, but keeps every diagonal
// coefficient above zero.
static ScalarMg solver_of(const ScalarFas *scalar_fas, int scalar) {
  const double diffusivity = scalar_fas->scalars->items[scalar].equation->diffusivity;
  const double longest = grid_longest_side(&scalar_fas->scalars->level->shape.grid);
  return (ScalarMg){.scalar_levels = active_coeffs(scalar_fas, scalar),
                    .fields = scalar_fas->work,
                    .velocity = scalar_fas->single_flux,
                    .weights = {.inertia = 1e-3 * diffusivity / (longest * longest),
                                .nu_dt = diffusivity,
                                .wall_coeff_weight = 1}};
}

static void fill_ghosts(ScalarFas *scalar_fas, int level, int scalar) {
  const Field *value = &scalar_fas->values[level][scalar];
  if (level == 0)
    scalar_fill_ghosts(scalar_fas->scalars, &scalar_fas->scalars->items[scalar], *value);
  else
    level_exchange(scalar_fas->hierarchy->levels[level], value, 1, 1);
}

// phi += dphi, where A_upwind dphi = r. Only convection needs under-relaxation, which sweeps get by
// a larger diagonal. The coarser levels of a V-cycle would not feel a larger diagonal, so a V-cycle
// scales the residual instead.
void scalar_fas_step(ScalarFas *scalar_fas, int level, int scalar, ScalarMethod method) {
  const bool is_cycle = method == SCALAR_BY_CYCLE;
  ScalarMg solver = solver_of(scalar_fas, scalar);
  if (is_buoyant(scalar_fas->scalars->config, scalar))
    solver.weights.inertia += scalar_fas->buoyant_damping;
  if (!is_cycle) solver.weights.excess = 1 / scalar_fas->relaxation - 1;
  find_residual(scalar_fas, level, scalar, is_cycle ? scalar_fas->relaxation : 1);
  const Linear linear = scalar_mg_linear(&solver);
  if (is_cycle)
    linear_cycle(&linear, level, true);
  else
    linear_smooth(&linear, level, SWEEPS, true);
  launch_add_single(
      device_of(scalar_fas), sweep_of(scalar_fas, level),
      &(Copy){.from = scalar_fas->work[level].solution, .to = scalar_fas->values[level][scalar]});
  fill_ghosts(scalar_fas, level, scalar);
}

// A coarse cell gets the mean over its fluid. FAS converges with any coarse values, so single
// precision is enough.
static void restrict_values(ScalarFas *scalar_fas, int level, int scalar) {
  const GridTransfer *transfer = scalar_fas->hierarchy->transfers[level];
  const ScalarCoefficients *fine = &scalar_fas->coeffs[scalar].levels[level], *coarse = fine + 1;
  const Field content = scalar_fas->work[level].residual;
  const Field value = scalar_fas->values[level + 1][scalar];
  const double lowest = level == 0 ? scalar_fas->scalars->items[scalar].range.lowest : 0;
  launch_times_fluid_to_single(device_of(scalar_fas), sweep_of(scalar_fas, level),
                               &(ByFluid){.from = scalar_fas->values[level][scalar],
                                          .solid_fraction = fine->solid_fraction,
                                          .to = content,
                                          .constant = -lowest});
  transfer_restrict_cells(transfer, content, value);
  launch_over_fluid(
      device_of(scalar_fas), sweep_of(scalar_fas, level + 1),
      &(ByFluid){.from = value, .solid_fraction = coarse->solid_fraction, .to = value});
  fill_ghosts(scalar_fas, level + 1, scalar);
  level_copy(transfer->coarse, &value, &scalar_fas->restricted[level + 1][scalar], 1);
}

void scalar_fas_restrict(ScalarFas *scalar_fas, int level, int scalar) {
  restrict_values(scalar_fas, level, scalar);
  find_residual(scalar_fas, level, scalar, 1);
  transfer_restrict_cells(scalar_fas->hierarchy->transfers[level], scalar_fas->work[level].rhs,
                          scalar_fas->work[level + 1].rhs);
  const ScalarResidual coarse = equation_of(scalar_fas, level + 1, scalar);
  launch_scalar_coarse_source(device_of(scalar_fas), sweep_of(scalar_fas, level + 1), &coarse);
}

void scalar_fas_prolong_correction(ScalarFas *scalar_fas, int level, int scalar, double weight) {
  const Field change = scalar_fas->restricted[level + 1][scalar];
  launch_difference(device_of(scalar_fas), stored_sweep(scalar_fas, level + 1),
                    &(Copy){.from = scalar_fas->values[level + 1][scalar], .to = change});
  transfer_add_scalar(scalar_fas->hierarchy->transfers[level], change,
                      scalar_fas->values[level][scalar], weight,
                      &scalar_fas->coeffs[scalar].weights[level]);
  fill_ghosts(scalar_fas, level, scalar);
}

// Returns the scalar whose mixing was under way, or NO_SCALAR.
static int linearise_conjugate(ScalarFas *scalar_fas, int scalar, SteadyConjugate *steady) {
  const int mixed = scalar_fas->mixed_scalar;
  if (mixed != scalar) {
    scalar_fas_set_velocity(scalar_fas, 0, scalar_fas->velocity, SCALAR_BY_CYCLE);
    scalar_fas_begin_mixing(scalar_fas, 0, scalar);
  }
  find_residual(scalar_fas, 0, scalar, 1);
  *steady = (SteadyConjugate){.fluid = scalar_fas->values[0][scalar],
                              .residual = scalar_fas->work[0].rhs,
                              .levels = active_coeffs(scalar_fas, scalar),
                              .velocity = (const Field(*)[AXES])scalar_fas->single_flux};
  return mixed;
}

void scalar_fas_correct_conjugate(ScalarFas *scalar_fas, int scalar) {
  Conjugate *conjugate = scalar_fas->scalars->items[scalar].conjugate;
  if (!conjugate) return;
  fill_ghosts(scalar_fas, 0, scalar);
  update_source(scalar_fas, scalar);
  scalar_nullspace_balance(&scalar_fas->nullspace, scalar);
  SteadyConjugate steady;
  const int mixed = linearise_conjugate(scalar_fas, scalar, &steady);
  if (is_buoyant(scalar_fas->scalars->config, scalar)) steady.damping = scalar_fas->buoyant_damping;
  conjugate_correct(conjugate, &steady, scalar_fas->relaxation);
  scalar_fas->mixed_scalar = mixed;
}

// A good conductor's residuals say little of its error, so that is estimated by a cycle.
static ScalarResiduals with_conjugate(ScalarFas *scalar_fas, int scalar, ScalarResiduals of_fluid) {
  const Scalar *own = &scalar_fas->scalars->items[scalar];
  if (!own->conjugate) return of_fluid;
  SteadyConjugate steady;
  const int mixed = linearise_conjugate(scalar_fas, scalar, &steady);
  const double error = conjugate_error(own->conjugate, &steady);
  scalar_fas->mixed_scalar = mixed;
  const double length = grid_longest_side(&scalar_fas->scalars->level->shape.grid);
  return (ScalarResiduals){of_fluid.rms + error * own->equation->diffusivity / (length * length),
                           fmax(of_fluid.jacobi_step, error)};
}

ScalarResiduals scalar_fas_residuals(ScalarFas *scalar_fas, int scalar) {
  const Level *level = scalar_fas->scalars->level;
  const ScalarMg solver = solver_of(scalar_fas, scalar);
  const ScalarSystem system = scalar_mg_system(&solver, 0);
  find_residual(scalar_fas, 0, scalar, 1);
  const Reduction norms = level_combine(
      level, reduce_system_norms(level->device, level_sweep(level, PRECISION_SINGLE), &system));
  return with_conjugate(
      scalar_fas, scalar,
      (ScalarResiduals){.rms = sqrt(reduction_sum(&norms, 0) / grid_volume(&level->shape.grid)),
                        .jacobi_step = reduction_maximum(&norms, 0)});
}

// The added term 0.1 diffusivity x / L^2, for the longest side L, gives the equation a solution in
// a region with only Neumann conditions too.
double scalar_fas_diffusive_response(ScalarFas *scalar_fas, int scalar) {
  ScalarMg solver = solver_of(scalar_fas, scalar);
  solver.velocity = NULL;
  solver.weights.inertia *= 100;
  solver.weights.region = scalar_fas->scalars->region;
  solver.regions = scalar_fas->nullspace.regions;
  find_residual(scalar_fas, 0, scalar, 1);
  return scalar_mg_largest_response(&solver);
}

double scalar_fas_upwind_response(ScalarFas *scalar_fas, int scalar) {
  scalar_fas_set_velocity(scalar_fas, 0, scalar_fas->velocity, SCALAR_BY_CYCLE);
  scalar_fas_begin_mixing(scalar_fas, 0, scalar);
  ScalarMg solver = solver_of(scalar_fas, scalar);
  solver.weights.inertia *= 100;
  solver.weights.region = scalar_fas->scalars->region;
  solver.regions = scalar_fas->nullspace.regions;
  find_residual(scalar_fas, 0, scalar, 1);
  const double response = scalar_mg_largest_response(&solver);
  scalar_fas_end_mixing(scalar_fas);
  return response;
}
