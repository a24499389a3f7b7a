#include "convergence/scales.h"

// A scalar's range counts as at least this fraction of its magnitude.
static const double MIN_RANGE[PRECISIONS] = {1e-4, 0.25};

// This fraction of a force that the pressure balances counts towards the floor of the speed, since
// its rounding error moves the fluid too.
static const double BALANCED_FRACTION = 1e-3;

Status scales_create(ReferenceScales *scales, const Flow *flow, Storage *storage, Error *error) {
  *scales = (ReferenceScales){.flow = flow};
  TRY_ALLOC(&storage->arena, scales->initial_magnitudes, flow->scalars.count, error);
  if (flow->scalars.count > 0)
    state_add_reals(&storage->state, "first_magnitudes", STATE_SOLVER, scales->initial_magnitudes,
                    flow->scalars.count);
  return STATUS_OK;
}

void scales_record_initial_scalars(ReferenceScales *scales) {
  const Scalars *scalars = &scales->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    scales->initial_magnitudes[n] = interval_magnitude(scalars->items[n].range);
}

double scales_prescribed_speed(const Flow *flow) {
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed,
                 fmax(flow->forcing.present.wall_speed[axis], fabs(flow->forcing.held_mean[axis])));
  return speed;
}

double scales_viscous_speed(const Case *config) {
  return config->fluid.viscosity / grid_longest_side(&config->grid);
}

// The drag of the stiffest porous zone, per unit of speed, at the viscous speed.
static double porous_rate(const Case *config) {
  double rate = 0;
  for (int n = 0; n < config->zones.count * AXES; n++) {
    const Zone *zone = &config->zones.items[n / AXES];
    rate = fmax(rate, zone_darcy_rate(zone, config->fluid.viscosity, n % AXES) +
                          zone->inertial_resistance[n % AXES] * scales_viscous_speed(config));
  }
  return rate;
}

// A force f drives at least about f h^2 / (100 nu) through any passage that cells of width h
// resolve. If nothing drives the fluid, the viscous speed is the only scale.
double scales_min_speed(const ReferenceScales *scales) {
  const Flow *flow = scales->flow;
  const Case *config = flow->config;
  if (scales_prescribed_speed(flow) > 0) return scales_prescribed_speed(flow);
  double balanced = 0;
  for (int axis = 0; axis < AXES; axis++)
    balanced +=
        flow->forcing.present.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis);
  const double force =
      scales->unbalanced_force + buoyancy_strength(&flow->scalars) + BALANCED_FRACTION * balanced;
  const double driven =
      0.01 * force /
      (config->fluid.viscosity * grid_stiffness(&config->grid) + porous_rate(config));
  return driven > 0 ? fmin(driven, scales_viscous_speed(config)) : scales_viscous_speed(config);
}

// A scalar that becomes uniform, perhaps zero, has no range of its own. So the range includes the
// Dirichlet data, and has a floor in proportion to the present or the initial magnitude.
double scales_scalar_range(const ReferenceScales *scales, int scalar) {
  const Scalar *own = &scales->flow->scalars.items[scalar];
  Interval values = interval_hull(own->range, own->extrema.values);
  if (own->conjugate) values = interval_hull(values, own->conjugate->range);
  const double magnitude = fmax(interval_magnitude(values), scales->initial_magnitudes[scalar]);
  return fmax(fmax(values.highest - values.lowest, MIN_RANGE[own->value.precision] * magnitude),
              1e-30);
}
