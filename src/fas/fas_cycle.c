#include "fas/fas_cycle.h"

#include "fas/fas_transfer.h"
#include "multigrid/cycle.h"

enum {
  MAX_BOTTOM_STEPS = 100,
  SMALL_GRID = 5000, // cells
  LONG_CHANNEL = 8,  // a long channel has at least this many times as many cells along it as across
};

void fas_step_buoyant_scalars(Fas *fas, int n, ScalarMethod method) {
  ScalarFas *scalar_fas = &fas->scalar_fas;
  const ScalarSet buoyant = scalar_fas->buoyant;
  if (buoyant.count > 0) scalar_fas_set_velocity(scalar_fas, n, fas->levels[n].variables, method);
  for (int k = 0; k < buoyant.count; k++) {
    if (method == SCALAR_BY_CYCLE) scalar_fas_begin_mixing(scalar_fas, n, buoyant.items[k]);
    scalar_fas_step(scalar_fas, n, buoyant.items[k], method);
    scalar_fas_end_mixing(scalar_fas);
  }
}

// A step moves the stiff core of a non-Newtonian fluid only a little. So the last level takes as
// many as cost about two steps on the finest, or on a small grid.
static int steps_for_stiff_core(const Fas *fas, const Grid *grid) {
  const int64_t work = 2 * max_int(box_cells(grid_box(&fas->flow->config->grid)), SMALL_GRID);
  const int64_t steps = work / max_int(box_cells(grid_box(grid)), 1);
  return (int)min_int(max_int(steps, BOTTOM_STEPS), MAX_BOTTOM_STEPS);
}

// Eddies must be carried out of a long channel, which takes many steps. Solving a very coarse
// channel in full does harm, however, so the number of steps grows steeply with the cells across.
static int bottom_steps(const Fas *fas, const Grid *grid) {
  if (case_is_non_newtonian(fas->flow->config)) return steps_for_stiff_core(fas, grid);
  int64_t fewest = INT64_MAX, most = 0;
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++) {
    if (!axis_is_flat(axis)) fewest = min_int(fewest, axis->cells);
    most = max_int(most, axis->cells);
  }
  if (!fas->tuning.scales_bottom_steps || most / LONG_CHANNEL < fewest) return BOTTOM_STEPS;
  const double ratio = fmax((double)fewest / MIN_CELLS_BETWEEN_WALLS, 1);
  return (int)fmin(BOTTOM_STEPS * ratio * ratio * ratio * ratio, MAX_BOTTOM_STEPS);
}

static void smooth(Fas *fas, int n, int steps) {
  for (int step = 0; step < steps; step++) {
    simplec_step(&fas->levels[n], fas->solves_pressure ? PRESSURE_BY_PCG : PRESSURE_BY_SWEEPS,
                 false);
    fas_step_buoyant_scalars(fas, n, SCALAR_BY_SWEEPS);
  }
}

// FAS solves N(x) = f on a level with the next coarser one, H (Brandt 1977). With the restriction R
// and the prolongation P:
//
//   descend       1. smooth x
//                 2. r = f - N(x)
//                 3. x_H = R x,   r_H = R r
//                 4. f_H = N_H(x_H) + r_H
//                 5. improve x_H by one or two such cycles, or by solve_bottom on the last level
//   ascend        6. x += weight P (x_H - R x)
//                 7. smooth x
//
// N_H blends upwind with central convection. That changes only the rate of convergence, because
// x_H = R x solves the coarse equation once r is zero.
static void descend(void *context, int n) {
  Fas *fas = context;
  smooth(fas, n, PRE_SMOOTHING_STEPS);
  simplec_assemble(&fas->levels[n]);
  fas_restrict(fas, n);
  simplec_set_fas_rhs(&fas->levels[n + 1]);
}

// These steps reach across the whole domain, and are the ones that restore a bulk velocity. With a
// variable viscosity or a porous zone, the coefficient d varies so much that a plain V-cycle may
// diverge.
static void solve_bottom(void *context, int n) {
  Fas *fas = context;
  const bool uses_pcg = fas->solves_pressure || fas->viscous.count > 0 || fas->zones.is_porous;
  for (int step = bottom_steps(fas, &fas->levels[n].level->shape.grid); step > 0; step--) {
    simplec_step(&fas->levels[n], uses_pcg ? PRESSURE_BY_PCG : PRESSURE_BY_CYCLE, true);
    fas_step_buoyant_scalars(fas, n, SCALAR_BY_CYCLE);
  }
}

static void ascend(void *context, int n) {
  Fas *fas = context;
  fas_prolong_correction(fas, n, fas->correction_weight);
  smooth(fas, n, POST_SMOOTHING_STEPS);
}

void fas_cycle(Fas *fas, int top) {
  Cycle cycle = {.descend = descend,
                 .solve_bottom = solve_bottom,
                 .ascend = ascend,
                 .context = fas,
                 .bottom = fas->bottom};
  cycle_make_w(&cycle, &fas->grids.hierarchy, W_CYCLE_LEVELS);
  cycle_run(&cycle, top);
}
