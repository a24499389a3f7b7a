#include "multigrid/autotune.h"

#include <math.h>

#include "grid/field_io.h"

enum { TRIAL_CYCLES = 6, MAX_BOTTOM_SWEEPS = 200, MAX_BOTTOM_CELLS = 512 };

// A convergence factor that needs no tuning, and the ratio by which a trial must improve on it.
static const double GOOD_FACTOR = 0.3, LEAST_GAIN = 0.95;

// Above this factor, a costlier bottom level is worth a trial.
static const double POOR_FACTOR = 0.45;

// In a closed domain the error tends to a constant. Its rounding hides a residual that has fallen
// by more than this factor.
static const double ROUNDING_FLOOR = 1e-3;

// The trial error is a triangular wave along each axis, shifted to share no symmetry with a case.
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

// With outlets, the slowest error to decay is a constant offset of the pressure.
static Status measure_factor(const PressureSolver *solver, double *factor, Error *error) {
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
  for (int n = 0; n < TRIAL_CYCLES; n++) residuals[n] = pressure_improve(solver, FROM_LAST_CYCLE);
  linear_clear(solver->hierarchy, solver->fields);
  const double last = residuals[TRIAL_CYCLES - 1];
  const bool has_converged = !(last > (level_is_open(level) ? 0 : ROUNDING_FLOOR * residuals[0]));
  *factor = has_converged ? 0 : last / residuals[TRIAL_CYCLES - 2];
  return STATUS_OK;
}

// A level with fewer cells across than there are passages between sheets loses some of them, and
// its correction overshoots. The cycles may then do better to end on a finer level.
static Status try_finer_bottoms(PressureSolver *solver, double *factor, Error *error) {
  const Hierarchy *hierarchy = solver->hierarchy;
  PressureSolver trial = *solver;
  for (int bottom = hierarchy->count - 2;
       bottom > 0 && hierarchy_cells(hierarchy, bottom) <= MAX_BOTTOM_CELLS; bottom--) {
    trial.unused_levels = hierarchy->count - 1 - bottom;
    for (trial.bottom_sweeps = MAX_BOTTOM_SWEEPS / 16;
         *factor > POOR_FACTOR && trial.bottom_sweeps <= MAX_BOTTOM_SWEEPS;
         trial.bottom_sweeps *= 4) {
      double trial_factor;
      TRY(measure_factor(&trial, &trial_factor, error));
      if (trial_factor < LEAST_GAIN * *factor) *factor = trial_factor, *solver = trial;
    }
  }
  return STATUS_OK;
}

// Behind a small outlet or opening, the pressure level is so weakly coupled that a few sweeps leave
// most of its error. Too many sweeps overshoot, so each doubling is measured.
Status autotune_pressure_solver(PressureSolver *solver, double *factor, Error *error) {
  TRY(measure_factor(solver, factor, error));
  for (PressureSolver trial = *solver;
       *factor > GOOD_FACTOR && 2 * trial.bottom_sweeps <= MAX_BOTTOM_SWEEPS;) {
    double trial_factor;
    trial.bottom_sweeps *= 2;
    TRY(measure_factor(&trial, &trial_factor, error));
    if (trial_factor < LEAST_GAIN * *factor)
      *factor = trial_factor, solver->bottom_sweeps = trial.bottom_sweeps;
  }
  const bool has_sheets = solver->ib_levels && solver->ib_levels->sheets;
  return has_sheets ? try_finer_bottoms(solver, factor, error) : STATUS_OK;
}
