#include "multigrid/autotune.h"

#include <math.h>

#include "grid/field_io.h"

enum { TRIAL_CYCLES = 6, MOST_BOTTOM_SWEEPS = 200 };

static const double GOOD = 0.3;

// In a closed box the error tends to a constant, whose rounding hides any less of the residual.
static const double DISCERNIBLE = 1e-3;

// A triangular wave along each axis, off the middle so that it shares no symmetry with a case.
static Status smooth_error_at(const void *grid, const int64_t at[AXES], double *value,
                              Error *error) {
  (void)error;
  *value = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double phase = 0.15 + (double)at[axis] / (double)((const Grid *)grid)->axis[axis].cells;
    *value += fabs(phase - floor(phase) - 0.5) - 0.25;
  }
  return STATUS_OK;
}

// With outlets, the error that is slowest to go is one in the pressure's level.
static Status try_cycles(const PressureSolver *solver, double *left, Error *error) {
  const Level *level = solver->hierarchy->levels[0];
  const Field *solution = &solver->fields->solution;
  if (level_is_open(level))
    level_fill_box(level, level->owned, solution, 1, 1);
  else
    TRY(world_agree(
        level->world,
        field_compute(level, *solution, level->owned, smooth_error_at, &level->shape.grid, error),
        error));
  level_exchange(level, solution, 1, 1);
  double residuals[TRIAL_CYCLES];
  for (int n = 0; n < TRIAL_CYCLES; n++) residuals[n] = pressure_improve(solver, false);
  linear_clear(solver->hierarchy, solver->fields);
  const double last = residuals[TRIAL_CYCLES - 1];
  const bool is_gone = !(last > (level_is_open(level) ? 0 : DISCERNIBLE * residuals[0]));
  *left = is_gone ? 0 : last / residuals[TRIAL_CYCLES - 2];
  return STATUS_OK;
}

// A small outlet or opening holds the level behind it so weakly that a few sweeps leave most of its
// error, and too many overshoot.
Status autotune_pressure_solver(PressureSolver *solver, double *left, Error *error) {
  TRY(try_cycles(solver, left, error));

  for (PressureSolver trial = *solver;
       *left > GOOD && 2 * trial.bottom_sweeps <= MOST_BOTTOM_SWEEPS;) {
    double left_by_trial;
    trial.bottom_sweeps *= 2;
    TRY(try_cycles(&trial, &left_by_trial, error));
    if (left_by_trial < 0.95 * *left)
      *left = left_by_trial, solver->bottom_sweeps = trial.bottom_sweeps;
  }
  return STATUS_OK;
}
