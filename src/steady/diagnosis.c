#include "steady/diagnosis.h"

#include <inttypes.h>

#include "flow/failure.h"
#include "steady/fully_developed.h"

// False if the state itself is not finite.
static bool find_overflow(const ErrorEstimator *estimator) {
  Flow *flow = estimator->fas->flow;
  Simplec *finest = &estimator->fas->levels[0];
  if (failure_find_in_variables(flow, BEFORE_THE_STEP)) return false;
  simplec_start(finest);
  if (failure_find_nonfinite(flow, "the momentum residual", finest->work.residual, 0, AXES))
    return true;
  for (int n = 0; n < flow->scalars.count; n++) {
    if (isfinite(estimator->scalar_residuals[n])) continue;
    failure_find_in_scalar(flow, "the transport of scalars", n);
    return true;
  }
  failure_find_largest(flow, "the momentum equation", flow->solution.variables, 0, AXES);
  return true;
}

Status steady_check_overflow(const ErrorEstimator *estimator, Error *error) {
  const Flow *flow = estimator->fas->flow;
  const char *cause = find_overflow(estimator)
                          ? "A value is too large to compute with: look at the "
                            "initial and the given ones, or choose larger units."
                          : MEMORY_FAULT;
  Text text = {0};
  text_append(&text, "cycle %" PRId64 " diverged: ", flow->solution.step);
  failure_site_append(&flow->failure, &text);
  error_describe(error, "%s. %s", text_string(&text), cause);
  text_release(&text);
  return STATUS_DIVERGED;
}

Status steady_check_bounds(const ErrorEstimator *estimator, double speed, Error *error) {
  Flow *flow = estimator->fas->flow;
  const int n = scalar_nullspace_find_unbounded(&estimator->fas->scalar_fas.nullspace, speed);
  if (n < 0) return STATUS_OK;
  const char *name = flow->config->equations.items[n].name;
  failure_find_in_scalar(flow, "the transport of scalars", n);
  return FAIL(
      error, STATUS_DIVERGED,
      "[scalar %s] has no steady state, and has reached %g in cycle %" PRId64
      ": its sources and fluxes have nowhere to go, since no fluid enters by an outlet that "
      "gives its value. Give value.%s where the fluid does enter, or on a wall",
      name, flow->failure.magnitude, flow->solution.step, name);
}

// By the given values of the scalars or, where those do not differ, by the present ones.
static double given_buoyancy(const Flow *flow) {
  double sum = 0;
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    const double given = interval_width(scalar->extrema.values);
    for (int axis = 0; axis < AXES; axis++)
      sum += fabs(buoyancy_coeff(flow->config, n, axis)) *
             (given > 0 ? given : interval_width(scalar->range));
  }
  return sum;
}

// The speed of the case, whatever has become of the flow. A force gives that of Poiseuille flow,
// and no more than a free fall through the box unless that is an open channel.
static double speed_of_case(const ErrorEstimator *estimator) {
  const Flow *flow = estimator->fas->flow;
  const double length = grid_shortest_side(&flow->config->grid);
  const double acceleration = estimator->force + given_buoyancy(flow);
  double speed = acceleration * length * length / (8 * flow->models.viscosity.molecular);
  if (flow->config->solids.count > 0 || !fully_developed_is_possible(flow))
    speed = fmin(speed, sqrt(acceleration * grid_longest_side(&flow->config->grid)));
  return fmax(speed, estimator_given_speed(flow));
}

void steady_advise_on_flow(const ErrorEstimator *estimator, Text *advice) {
  const Case *config = estimator->fas->flow->config;
  const Outlets *outlets = &estimator->fas->flow->bc.outlets;
  const double per_length = speed_of_case(estimator) / config->fluid.viscosity;
  text_append(advice,
              "The Reynolds number is about %.3g, by the given speeds and forces and the shortest "
              "side of the box, and the cell Peclet number up to %.3g. The flow probably has no "
              "steady state: set mode = transient, with [statistics] for its means.",
              per_length * grid_shortest_side(&config->grid),
              per_length * grid_widest_cell(&config->grid));
  if (config->solver.convection == CONVECTION_CENTRAL)
    text_append(advice,
                " Or try convection = auto, since central differences wiggle on coarse grids.");
  if (outlets->highest_pressure > outlets->lowest_pressure)
    text_append(advice, " A jet that comes in through an outlet can feed itself: try an inlet with "
                        "a flow_rate.");
}

void steady_advise_on_scalars(const ErrorEstimator *estimator, double speed, Text *advice) {
  const Case *config = estimator->fas->flow->config;
  const ScalarSet passive = estimator->fas->scalar_fas.passive;
  text_append(advice, "The flow has converged, but not what it carries.");
  for (const int *n = passive.items; n < passive.items + passive.count; n++)
    text_append(advice, " The cell Peclet number of %s is up to %.3g.",
                config->equations.items[*n].name,
                speed * grid_widest_cell(&config->grid) / config->equations.items[*n].diffusivity);
  text_append(advice, " Try more cells, a higher diffusivity, or mode = transient.");
}
