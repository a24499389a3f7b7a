#include "fas/scalar_cycle.h"

#include "fas/fas_cycle.h"
#include "multigrid/cycle.h"

enum { BOTTOM_V_CYCLES = 2 };

typedef struct {
  ScalarFas *scalar_fas;
  int scalar;
  double correction_weight;
} ScalarCycle;

static void take_steps(const ScalarCycle *cycle, int n, int steps, ScalarMethod method) {
  while (steps-- > 0) scalar_fas_step(cycle->scalar_fas, n, cycle->scalar, method);
}

static void descend(void *context, int n) {
  const ScalarCycle *cycle = context;
  take_steps(cycle, n, PRE_SMOOTHING_STEPS, SCALAR_BY_SWEEPS);
  scalar_fas_restrict(cycle->scalar_fas, n, cycle->scalar);
}

static void solve_bottom(void *context, int n) {
  take_steps(context, n, BOTTOM_V_CYCLES, SCALAR_BY_CYCLE);
}

static void ascend(void *context, int n) {
  const ScalarCycle *cycle = context;
  scalar_fas_prolong_correction(cycle->scalar_fas, n, cycle->scalar, cycle->correction_weight);
  take_steps(cycle, n, POST_SMOOTHING_STEPS, SCALAR_BY_SWEEPS);
}

void scalar_cycle(Fas *fas, int scalar, const CycleSettings *settings) {
  ScalarCycle context = {&fas->scalar_fas, scalar, settings->correction_weight};
  fas->scalar_fas.relaxation = settings->relaxation;
  fas->scalar_fas.coarse_central = settings->coarse_central;
  if (!settings->uses_coarse_levels) {
    take_steps(&context, 0, BOTTOM_STEPS, SCALAR_BY_SWEEPS);
    return;
  }
  Cycle cycle = {.descend = descend,
                 .solve_bottom = solve_bottom,
                 .ascend = ascend,
                 .context = &context,
                 .bottom = fas->count - 1};
  cycle_make_w(&cycle, &fas->grids.hierarchy, W_CYCLE_LEVELS);
  cycle_run(&cycle, 0);
}
