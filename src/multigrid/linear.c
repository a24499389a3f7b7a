#include "multigrid/linear.h"

#include "kernels/fields/table.h"

enum { MAX_STALLS = 2 }; // the cycles without progress after which refinement stops

int linear_diffusion_bottom(const Hierarchy *hierarchy, double nu_dt) {
  int n = 0;
  while (n + 1 < hierarchy->count &&
         nu_dt * grid_stiffness(&hierarchy->levels[n]->shape.grid) > 0.5)
    n++;
  return n;
}

void linear_smooth(const Linear *linear, int level, int sweeps, bool from_zero) {
  for (int half = 0; half < 2 * sweeps; half++) {
    linear->relax(linear, level, half == 0 && from_zero ? COLOUR_BOTH : (Colour)(half % 2));
    level_exchange(linear->hierarchy->levels[level], &linear->fields[level].solution, 1, 1);
  }
}

static void smooth_in_cycle(const Linear *linear, int level, bool is_after, bool from_zero) {
  if (linear->smooth)
    linear->smooth(linear, level, is_after, from_zero);
  else
    linear_smooth(linear, level, CYCLE_SWEEPS, from_zero);
}

Phase linear_enter(const Hierarchy *hierarchy, int level) {
  return device_enter(hierarchy->levels[0]->device, level == 0 ? PHASE_FINEST : PHASE_COARSER);
}

static bool is_pressure_among_sheets(const Linear *linear) {
  return linear->ib_levels && linear->ib_levels->sheets && linear->staggered == NO_AXIS &&
         !linear->scalar_weights;
}

void linear_descend(const Linear *linear, int level, bool from_zero) {
  const GridTransfer *transfer = linear->hierarchy->transfers[level];
  const LinearFields *fine = &linear->fields[level], *coarse = fine + 1;
  const Phase outer = linear_enter(linear->hierarchy, level);
  // A guess other than zero has just been post-smoothed. More sweeps help only if there are solids.
  if (from_zero || linear->ib_levels) smooth_in_cycle(linear, level, false, from_zero);
  linear->find_residual(linear, level);
  if (linear->jumps)
    jump_transfer_restrict(&linear->jumps[level], fine->residual, linear->jumps[level].series[0],
                           coarse->rhs);
  else if (is_pressure_among_sheets(linear))
    sheet_transfer_restrict(&linear->ib_levels->sheets[level], fine->residual, coarse->rhs);
  else
    transfer_restrict(transfer, fine->residual, coarse->rhs, linear->staggered);
  device_leave(transfer->fine->device, outer);
}

void linear_ascend(const Linear *linear, int level) {
  const GridTransfer *transfer = linear->hierarchy->transfers[level];
  const LinearFields *fine = &linear->fields[level], *coarse = fine + 1;
  const Phase outer = linear_enter(linear->hierarchy, level);
  if (linear->jumps)
    jump_transfer_add(&linear->jumps[level], coarse->solution, fine->solution, 1);
  else if (linear->scalar_weights)
    transfer_add_scalar(transfer, coarse->solution, fine->solution, 1,
                        &linear->scalar_weights[level]);
  else if (is_pressure_among_sheets(linear))
    sheet_transfer_add_correction(&linear->ib_levels->sheets[level], coarse->solution,
                                  fine->solution);
  else
    transfer_add_correction(transfer, coarse->solution, fine->solution, linear->staggered, 1,
                            ib_hierarchy_weight(linear->ib_levels, level, linear->staggered));
  level_exchange(transfer->fine, &fine->solution, 1, 1);
  smooth_in_cycle(linear, level, true, false);
  device_leave(transfer->fine->device, outer);
}

void linear_cycle(const Linear *linear, int level, bool from_zero) {
  for (int n = level; n < linear->bottom; n++) linear_descend(linear, n, from_zero || n > level);
  const Phase outer = linear_enter(linear->hierarchy, linear->bottom);
  linear_smooth(linear, linear->bottom,
                linear->bottom_sweeps ? linear->bottom_sweeps : BOTTOM_SWEEPS,
                from_zero || linear->bottom > level);
  device_leave(linear->hierarchy->levels[0]->device, outer);
  for (int n = linear->bottom - 1; n >= level; n--) linear_ascend(linear, n);
}

// Whether any further correction would be lost in the rounding of a single-precision solution.
static bool is_last_correction(const Level *level, Field correction, Field solution) {
  return solution.precision == PRECISION_SINGLE &&
         level_largest(level, correction) <= 2e-6 * level_largest(level, solution);
}

bool linear_improve(const Linear *linear, DefectFinder *find_defect, Field solution, Field rhs,
                    double reduction) {
  const Level *level = linear->hierarchy->levels[0];
  const Sweep sweep =
      with_box(level_sweep(level, solution.precision), level_unknowns(level, linear->staggered));
  find_defect(linear, solution, rhs);
  const double first = level_largest(level, linear->fields->rhs);
  double best = first;
  for (int stalls = 0; best > reduction * first && stalls < MAX_STALLS;) {
    linear_cycle(linear, 0, true);
    launch_add_single(level->device, sweep,
                      &(Copy){.from = linear->fields->solution, .to = solution});
    level_exchange(level, &solution, 1, 1);
    if (is_last_correction(level, linear->fields->solution, solution)) break;
    find_defect(linear, solution, rhs);
    const double residual = level_largest(level, linear->fields->rhs);
    stalls += !(residual < 0.99 * best);
    best = fmin(best, residual);
  }
  return isfinite(first);
}
