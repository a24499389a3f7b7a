#include "scalar/backflow.h"

#include "kernels/scalar/table.h"

// An outlet serves as an inlet if it lets out less than this fraction of what it takes in. The
// fraction is well below 1, which is that of a room's only opening.
static const double LEAST_OUTFLOW = 0.5;

static bool is_outlet_without_value(const ScalarBC *bc, int surface) {
  const Surface *which = &bc->config->surfaces.items[surface];
  return boundary_is_outlet(which->boundary) &&
         !case_condition(bc->config, bc->scalar, surface)->value;
}

static Sweep faces_of(const ScalarBC *bc, int surface, Precision precision) {
  return sweep_over_list(bc->firsts[surface + 1] - bc->firsts[surface], precision);
}

// Sums over this rank's faces of a boundary, in the region that `args` names.
static Reduction own_flows(const ScalarBC *bc, int surface, OutletBackflow args) {
  args.list = bc->uploaded + bc->firsts[surface];
  return reduce_outlet_scalar_flows(bc->level->device, faces_of(bc, surface, args.value.precision),
                                    &args);
}

// Sums over all inlets and outlets of the region, on all ranks.
static Reduction region_flows(const ScalarBC *bc, const OutletBackflow *args) {
  Reduction sums = {.sum_count = OUTLET_FLOW_SUMS, .maximum_count = 1};
  for (int surface = 0; surface < bc->config->surfaces.count; surface++) {
    const Surface *which = &bc->config->surfaces.items[surface];
    if (!boundary_is_permeable(which->boundary)) continue;
    const Reduction part = own_flows(bc, surface, *args);
    reduction_merge(&sums, &part);
  }
  return level_combine(bc->level, sums);
}

// Finds the value that enters by an outlet. Returns false if nothing enters, or if the zero
// gradient holds.
static bool find_mean(const ScalarBC *bc, int surface, const OutletBackflow *args,
                      double least_speed, double *mean) {
  Reduction sums = level_combine(bc->level, own_flows(bc, surface, *args));
  const double inflow = reduction_sum(&sums, OUTLET_INFLOW);
  if (inflow == 0 || reduction_maximum(&sums, 0) < least_speed) return false;
  if (reduction_sum(&sums, OUTLET_OUTFLOW) < LEAST_OUTFLOW * inflow) {
    if (reduction_sum(&sums, OUTLET_DIRICHLET_INFLOW) > 0) return false;
    sums = region_flows(bc, args);
  }
  const double outflow = reduction_sum(&sums, OUTLET_OUTFLOW);
  if (outflow == 0) return false;
  *mean = reduction_sum(&sums, OUTLET_SCALAR_OUTFLOW) / outflow;
  return true;
}

// Treats one outlet's faces in one region, and returns whether backflow carries a mean there.
static bool update_outlet(const ScalarBC *bc, int surface, OutletBackflow args,
                          double least_speed) {
  args.is_mixed = find_mean(bc, surface, &args, least_speed, &args.mean);
  args.list = bc->uploaded + bc->firsts[surface];
  if (args.is_mixed || bc->has_mixed_backflow)
    launch_set_backflow(bc->level->device, faces_of(bc, surface, args.value.precision), &args);
  return args.is_mixed;
}

static OutletBackflow arguments_of(const Scalars *scalars, const Scalar *scalar,
                                   const Field flux[AXES]) {
  return (OutletBackflow){.grid = level_sweep(scalar->bc.level, scalar->value.precision),
                          .value = scalar->value,
                          .velocity = {flux[0], flux[1], flux[2]},
                          .coeffs = scalar->bc.coeffs,
                          .region = scalars->region};
}

bool scalar_has_inflow_with_value(const Scalars *scalars, const Scalar *scalar,
                                  const Field flux[AXES], int region) {
  const ScalarBC *bc = &scalar->bc;
  OutletBackflow args = arguments_of(scalars, scalar, flux);
  args.number = (float)region;
  for (int surface = 0; surface < bc->config->surfaces.count; surface++) {
    const Surface *which = &bc->config->surfaces.items[surface];
    if (!boundary_is_permeable(which->boundary) || is_outlet_without_value(bc, surface)) continue;
    const Reduction sums = level_combine(bc->level, own_flows(bc, surface, args));
    if (reduction_sum(&sums, OUTLET_INFLOW) > 0) return true;
  }
  return false;
}

bool scalar_update_backflow(const Scalars *scalars, Scalar *scalar, const Field flux[AXES],
                            double least_speed) {
  if (!scalar->equation->mixes_backflow) return false;
  ScalarBC *bc = &scalar->bc;
  OutletBackflow args = arguments_of(scalars, scalar, flux);
  bool is_mixed = false;
  for (int region = 0; region < scalars->cut_cells->regions.count; region++) {
    if (!scalars->cut_cells->regions.items[region].has_outlet) continue;
    args.number = (float)region;
    for (int surface = 0; surface < bc->config->surfaces.count; surface++)
      if (is_outlet_without_value(bc, surface))
        is_mixed |= update_outlet(bc, surface, args, least_speed);
  }
  const bool may_have_changed = is_mixed || bc->has_mixed_backflow;
  bc->has_mixed_backflow = is_mixed;
  if (may_have_changed)
    level_exchange(bc->level, bc->coeffs.conductance, AXES, bc->level->shape.halo_depth);
  return may_have_changed;
}
