#include "scalar/cell_merging.h"

#include "kernels/scalar/table.h"

static bool has_solids(const Merging *merging) {
  return merging->scalars->count > 0 && merging->scalars->config->solids.count > 0;
}

Status merging_create(Merging *merging, const Scalars *scalars, Arena *arena, Error *error) {
  *merging = (Merging){scalars};
  if (!has_solids(merging)) return STATUS_OK;
  level_cleared_fields(scalars->level, PRECISION_SINGLE, &merging->checks, 1);
  TRY_ALLOC(arena, merging->is_merged, scalars->count, error);
  for (int n = 0; n < scalars->count; n++)
    merging->is_merged[n] = device_field(scalars->level->device, scalars->cluster_count,
                                         scalars->config->solver.precision);
  return STATUS_OK;
}

static SmallCells small_cells_of(const Merging *merging, int scalar, const Transport *transport,
                                 RateWeights weights) {
  const Scalars *scalars = merging->scalars;
  return (SmallCells){.grid = level_sweep(scalars->level, transport->value.precision),
                      .list = scalars->small_cells,
                      .transport = *transport,
                      .convection_weight = weights.convection,
                      .diffusion_weight = weights.diffusion,
                      .always_merges = scalars->items[scalar].equation->always_merges};
}

static Clusters clusters_of(const Merging *merging, int scalar, Field value, double time) {
  const Scalars *scalars = merging->scalars;
  return (Clusters){.firsts = scalars->firsts,
                    .members = scalars->members,
                    .value = value,
                    .is_merged = merging->is_merged[scalar],
                    .checks = merging->checks,
                    .wall_coeff = scalars->items[scalar].bc.coeffs.wall_coeff,
                    .time = time};
}

static void merge(const Merging *merging, int scalar, Field value, double wall_coeff_time,
                  MergeStep step) {
  const Scalars *scalars = merging->scalars;
  Clusters args = clusters_of(merging, scalar, value, wall_coeff_time);
  args.step = step;
  launch_merge(scalars->level->device, sweep_over_list(scalars->cluster_count, value.precision),
               &args);
}

void merging_begin_stage(const Merging *merging, int scalar, const Transport *transport,
                         RateWeights weights, double dt, bool is_first_stage) {
  const Scalars *scalars = merging->scalars;
  const Level *level = scalars->level;
  if (!has_solids(merging)) return;
  SmallCells args = small_cells_of(merging, scalar, transport, weights);
  args.dt = dt;
  args.reference = scalars->items[scalar].range.lowest;
  args.is_permeable = scalars->config->solids_move;
  args.checks = merging->checks;
  launch_small_cell_check(
      level->device, sweep_over_list(scalars->small_cell_count, transport->value.precision), &args);
  level_exchange(level, &merging->checks, 1, MAX_HALO_DEPTH);
  merge(merging, scalar, transport->value, 0, is_first_stage ? MERGE_FIRST : MERGE_LATER);
  level_exchange(level, &transport->value, 1, MAX_HALO_DEPTH);
}

void merging_pass_divergence(const Merging *merging, int scalar, Field value, double time) {
  const Scalars *scalars = merging->scalars;
  if (!has_solids(merging)) return;
  const Clusters args = clusters_of(merging, scalar, value, time);
  launch_cluster_divergence(scalars->level->device,
                            sweep_over_list(scalars->cluster_count, value.precision), &args);
}

void merging_end_stage(const Merging *merging, int scalar, Field value, double wall_coeff_time) {
  if (!has_solids(merging)) return;
  level_exchange(merging->scalars->level, &value, 1, MAX_HALO_DEPTH);
  merge(merging, scalar, value, wall_coeff_time, MERGE_AFTER);
}

void merging_raise_rates(const Merging *merging, int scalar, const Transport *transport,
                         RateWeights weights, double *convection, double *explicit) {
  const Scalars *scalars = merging->scalars;
  const Level *level = scalars->level;
  if (!has_solids(merging)) return;
  const SmallCells args = small_cells_of(merging, scalar, transport, weights);
  const Sweep sweep = sweep_over_list(scalars->small_cell_count, transport->value.precision);
  const Reduction reduced =
      level_combine(level, reduce_small_cell_rates(level->device, sweep, &args));
  *convection = fmax(*convection, reduction_maximum(&reduced, 0));
  *explicit = fmax(*explicit, reduction_maximum(&reduced, 1));
}
