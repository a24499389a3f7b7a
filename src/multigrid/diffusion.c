#include "multigrid/diffusion.h"

static Sweep sweep_of(const DiffusionSolver *solver, int n, Precision precision) {
  const Level *level = solver->hierarchy->levels[n];
  return with_variant(
      with_box(level_sweep(level, precision), level_unknowns(level, solver->staggered)),
      solver->staggered + (solver->blockage ? DIFFUSION_OBSTRUCTED : 0));
}

static Diffusion equation_of(const DiffusionSolver *solver, int n, LinearFields fields) {
  Diffusion equation = {fields.unknown, fields.right, fields.residual, solver->spread,
                        .drag_spread = solver->drag_spread};
  if (!solver->blockage) return equation;
  equation.aperture = solver->blockage->levels[n].aperture[solver->staggered];
  equation.drag = solver->blockage->levels[n].drag[solver->staggered];
  return equation;
}

static void launch_on(const Linear *linear, int n, Colour colour, bool is_residual) {
  const DiffusionSolver *solver = linear->coefficients;
  Device *device = linear->hierarchy->levels[n]->device;
  const Diffusion args = equation_of(solver, n, linear->fields[n]);
  const Sweep sweep = with_colour(sweep_of(solver, n, PRECISION_SINGLE), colour);
  if (is_residual)
    launch_diffusion_residual(device, sweep, &args);
  else
    launch_diffusion_relax(
        device,
        with_variant(sweep, sweep.variant + (colour == COLOUR_BOTH ? DIFFUSION_FROM_ZERO : 0)),
        &args);
}

static void relax(const Linear *linear, int n, Colour colour) {
  launch_on(linear, n, colour, false);
}
static void find_residual(const Linear *linear, int n) { launch_on(linear, n, COLOUR_BOTH, true); }

static void find_defect(const Linear *linear, Field unknown, Field right) {
  const DiffusionSolver *solver = linear->coefficients;
  const Diffusion args =
      equation_of(solver, 0, (LinearFields){right, unknown, solver->scratch->right});
  launch_diffusion_residual(solver->hierarchy->levels[0]->device,
                            sweep_of(solver, 0, unknown.precision), &args);
}

static Linear linear_of(const DiffusionSolver *solver) {
  return (Linear){solver->hierarchy,
                  solver->scratch,
                  solver->staggered,
                  linear_soft_level(solver->hierarchy, solver->spread),
                  relax,
                  find_residual,
                  solver,
                  solver->blockage};
}

// The pressure's cycles share the scratch fields, and need zeros beyond open faces.
static void clear_scratch(const Linear *linear) {
  for (int n = 0; n <= linear->bottom; n++)
    level_clear_beyond_open(linear->hierarchy->levels[n], linear->fields[n].unknown);
}

bool diffusion_solve(const DiffusionSolver *solver, Field unknown, Field right, double reduction) {
  const Linear linear = linear_of(solver);
  const bool is_finite = linear_improve(&linear, find_defect, unknown, right, reduction);
  clear_scratch(&linear);
  return is_finite;
}

double diffusion_largest_response(const DiffusionSolver *solver, Field right) {
  const Linear linear = linear_of(solver);
  const Level *level = solver->hierarchy->levels[0];
  level_copy(level, &right, &solver->scratch->right, 1);
  linear_cycle(&linear, 0, true);
  const double largest = level_largest_of(level, solver->scratch->unknown, solver->staggered);
  clear_scratch(&linear);
  return largest;
}
