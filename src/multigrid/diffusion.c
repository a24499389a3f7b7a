#include "multigrid/diffusion.h"

enum { PATIENCE = 2 }; // cycles that fail to improve on the best residual

static void launch_on(const Linear *linear, int n, Colour colour, bool is_residual) {
  const DiffusionSolver *solver = linear->coefficients;
  const Level *level = linear->hierarchy->levels[n];
  const LinearFields *fields = &linear->fields[n];
  const Diffusion args = {fields->unknown, fields->right, fields->residual, solver->spread};
  Sweep sweep = with_colour(level_sweep(level, PRECISION_SINGLE), colour);
  sweep.variant = diffusion_variant(solver->staggered);
  if (is_residual)
    launch_diffusion_residual(level->device, sweep, &args);
  else
    launch_diffusion_relax(
        level->device,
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
  launch_diffusion_residual(
      level->device,
      with_variant(level_sweep(level, unknown.precision), diffusion_variant(solver->staggered)),
      &(Diffusion){unknown, right, defect, solver->spread});
  return level_largest(level, defect);
}

void diffusion_solve(const DiffusionSolver *solver, Field unknown, Field right, double reduction) {
  const Level *level = solver->hierarchy->levels[0];
  const Linear linear = {
      solver->hierarchy, solver->scratch, solver->staggered, first_soft_level(solver), relax,
      find_residual,     solver};
  const double first = find_defect(solver, unknown, right);
  double best = first;
  for (int failures = 0; best > reduction * first && failures < PATIENCE;) {
    linear_cycle(&linear, 0, true);
    launch_copy(level->device, with_variant(level_sweep(level, unknown.precision), COPY_ADD_SINGLE),
                &(Copy){solver->scratch[0].unknown, unknown});
    level_exchange(level, &unknown, 1, 1);
    const double residual = find_defect(solver, unknown, right);
    failures += !(residual < 0.9 * best);
    best = fmin(best, residual);
  }
}
