#include "convergence/residuals.h"

#include "kernels/momentum/table.h"

double residuals_combined(const Residuals *residuals) {
  const double *rms = residuals->rms;
  return rms[0] + rms[1] + rms[2] +
         residuals->weight * (rms[NORM_CONTINUITY] + residuals->scalar_rms);
}

// scaled = rms / (range (U + 10 diffusivity / L) / L), for the speed U and the shortest side L
void residuals_add_scalars(Residuals *residuals, ScalarFas *scalar_fas, ScalarSet set,
                           const ReferenceScales *scales, double *scaled) {
  const Scalars *scalars = scalar_fas->scalars;
  const double length = grid_shortest_side(&scalars->level->shape.grid);
  for (const int *n = set.items; n < set.items + set.count; n++) {
    const ScalarResiduals norms = scalar_fas_residuals(scalar_fas, *n);
    const double range = scales_scalar_range(scales, *n);
    const double diffusivity = scalars->items[*n].equation->diffusivity;
    const double rate = (residuals->speed + 10 * diffusivity / length) / length;
    scaled[*n] = norms.rms / range / rate;
    residuals->scalar_rms += norms.rms / range;
    residuals->scalar_step = fmax(residuals->scalar_step, norms.jacobi_step / range);
  }
}

static void assemble(Fas *fas) {
  Flow *flow = fas->flow;
  Simplec *finest = &fas->levels[0];
  simplec_variables_changed(finest);
  flow_update_outlets(flow);
  scalars_after_restart(&flow->scalars);
  fas_update_coefficients(fas);
  flow_find_force(flow, finest->scalars);
  simplec_assemble(finest);
}

// The pressure solver's series coefficients are free between its cycles.
static Reduction find_norms(const Fas *fas) {
  const Simplec *finest = &fas->levels[0];
  SimplecNorms args = {.work = finest->work};
  if (fas->zones.is_porous && fas->grids.hierarchy.count > 1) {
    memcpy(args.work.residual, fas->pressure.jumps->series, sizeof args.work.residual);
    zone_levels_weigh_residual(&fas->zones, finest->work.residual, args.work.residual);
  }
  return level_combine(
      finest->level,
      reduce_simplec_norms(finest->level->device, simplec_sweep(finest, PRECISION_SINGLE), &args));
}

Residuals residuals_measure(Fas *fas, const ReferenceScales *scales, double *scaled) {
  const Simplec *finest = &fas->levels[0];
  const Level *level = finest->level;
  assemble(fas);
  const Reduction norms = find_norms(fas);
  Residuals residuals = {.jacobi_step = reduction_maximum(&norms, NORM_JACOBI_STEP)};
  for (int n = 0; n < NORM_SUMS; n++)
    residuals.rms[n] = sqrt(reduction_sum(&norms, n) / grid_volume(&level->shape.grid));
  residuals.speed = fmax(reduction_maximum(&norms, NORM_SPEED), scales_min_speed(scales));
  residuals.weight = fmax(residuals.speed, scales_viscous_speed(fas->flow->config));
  if (fas->flow->scalars.count > 0)
    scalar_fas_set_velocity(&fas->scalar_fas, 0, finest->variables, SCALAR_BY_SWEEPS);
  residuals_add_scalars(&residuals, &fas->scalar_fas, fas->scalar_fas.buoyant, scales, scaled);
  return residuals;
}
