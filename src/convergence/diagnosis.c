#include "convergence/diagnosis.h"

#include <inttypes.h>

#include "fas/flow_nullspace.h"
#include "flow/failure.h"

// Records where the run failed. False if the solution itself is not finite.
static bool find_overflow(const ErrorEstimator *estimator) {
  Flow *flow = estimator->fas->flow;
  Simplec *finest = &estimator->fas->levels[0];
  if (failure_find_in_variables(flow, BEFORE_THE_STEP)) return false;
  simplec_assemble(finest);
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

Status diagnose_overflow(const ErrorEstimator *estimator, Error *error) {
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

Status diagnose_unbounded_scalar(Fas *fas, double speed, bool has_flow_converged, bool has_stalled,
                                 Error *error) {
  Flow *flow = fas->flow;
  const ScalarNullspace *nullspace = &fas->scalar_fas.nullspace;
  int n = scalar_nullspace_find_unbounded(nullspace, speed);
  if (n == NO_SCALAR && (has_flow_converged || has_stalled))
    n = scalar_nullspace_find_incompatible(nullspace, fas->scalar_fas.flux[0], has_stalled);
  if (n == NO_SCALAR) return STATUS_OK;
  const char *name = flow->config->equations.items[n].name;
  failure_find_in_scalar(flow, "the transport of scalars", n);
  return FAIL(
      error, STATUS_DIVERGED,
      "[scalar %s] has no steady state, and has reached %g in cycle %" PRId64
      ": its sources and fluxes have nowhere to go, since no fluid enters by an outlet that "
      "gives its value. Give value.%s where the fluid does enter, or on a wall",
      name, flow->failure.magnitude, flow->solution.step, name);
}

Status diagnose_mean_buoyancy(const ReferenceScales *scales, Error *error) {
  const Flow *flow = scales->flow;
  const Case *config = flow->config;
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_free = flow->forcing.holds_mean[axis] && !config->fluid.has_bulk_velocity[axis];
    if (!is_free || !case_is_buoyant(config, axis)) continue;
    const FlowMeans prescribed = mean_body_force(flow);
    double largest = prescribed.largest[axis];
    for (int n = 0; n < config->equations.count; n++)
      largest += fabs(buoyancy_coeff(config, n, axis)) * scales_scalar_range(scales, n);
    const double mean =
        flow_means(flow, flow->models.sources.total).mean[axis] - prescribed.mean[axis];
    if (fabs(mean) > (MAX_MEAN_FORCE + 10 * config->solver.tolerance) * largest)
      return FAIL(error, STATUS_DIVERGED,
                  "there is no steady flow, since no wall resists the mean buoyancy of %.3g along "
                  "%c. Add a wall, make each scalar's reference its mean, or set bulk_velocity_%c",
                  mean, AXIS_NAMES[axis], AXIS_NAMES[axis]);
  }
  return STATUS_OK;
}

void advise_on_turbulence(const Case *config, Text *advice) {
  // Hardly any flow is turbulent below this Reynolds number.
  if (config->fluid.turbulence == TURBULENCE_NONE && config->scales.reynolds > 1000 &&
      !case_is_non_newtonian(config))
    text_append(advice, " If the flow is turbulent, set [fluid] turbulence = sst, spalart_allmaras "
                        "or k_epsilon for its steady mean.");
}

void advise_on_stalled_flow(const Flow *flow, Text *advice) {
  const Case *config = flow->config;
  const Outlets *outlets = &flow->bc.outlets;
  if (config->fluid.rheology.min_shear_rate > 0)
    text_append(advice,
                "The viscosity may vary too much: try a larger [fluid] min_shear_rate than %.3g. ",
                config->fluid.rheology.min_shear_rate);
  text_append(
      advice,
      "The Reynolds number is about %.3g, and the cell Peclet number up to %.3g. The flow "
      "probably has no steady state: set mode = transient, with [statistics] for its means.",
      config->scales.reynolds,
      config->scales.speed * grid_widest_cell(&config->grid) / config->fluid.viscosity);
  if (config->solver.convection == CONVECTION_CENTRAL)
    text_append(advice,
                " Or try convection = auto, since central differences wiggle on coarse grids.");
  if (outlets->highest_pressure > outlets->lowest_pressure)
    text_append(advice, " A jet that comes in through an outlet can feed itself: try an inlet with "
                        "a flow_rate.");
}

void advise_on_stalled_scalars(const Case *config, ScalarSet passive, double speed, Text *advice) {
  text_append(advice, "The flow has converged, but not what it carries.");
  for (const int *n = passive.items; n < passive.items + passive.count; n++)
    text_append(advice, " The cell Peclet number of %s is up to %.3g.",
                config->equations.items[*n].name,
                speed * grid_widest_cell(&config->grid) / config->equations.items[*n].diffusivity);
  text_append(advice, " Try more cells, a higher diffusivity, or mode = transient.");
}
