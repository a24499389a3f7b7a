#include "fas/flow_nullspace.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"

FlowMeans mean_body_force(const Flow *flow) {
  if (flow->models.sources.prescribed.field->count)
    return flow_means(flow, flow->models.sources.prescribed.field);
  FlowMeans means = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++) {
    means.mean[axis] = flow->models.sources.prescribed.uniform[axis];
    means.largest[axis] = fabs(flow->models.sources.prescribed.uniform[axis]);
  }
  return means;
}

// An immersed boundary has wall coefficients or fixed velocities, and so resists the flow too.
Status flow_nullspace_hold_velocity(Flow *flow, const FlowMeans *force, Error *error) {
  if (flow->bc.has_ib || case_has_boundary(flow->config, boundary_is_wall)) return STATUS_OK;
  const FlowMeans initial = flow_means(flow, flow->solution.variables);
  for (int axis = 0; axis < AXES; axis++) {
    if (!flow->config->grid.axis[axis].periodic || flow->forcing.holds_mean[axis]) continue;
    if (fabs(force->mean[axis]) > MAX_MEAN_FORCE * force->largest[axis])
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: there is no steady flow, since no wall resists the mean acceleration along "
                  "%c. Add a wall, or set bulk_velocity_%c",
                  formula_origin(flow->config->fluid.acceleration[axis]), AXIS_NAMES[axis],
                  AXIS_NAMES[axis]);
    flow->forcing.holds_mean[axis] = true;
    flow->forcing.held_mean[axis] = initial.mean[axis];
  }
  return STATUS_OK;
}

void flow_nullspace_restore_means(Flow *flow) {
  const Level *level = &flow->domain.level;
  const FlowBC *bc = &flow->bc;
  const bool has_solids = flow->config->solids.count > 0;
  const FlowMeans means = flow_means(flow, flow->solution.variables);
  const Sweep sweep = level_sweep(level, flow->solution.variables->precision);
  if (has_solids)
    flow_bc_remove_mean_pressure(bc, flow->solution.variables[PRESSURE], NULL);
  else if (!level_is_open(level))
    launch_add_constant(
        level->device, sweep,
        &(Fill){.to = flow->solution.variables[PRESSURE], .value = -means.mean[PRESSURE]});
  for (int axis = 0; axis < AXES; axis++) {
    const double shift = flow->forcing.held_mean[axis] - means.mean[axis];
    if (flow->forcing.holds_mean[axis] && has_solids)
      launch_add_by_aperture(level->device, sweep,
                             &(ByAperture){.velocity = flow->solution.variables[axis],
                                           .aperture = bc->ib.aperture[axis],
                                           .shift = shift * grid_volume(&level->shape.grid) /
                                                    flow->domain.cut_cells.fluid_volume});
    else if (flow->forcing.holds_mean[axis])
      launch_add_constant(level->device, sweep,
                          &(Fill){.to = flow->solution.variables[axis], .value = shift});
  }
}
