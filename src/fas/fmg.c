#include "fas/fmg.h"

#include "fas/fas_cycle.h"
#include "fas/fas_transfer.h"

// Each coarse level gets the restricted body force as its source, and not a FAS source. A scalar's
// initial residual is concentrated at its walls, and must be smoothed before it is restricted.
static void restrict_problem(Fas *fas) {
  for (int n = 0; n < fas->bottom; n++) {
    for (int step = 0; step < PRE_SMOOTHING_STEPS; step++)
      fas_step_buoyant_scalars(fas, n, SCALAR_BY_SWEEPS);
    if (n > 0) simplec_copy_force_to_residual(&fas->levels[n]);
    fas_restrict(fas, n);
    simplec_set_force_from_residual(&fas->levels[n + 1]);
  }
}

static void set_coarse_central(Fas *fas, double central) {
  for (int n = 1; n <= fas->bottom; n++) fas->levels[n].central = central;
}

// The Dirichlet faces of an immersed boundary must keep their values, so there only the correction
// is prolonged.
static void prolong(Fas *fas, int n) {
  if (fas->grids.ib_levels)
    fas_prolong_correction(fas, n, 1);
  else
    fas_prolong_solution(fas, n);
}

void fmg_initial_guess(Fas *fas) {
  const double central = fas->levels[fas->bottom].central;
  restrict_problem(fas);
  if (fas->tuning.is_fmg_upwind) set_coarse_central(fas, 0);
  for (int n = fas->bottom; n > 0; n--) {
    const int cycles = n + 1 >= fas->bottom ? fas->tuning.fmg_coarsest_cycles : 1;
    for (int cycle = 0; cycle < cycles; cycle++) fas_cycle(fas, n);
    prolong(fas, n - 1);
  }
  set_coarse_central(fas, central);
}
