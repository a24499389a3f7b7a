#include "multigrid/pressure.h"

#include "multigrid/cycle.h"

enum { SWEEPS = 2, BOTTOM_SWEEPS = 6 };
static const double OVER_RELAXATION = 1.15;

static Field cleared_field(const Level *level) {
  const Field field = level_field(level, PRECISION_SINGLE);
  level_fill(level, &field, 1, 0); // Sweeps read the cells beyond walls, and never write them.
  return field;
}

void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy) {
  solver->hierarchy = hierarchy;
  for (int n = 0; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    PressureEquation *equation = &solver->equations[n];
    for (int axis = 0; axis < AXES; axis++) equation->mobility[axis] = cleared_field(level);
    equation->defect = cleared_field(level);
    equation->correction = cleared_field(level);
    solver->residuals[n] = cleared_field(level);
  }
}

static void smooth(const PressureSolver *solver, int n, int sweeps, bool from_zero) {
  const Level *level = solver->hierarchy->levels[n];
  const Sweep sweep = level_sweep(level, PRECISION_SINGLE);
  const PressureRelax relax = {solver->equations[n], OVER_RELAXATION};
  for (int half = 0; half < 2 * sweeps; half++) {
    launch_pressure_relax(level->device,
                          half == 0 && from_zero ? with_variant(sweep, PRESSURE_FROM_ZERO)
                                                 : with_colour(sweep, (Colour)(half % 2)),
                          &relax);
    level_exchange(level, &relax.equation.correction, 1, 1);
  }
}

void pressure_relax(const PressureSolver *solver, int level, int sweeps) {
  smooth(solver, level, sweeps, true);
}

typedef struct {
  const PressureSolver *solver;
  int resumed_level; // the one whose correction is kept from the cycle before, or -1
} Solve;

static void descend(void *context, int n) {
  const Solve *solve = context;
  const PressureSolver *solver = solve->solver;
  const Link *link = solver->hierarchy->links[n];
  const Field *coarse_defect = &solver->equations[n + 1].defect;
  smooth(solver, n, SWEEPS, n != solve->resumed_level);
  launch_pressure_residual(link->fine->device, level_sweep(link->fine, PRECISION_SINGLE),
                           &(PressureResidual){solver->equations[n], solver->residuals[n]});
  level_exchange(link->fine, &solver->residuals[n], 1, 1);
  link_restrict_density(link, solver->residuals[n], *coarse_defect, NO_AXIS);
  level_gather(link->coarse, coarse_defect, 1);
}

static void solve_bottom(void *context, int n) {
  const Solve *solve = context;
  smooth(solve->solver, n, BOTTOM_SWEEPS, n != solve->resumed_level);
}

static void ascend(void *context, int n) {
  const PressureSolver *solver = ((const Solve *)context)->solver;
  const Link *link = solver->hierarchy->links[n];
  const Field *correction = &solver->equations[n].correction;
  link_add_correction(link, solver->equations[n + 1].correction, *correction, NO_AXIS, 1);
  level_exchange(link->fine, correction, 1, 1);
  smooth(solver, n, SWEEPS, false);
}

static void restrict_mobility(const PressureSolver *solver, int n) {
  const Link *link = solver->hierarchy->links[n];
  const Field *coarse = solver->equations[n + 1].mobility;
  for (int axis = 0; axis < AXES; axis++)
    link_restrict_flux(link, solver->equations[n].mobility[axis], coarse[axis], axis);
  level_gather(link->coarse, coarse, AXES);
  level_exchange(link->coarse, coarse, AXES, 1);
}

void pressure_solve(const PressureSolver *solver, int level, int cycles) {
  Solve solve = {solver, -1};
  const Cycle cycle = {descend, solve_bottom, ascend, &solve, solver->hierarchy->count - 1, {0}};
  for (int n = level; n < cycle.bottom; n++) restrict_mobility(solver, n);
  for (int done = 0; done < cycles; done++) {
    cycle_run(&cycle, level);
    solve.resumed_level = level;
  }
}
