#include "fas/fas_transfer.h"

#include "kernels/fields/table.h"

// Each coarse face gets the flux of its fine faces, so the continuity equation needs no FAS source.
// The coarse pressure starts at zero, and is therefore its own correction.
static void restrict_variables(Fas *fas, int n) {
  Simplec *coarse = &fas->levels[n + 1];
  const Field *flux = simplec_flux(&fas->levels[n]);
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_flux(fas->grids.hierarchy.transfers[n], flux[axis], coarse->variables[axis],
                           axis);
  level_gather(coarse->level, coarse->variables, AXES);
  level_fill(coarse->level, &coarse->variables[PRESSURE], 1, 0);
  simplec_variables_changed(coarse);
  level_copy(coarse->level, coarse->variables, fas->restricted[n + 1], AXES);
}

static void restrict_momentum_residual(Fas *fas, int n) {
  const GridTransfer *transfer = fas->grids.hierarchy.transfers[n];
  const Field *fine = fas->levels[n].work.residual, *coarse = fas->levels[n + 1].work.residual;
  level_exchange(transfer->fine, fine, AXES, 1);
  if (fas->zones.is_porous) zone_levels_restrict_residual(&fas->zones, n, fine, coarse);
  for (int axis = 0; axis < AXES && !fas->zones.is_porous; axis++)
    transfer_restrict_density(transfer, fine[axis], coarse[axis], axis);
  level_gather(transfer->coarse, coarse, AXES);
}

static void restrict_buoyant_scalars(Fas *fas, int n) {
  const ScalarSet buoyant = fas->scalar_fas.buoyant;
  if (buoyant.count > 0)
    scalar_fas_set_velocity(&fas->scalar_fas, n + 1, fas->levels[n + 1].variables,
                            SCALAR_BY_SWEEPS);
  for (int k = 0; k < buoyant.count; k++)
    scalar_fas_restrict(&fas->scalar_fas, n, buoyant.items[k]);
}

void fas_restrict(Fas *fas, int n) {
  restrict_variables(fas, n);
  restrict_momentum_residual(fas, n);
  restrict_buoyant_scalars(fas, n);
}

static void correct_velocity(Fas *fas, int n, double weight) {
  const Simplec *fine = &fas->levels[n], *coarse = fine + 1;
  const Sweep stored = with_box(level_sweep(coarse->level, coarse->variables->precision),
                                coarse->level->layout.stored);
  for (int axis = 0; axis < AXES; axis++) {
    const Field change = fas->restricted[n + 1][axis];
    launch_difference(coarse->level->device, stored,
                      &(Copy){.from = coarse->variables[axis], .to = change});
    transfer_add_correction(fas->grids.hierarchy.transfers[n], change, fine->variables[axis], axis,
                            weight, ib_hierarchy_weight(fas->grids.ib_levels, n, axis));
  }
}

static void correct_pressure_and_scalars(Fas *fas, int n, double weight) {
  const ScalarSet buoyant = fas->scalar_fas.buoyant;
  const Field coarse = fas->levels[n + 1].variables[PRESSURE],
              fine = fas->levels[n].variables[PRESSURE];
  if (fas->zones.is_porous)
    jump_transfer_add(&fas->zones.levels[n].jumps, coarse, fine, weight);
  else
    transfer_add_correction(fas->grids.hierarchy.transfers[n], coarse, fine, NO_AXIS, weight,
                            ib_hierarchy_weight(fas->grids.ib_levels, n, NO_AXIS));
  for (int k = 0; k < buoyant.count; k++)
    scalar_fas_prolong_correction(&fas->scalar_fas, n, buoyant.items[k], weight);
}

void fas_prolong_correction(Fas *fas, int n, double weight) {
  correct_velocity(fas, n, weight);
  correct_pressure_and_scalars(fas, n, weight);
  simplec_variables_changed(&fas->levels[n]);
}

void fas_prolong_solution(Fas *fas, int n) {
  for (int axis = 0; axis < AXES; axis++)
    transfer_prolong(fas->grids.hierarchy.transfers[n], fas->levels[n + 1].variables[axis],
                     fas->levels[n].variables[axis], axis);
  correct_pressure_and_scalars(fas, n, 1);
  simplec_variables_changed(&fas->levels[n]);
}

void fas_restrict_advecting_velocity(Fas *fas) {
  for (int n = 0; n < fas->count; n++) {
    if (n > 0) restrict_variables(fas, n - 1);
    scalar_fas_set_velocity(&fas->scalar_fas, n, fas->levels[n].variables,
                            n + 1 == fas->count ? SCALAR_BY_CYCLE : SCALAR_BY_SWEEPS);
  }
}
