#include "transient/blowup_hints.h"

// Central differences oscillate above this cell Peclet number.
static const double SMOOTH_PECLET = 2;

static void name_if_unsteady(Text *names, const Formula *formula) {
  if (formula && formula_varies_in_time(formula))
    text_append(names, "%s%s", names->length ? ", " : "", formula_origin(formula));
}

static void name_if_any_unsteady(Text *names, Formula *const vector[AXES]) {
  int axis = 0;
  while (axis + 1 < AXES && !formula_varies_in_time(vector[axis])) axis++;
  name_if_unsteady(names, vector[axis]);
}

static void name_formulas_of_scalar(const Case *config, int scalar, Text *names) {
  name_if_unsteady(names, config->equations.items[scalar].source);
  for (int n = 0; n < config->surfaces.count; n++) {
    name_if_unsteady(names, case_condition(config, scalar, n)->value);
    name_if_unsteady(names, case_condition(config, scalar, n)->flux);
  }
}

static void name_formulas_of_velocity(const Case *config, Text *names) {
  name_if_any_unsteady(names, config->fluid.acceleration);
  for (int n = 0; n < config->surfaces.count; n++) {
    name_if_any_unsteady(names, config->surfaces.items[n].velocity);
    name_if_unsteady(names, config->surfaces.items[n].flow_rate);
  }
  for (int n = 0; n < config->equations.count; n++)
    if (buoyancy_coeff(config, n, 0) != 0 || buoyancy_coeff(config, n, 1) != 0 ||
        buoyancy_coeff(config, n, 2) != 0)
      name_formulas_of_scalar(config, n, names);
}

void hint_on_forcing(const Flow *flow, Text *text) {
  double speed = 0, force = 0;
  for (int axis = 0; axis < AXES; axis++) {
    speed = fmax(speed, flow->forcing.present.wall_speed[axis]);
    force = fmax(force, flow->forcing.present.acceleration[axis] +
                            buoyancy_gross_strength(&flow->scalars, axis));
  }
  text_append(text, " Given speeds have reached %.3g and accelerations %.3g", speed, force);
}

static void append_scalar_forcing(const Scalar *scalar, Text *text) {
  text_append(text, " Given values of %s have reached %.3g, fluxes %.3g and sources %.3g",
              scalar->equation->name, interval_magnitude(scalar->extrema.values),
              scalar->extrema.flux, scalar->largest_source);
}

bool hint_on_formulas(const Flow *flow, int scalar, Text *text) {
  Text names = {0};
  if (scalar == NO_SCALAR)
    name_formulas_of_velocity(flow->config, &names);
  else
    name_formulas_of_scalar(flow->config, scalar, &names);
  const bool has_any = names.length > 0;
  if (has_any && scalar == NO_SCALAR) hint_on_forcing(flow, text);
  if (has_any && scalar != NO_SCALAR) append_scalar_forcing(&flow->scalars.items[scalar], text);
  if (has_any)
    text_append(text, ": see whether a formula grows without bound (%.1000s).",
                text_string(&names));
  text_release(&names);
  return has_any;
}

int failed_scalar(const Flow *flow) {
  for (int n = 0; n < flow->scalars.count; n++)
    if (strcmp(flow->failure.field, flow->config->equations.items[n].name) == 0) return n;
  return NO_SCALAR;
}

static void append_courant(const Case *config, const StepTaken *taken, Text *text) {
  const double limit = timestep_stable_courant(config);
  const double before = taken->before.rates.convection * taken->step.dt,
               after = taken->after.rates.convection * taken->step.dt;
  const bool has_passed = before <= limit && after > limit && isfinite(after);
  text_append(text, " The Courant number was %.3g", before);
  if (has_passed) text_append(text, " before the step and %.3g after it", after);
  if (has_passed || before > limit) text_append(text, ", and above %g is unstable", limit);
  text_append(text, ".");
}

static void append_peclet(const Flow *flow, double speed, Text *text) {
  const Case *config = flow->config;
  const int scalar = failed_scalar(flow);
  const double diffusivity =
      scalar == NO_SCALAR ? config->fluid.viscosity : config->equations.items[scalar].diffusivity;
  const double peclet =
      speed * failure_site_cell_width(&flow->failure, &config->grid) / diffusivity;
  if (peclet > SMOOTH_PECLET && isfinite(peclet))
    text_append(text, " The cell Peclet number there was up to %.3g.", peclet);
}

void hint_on_limits(const Flow *flow, const StepTaken *taken, Text *text) {
  const double dt = taken->step.dt, eddy_diffusion = taken->before.rates.eddy_diffusion;
  const double diffusion = stability_ratios(flow->config, taken).diffusion;
  append_courant(flow->config, taken, text);
  if (flow->failure.operation[0]) append_peclet(flow, taken->before.max_speed, text);
  if (eddy_diffusion * dt > 1)
    text_append(text, " The eddy viscosity needs a dt below %.3g.", 1 / eddy_diffusion);
  if (taken->before.rates.zones * dt > 1)
    text_append(text, " The zones need a dt below %.3g.", 1 / taken->before.rates.zones);
  if (diffusion > 1)
    text_append(text, " Explicit diffusion needs a dt below %.3g.", dt / diffusion);
}

void hint_on_shorter_steps(const Case *config, Text *text) {
  text_append(text, config->solver.dt > 0
                        ? " Lower [solver] dt, or leave it out to have it chosen."
                        : " Lower [solver] cfl, or use more cells or convection = quick.");
}
