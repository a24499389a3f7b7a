#include "viscous/viscous_solver.h"

#include "kernels/viscous/table.h"

// The equation is for a change, so what a solve leaves is made up in later stages.
static const double REDUCTION = 1e-3;

enum { MOST_CYCLES = 20 };

// The Schur complement of div(nu grad) is at most 3 / nu where the viscosity jumps. This fraction
// of the rotational term (Timmermans, Minev & van de Vosse 1996) thus never overcorrects by twice.
static const double ROTATIONAL_FRACTION = 0.5;

static const Level *level_of(const ViscousSolver *solver, int n) {
  return solver->levels->ib_levels->hierarchy->levels[n];
}

static Sweep sweep_of(const Level *level, Precision precision, int axis) {
  return with_variant(with_box(level_sweep(level, precision), level_unknowns(level, axis)),
                      ON_AXIS(axis));
}

static CutSystem system_of(const ViscousSolver *solver, int n, int axis) {
  const IBFields *ib = &solver->levels->ib_levels->levels[n];
  CutSystem system = {.aperture = ib->aperture[axis],
                      .wall_coeff = ib->wall_coeff[axis],
                      .span = solver->tau,
                      .molecular = solver->levels->molecular,
                      .least_inertia = LEAST_INERTIA};
  memcpy(system.viscosity, solver->levels->levels[n].faces[axis], sizeof system.viscosity);
  if (!solver->scratch) return system;
  system.solution = solver->scratch[n].solution;
  system.rhs = solver->scratch[n].rhs;
  system.residual = solver->scratch[n].residual;
  return system;
}

static void update_explicitly(const ViscousSolver *solver, const Field impulse[AXES],
                              const Field flux[AXES], bool is_free) {
  const Level *level = level_of(solver, 0);
  for (int axis = 0; axis < AXES; axis++) {
    CutUpdate args = {.system = system_of(solver, 0, axis), .weight = is_free ? 0 : 1};
    args.system.impulse = impulse[axis];
    args.system.flux = flux[axis];
    if (is_free) args.system.least_inertia = 0;
    launch_cut_explicit_update(level->device, sweep_of(level, flux->precision, axis), &args);
  }
}

void viscous_solve_explicitly(const ViscousSolver *solver, const Field impulse[AXES],
                              const Field flux[AXES]) {
  update_explicitly(solver, impulse, flux, false);
}

void viscous_find_free_response(const ViscousSolver *solver, const Field impulse[AXES]) {
  update_explicitly(solver, impulse, impulse, true);
}

static void relax(const Linear *linear, int n, Colour colour) {
  const Level *level = linear->hierarchy->levels[n];
  const CutSystem system = system_of(linear->coefficients, n, linear->staggered);
  if (colour == COLOUR_BOTH) level_fill(level, &system.solution, 1, 0);
  launch_cut_system_relax(level->device,
                          with_colour(sweep_of(level, PRECISION_SINGLE, linear->staggered),
                                      colour == COLOUR_BOTH ? COLOUR_RED : colour),
                          &system);
}

static void find_residual(const Linear *linear, int n) {
  const Level *level = linear->hierarchy->levels[n];
  const CutSystem system = system_of(linear->coefficients, n, linear->staggered);
  launch_cut_system_residual(level->device, sweep_of(level, PRECISION_SINGLE, linear->staggered),
                             &system);
}

// The cycles end early if one fails to reduce the residual, as at its rounding error.
static void iterate(const Linear *linear, double first) {
  double residual = INFINITY;
  for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
    const double before = residual;
    linear_cycle(linear, 0, cycle == 0);
    find_residual(linear, 0);
    residual = level_largest(linear->hierarchy->levels[0], linear->fields->residual);
    if (!(residual > REDUCTION * first && residual < before)) return;
  }
}

static bool solve_component(const ViscousSolver *solver, int axis, Field impulse, Field flux) {
  const Level *level = level_of(solver, 0);
  const Hierarchy *hierarchy = solver->levels->ib_levels->hierarchy;
  const Linear linear = {
      .hierarchy = hierarchy,
      .fields = solver->scratch,
      .staggered = axis,
      .bottom = linear_diffusion_bottom(hierarchy, solver->tau * solver->largest_viscosity),
      .relax = relax,
      .find_residual = find_residual,
      .coefficients = solver,
      .ib_levels = solver->levels->ib_levels};
  CutSystem system = system_of(solver, 0, axis);
  system.impulse = impulse;
  system.flux = flux;
  const Sweep sweep = sweep_of(level, flux.precision, axis);
  launch_cut_implicit_rhs(level->device, sweep, &system);
  const double first = level_largest(level, system.rhs);
  if (first == 0 || !isfinite(first)) return first == 0;
  iterate(&linear, first);
  launch_cut_implicit_update(level->device, sweep, &system);
  // The pressure solver shares the scratch fields, and needs zeros beyond open faces.
  for (int n = 0; n <= linear.bottom; n++)
    level_clear_open_ghosts(hierarchy->levels[n], solver->scratch[n].solution);
  return true;
}

bool viscous_solve_implicitly(const ViscousSolver *solver, const Field impulse[AXES],
                              const Field flux[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    if (!solve_component(solver, axis, impulse[axis], flux[axis])) return false;
  return true;
}

void viscous_add_pressure(const ViscousSolver *solver, Field divergence, double kept, Field to) {
  const Level *level = level_of(solver, 0);
  launch_viscous_pressure(level->device, level_sweep(level, PRECISION_SINGLE),
                          &(ViscousPressure){.to = to,
                                             .divergence = divergence,
                                             .viscosity = solver->levels->levels[0].centres,
                                             .kept = kept,
                                             .weight = ROTATIONAL_FRACTION * solver->tau});
}
