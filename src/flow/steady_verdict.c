#include "flow/steady_verdict.h"

#include <inttypes.h>

#include "flow/blame.h"
#include "flow/developed.h"

// False if the state itself is not finite.
static bool blame_overflow(const Estimate *estimate) {
  Flow *flow = estimate->fas->flow;
  Simplec *finest = &estimate->fas->levels[0];
  if (blame_variables(flow, BEFORE_THE_STEP)) return false;
  simplec_start(finest);
  if (blame_first(flow, "the momentum residual", finest->work.residual, 0, AXES)) return true;
  for (int n = 0; n < flow->scalars.count; n++) {
    if (isfinite(estimate->scalar_residuals[n])) continue;
    blame_scalar(flow, "the transport of scalars", n);
    return true;
  }
  blame_largest(flow, "the momentum equation", flow->variables, 0, AXES);
  return true;
}

Status steady_verdict_on_overflow(const Estimate *estimate, Error *error) {
  const Flow *flow = estimate->fas->flow;
  const char *cause = blame_overflow(estimate)
                          ? "A value is too large to compute with: look at the "
                            "initial and the given ones, or choose larger units."
                          : MEMORY_FAULT;
  Text text = {0};
  text_append(&text, "cycle %" PRId64 " diverged: ", flow->step);
  trouble_append(&flow->trouble, &text);
  error_describe(error, "%s. %s", text_string(&text), cause);
  text_release(&text);
  return STATUS_DIVERGED;
}

Status steady_verdict_on_bounds(const Estimate *estimate, double speed, Error *error) {
  Flow *flow = estimate->fas->flow;
  const int n = budgets_find_unbounded(&estimate->fas->settling.budgets, speed);
  if (n < 0) return STATUS_OK;
  const char *name = flow->spec->scalars.items[n].name;
  blame_scalar(flow, "the transport of scalars", n);
  return FAIL(
      error, STATUS_DIVERGED,
      "[scalar %s] has no steady state, and has reached %g in cycle %" PRId64
      ": its sources and fluxes have nowhere to go, since no fluid enters by an outlet that "
      "gives its value. Give value.%s where the fluid does enter, or on a wall",
      name, flow->trouble.magnitude, flow->step, name);
}

// By the given values of the scalars or, where those do not differ, by the present ones.
static double given_buoyancy(const Flow *flow) {
  double sum = 0;
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    const double given = interval_width(scalar->gifts.values);
    for (int axis = 0; axis < AXES; axis++)
      sum += fabs(case_lift(flow->spec, n, axis)) *
             (given > 0 ? given : interval_width(scalar->range));
  }
  return sum;
}

// The speed of the case, whatever has become of the flow. A force gives that of Poiseuille flow,
// and no more than a free fall through the box unless that is an open channel.
static double speed_of_case(const Estimate *estimate) {
  const Flow *flow = estimate->fas->flow;
  const double length = grid_shortest_side(&flow->spec->grid);
  const double acceleration = estimate->force + given_buoyancy(flow);
  double speed = acceleration * length * length / (8 * flow->spec->fluid.viscosity);
  if (flow->spec->solids.count > 0 || !developed_is_possible(flow))
    speed = fmin(speed, sqrt(acceleration * grid_longest_side(&flow->spec->grid)));
  return fmax(speed, estimate_given_speed(flow));
}

void steady_advise_on_flow(const Estimate *estimate, Text *advice) {
  const Case *spec = estimate->fas->flow->spec;
  const Outlets *outlets = &estimate->fas->flow->conditions.outlets;
  const double per_length = speed_of_case(estimate) / spec->fluid.viscosity;
  text_append(advice,
              "The Reynolds number is about %.3g, by the given speeds and forces and the shortest "
              "side of the box, and the cell Peclet number up to %.3g. The flow probably has no "
              "steady state: set mode = transient, with [statistics] for its means.",
              per_length * grid_shortest_side(&spec->grid),
              per_length * grid_widest_cell(&spec->grid));
  if (spec->solver.convection == CONVECTION_CENTRAL)
    text_append(advice,
                " Or try convection = auto, since central differences wiggle on coarse grids.");
  if (outlets->highest_pressure > outlets->lowest_pressure)
    text_append(advice, " A jet that comes in through an outlet can feed itself: try an inlet with "
                        "a flow_rate.");
}

void steady_advise_on_scalars(const Estimate *estimate, double speed, Text *advice) {
  const Case *spec = estimate->fas->flow->spec;
  const ScalarSet passive = estimate->fas->settling.passive;
  text_append(advice, "The flow has converged, but not what it carries.");
  for (const int *n = passive.items; n < passive.items + passive.count; n++)
    text_append(advice, " The cell Peclet number of %s is up to %.3g.",
                spec->scalars.items[*n].name,
                speed * grid_widest_cell(&spec->grid) / spec->scalars.items[*n].diffusivity);
  text_append(advice, " Try more cells, a higher diffusivity, or mode = transient.");
}
