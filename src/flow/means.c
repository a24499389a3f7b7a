#include "flow/means.h"

// The grid's error can explain a mean force of this share of the largest.
static const double MOST_MEAN_FORCE = 0.05;

FlowMeans means_of_force(const Flow *flow) {
  if (flow->has_body_force) return flow_means(flow, flow->body_force);
  FlowMeans means = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++) {
    means.mean[axis] = flow->uniform_force[axis];
    means.largest[axis] = fabs(flow->uniform_force[axis]);
  }
  return means;
}

Status means_hold_free(Flow *flow, const FlowMeans *force, Error *error) {
  if (flow->conditions.has_obstacles || case_has_boundary(flow->spec, BOUNDARY_WALL))
    return STATUS_OK;
  const FlowMeans initial = flow_means(flow, flow->variables);
  for (int axis = 0; axis < AXES; axis++) {
    if (!flow->spec->grid.axis[axis].periodic || flow->holds_mean[axis]) continue;
    if (fabs(force->mean[axis]) > MOST_MEAN_FORCE * force->largest[axis])
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: there is no steady flow, since no wall resists the mean acceleration along "
                  "%c. Add a wall, or set bulk_velocity_%c",
                  formula_origin(flow->spec->fluid.acceleration[axis]), AXIS_NAMES[axis],
                  AXIS_NAMES[axis]);
    flow->holds_mean[axis] = true;
    flow->held_mean[axis] = initial.mean[axis];
  }
  return STATUS_OK;
}

Status means_check_buoyancy(const Flow *flow, const Estimate *estimate, Error *error) {
  const Case *spec = flow->spec;
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_free = flow->holds_mean[axis] && !spec->fluid.has_bulk_velocity[axis];
    if (!is_free || !case_is_buoyant(spec, axis)) continue;
    const FlowMeans given = means_of_force(flow);
    double largest = given.largest[axis];
    for (int n = 0; n < spec->scalars.count; n++)
      largest += fabs(case_lift(spec, n, axis)) * estimate_range(estimate, n);
    const double mean = flow_means(flow, flow->force).mean[axis] - given.mean[axis];
    if (fabs(mean) > (MOST_MEAN_FORCE + 10 * spec->solver.tolerance) * largest)
      return FAIL(error, STATUS_DIVERGED,
                  "there is no steady flow, since no wall resists the mean buoyancy of %.3g along "
                  "%c. Add a wall, make each scalar's reference its mean, or set bulk_velocity_%c",
                  mean, AXIS_NAMES[axis], AXIS_NAMES[axis]);
  }
  return STATUS_OK;
}

void means_restore(const Flow *flow) {
  const Level *level = &flow->level;
  const Conditions *conditions = &flow->conditions;
  const bool has_solids = flow->spec->solids.count > 0;
  const FlowMeans means = flow_means(flow, flow->variables);
  const Sweep sweep = level_sweep(level, flow->variables->precision);
  if (has_solids)
    conditions_centre(conditions, flow->variables[PRESSURE], NULL);
  else if (!level_is_open(level))
    launch_fill(level->device, with_variant(sweep, FILL_ADD),
                &(Fill){flow->variables[PRESSURE], -means.mean[PRESSURE]});
  for (int axis = 0; axis < AXES; axis++) {
    const double shift = flow->held_mean[axis] - means.mean[axis];
    if (flow->holds_mean[axis] && has_solids)
      launch_shift_open(
          level->device, sweep,
          &(ShiftOpen){flow->variables[axis], conditions->obstacles.aperture[axis],
                       shift * grid_volume(&level->shape.grid) / flow->survey.fluid_volume});
    else if (flow->holds_mean[axis])
      launch_fill(level->device, with_variant(sweep, FILL_ADD),
                  &(Fill){flow->variables[axis], shift});
  }
}
