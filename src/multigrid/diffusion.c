#include "multigrid/diffusion.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"

static Sweep sweep_of(const DiffusionSolver *solver, int n, Precision precision) {
  const Level *level = solver->hierarchy->levels[n];
  return with_variant(
      with_box(level_sweep(level, precision), level_unknowns(level, solver->staggered)),
      ON_AXIS(solver->staggered) | (solver->ib_levels ? WITH_IB : PLAIN));
}

static Diffusion equation_of(const DiffusionSolver *solver, int n, LinearFields fields) {
  Diffusion equation = {.solution = fields.solution,
                        .rhs = fields.rhs,
                        .residual = fields.residual,
                        .nu_dt = solver->nu_dt,
                        .wall_nu_dt = solver->wall_nu_dt};
  if (!solver->ib_levels) return equation;
  equation.aperture = solver->ib_levels->levels[n].aperture[solver->staggered];
  equation.wall_coeff = solver->ib_levels->levels[n].wall_coeff[solver->staggered];
  return equation;
}

static void relax(const Linear *linear, int n, Colour colour) {
  const DiffusionSolver *solver = linear->coefficients;
  const Diffusion args = equation_of(solver, n, linear->fields[n]);
  Sweep sweep = with_colour(sweep_of(solver, n, PRECISION_SINGLE), colour);
  if (colour == COLOUR_BOTH) sweep.variant |= ZERO_GUESS;
  launch_diffusion_relax(linear->hierarchy->levels[n]->device, sweep, &args);
}

static void find_residual(const Linear *linear, int n) {
  const DiffusionSolver *solver = linear->coefficients;
  const Diffusion args = equation_of(solver, n, linear->fields[n]);
  launch_diffusion_residual(linear->hierarchy->levels[n]->device,
                            sweep_of(solver, n, PRECISION_SINGLE), &args);
}

static void find_defect(const Linear *linear, Field solution, Field rhs) {
  const DiffusionSolver *solver = linear->coefficients;
  const Diffusion args = equation_of(
      solver, 0,
      (LinearFields){.rhs = rhs, .solution = solution, .residual = solver->scratch->rhs});
  launch_diffusion_residual(solver->hierarchy->levels[0]->device,
                            sweep_of(solver, 0, solution.precision), &args);
}

static Linear linear_of(const DiffusionSolver *solver) {
  return (Linear){.hierarchy = solver->hierarchy,
                  .fields = solver->scratch,
                  .staggered = solver->staggered,
                  .bottom = linear_diffusion_bottom(solver->hierarchy, solver->nu_dt),
                  .relax = relax,
                  .find_residual = find_residual,
                  .coefficients = solver,
                  .ib_levels = solver->ib_levels};
}

// The pressure solver shares the scratch fields, and needs zeros in the ghost cells of open faces.
static void clear_scratch(const Linear *linear) {
  for (int n = 0; n <= linear->bottom; n++)
    level_clear_open_ghosts(linear->hierarchy->levels[n], linear->fields[n].solution);
}

bool diffusion_solve(const DiffusionSolver *solver, Field solution, Field rhs, double reduction) {
  const Linear linear = linear_of(solver);
  const bool is_finite = linear_improve(&linear, find_defect, solution, rhs, reduction);
  clear_scratch(&linear);
  return is_finite;
}

void diffusion_respond(const DiffusionSolver *solver, Field rhs, Field to, double factor,
                       int cycles) {
  const Linear linear = linear_of(solver);
  const Level *level = solver->hierarchy->levels[0];
  const Field solution = solver->scratch->solution;
  level_copy(level, &rhs, &solver->scratch->rhs, 1);
  for (int n = 0; n < cycles; n++) linear_cycle(&linear, 0, n == 0);
  level_fill(level, &to, 1, 0);
  launch_blend(level->device, with_variant(sweep_of(solver, 0, PRECISION_SINGLE), PLAIN),
               &(Blend){.from = {solution, solution}, .weights = {factor, 0}, .to = to});
  level_exchange(level, &to, 1, 1);
  clear_scratch(&linear);
}

double diffusion_largest_response(const DiffusionSolver *solver, Field rhs) {
  const Linear linear = linear_of(solver);
  const Level *level = solver->hierarchy->levels[0];
  level_copy(level, &rhs, &solver->scratch->rhs, 1);
  linear_cycle(&linear, 0, true);
  const double largest = level_largest_of(level, solver->scratch->solution, solver->staggered);
  clear_scratch(&linear);
  return largest;
}
