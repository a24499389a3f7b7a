#include "multigrid/diffusion.h"

enum { PATIENCE = 2 }; // cycles that fail to improve on the best residual

static Sweep sweep_of(const DiffusionSolver *solver, int n, Precision precision) {
  const Level *level = solver->hierarchy->levels[n];
  return with_variant(
      with_box(level_sweep(level, precision), level_unknowns(level, solver->staggered)),
      diffusion_variant(solver->staggered) + (solver->blockage ? DIFFUSION_OBSTRUCTED : 0));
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

// The first level on which the diagonal is large enough for relaxation alone.
static int first_soft_level(const DiffusionSolver *solver) {
  int n = 0;
  while (n + 1 < solver->hierarchy->count &&
         solver->spread * grid_stiffness(&solver->hierarchy->levels[n]->shape.grid) > 0.5)
    n++;
  return n;
}

static double find_defect(const DiffusionSolver *solver, Field unknown, Field right) {
  const Level *level = solver->hierarchy->levels[0];
  const Field defect = solver->scratch[0].right;
  const Diffusion args = equation_of(solver, 0, (LinearFields){right, unknown, defect});
  launch_diffusion_residual(level->device, sweep_of(solver, 0, unknown.precision), &args);
  return level_largest(level, defect);
}

void diffusion_solve(const DiffusionSolver *solver, Field unknown, Field right, double reduction) {
  const Level *level = solver->hierarchy->levels[0];
  const Linear linear = {
      solver->hierarchy, solver->scratch, solver->staggered, first_soft_level(solver), relax,
      find_residual,     solver,          solver->blockage};
  const double first = find_defect(solver, unknown, right);
  double best = first;
  for (int failures = 0; best > reduction * first && failures < PATIENCE;) {
    linear_cycle(&linear, 0, true);
    launch_copy(level->device,
                with_variant(sweep_of(solver, 0, unknown.precision), COPY_ADD_SINGLE),
                &(Copy){solver->scratch[0].unknown, unknown});
    level_exchange(level, &unknown, 1, 1);
    const double residual = find_defect(solver, unknown, right);
    failures += !(residual < 0.9 * best);
    best = fmin(best, residual);
  }
  // The pressure's cycles share the scratch fields, and need zeros beyond open faces.
  for (int n = 0; n <= linear.bottom; n++)
    level_clear_beyond_open(solver->hierarchy->levels[n], solver->scratch[n].unknown);
}
