#include "flow/verdict.h"

#include <inttypes.h>

#include "flow/blame.h"

// A value has run away if it is this many times the plausible one: the first with a step that is
// beyond the stable ones, and the second with any.
static const double SUSPICIOUS = 5, RUNAWAY = 1000;

// Central convection wiggles above this cell Peclet number.
static const double SMOOTH_PECLET = 2;

Status plausible_create(Plausible *plausible, Flow *flow, Error *error) {
  *plausible = (Plausible){flow};
  TRY_TAKE(&flow->arena, plausible->values, flow->scalars.count, error);
  state_add_reals(&flow->state, "possible_speed", STATE_SOLVER, &plausible->speed, 1);
  if (flow->scalars.count > 0)
    state_add_reals(&flow->state, "possible_values", STATE_SOLVER, plausible->values,
                    flow->scalars.count);
  return STATUS_OK;
}

void plausible_start(Plausible *plausible, double speed) {
  const Scalars *scalars = &plausible->flow->scalars;
  plausible->speed = speed;
  for (int n = 0; n < scalars->count; n++)
    plausible->values[n] = interval_magnitude(scalars->items[n].range);
}

void plausible_extend(Plausible *plausible, double dt) {
  const Flow *flow = plausible->flow;
  for (int axis = 0; axis < AXES; axis++)
    plausible->speed =
        fmax(plausible->speed, flow->peak.wall_speed[axis]) +
        (flow->peak.acceleration[axis] + buoyancy_strength(&flow->scalars, axis)) * dt;
  for (int n = 0; n < flow->scalars.count; n++) {
    Scalar *scalar = &flow->scalars.items[n];
    plausible->values[n] =
        fmax(plausible->values[n], scalar->peak_value) + scalar->peak_heating * dt;
    scalar_reset_peaks(scalar);
  }
}

static void name_if_changing(Text *names, Formula *const vector[AXES]) {
  if (formulas_vary_in_time(vector))
    text_append(names, "%s%s", names->length ? ", " : "", formula_origin(vector[0]));
}

// The formulas of speeds and forces that use t.
static void append_changing_formulas(const Flow *flow, Text *text) {
  const Case *spec = flow->spec;
  Text names = {0};
  name_if_changing(&names, spec->fluid.acceleration);
  for (int n = 0; n < spec->boundaries.count; n++) {
    Formula *rate = spec->boundaries.items[n].flow_rate;
    name_if_changing(&names, spec->boundaries.items[n].velocity);
    if (rate) name_if_changing(&names, (Formula *[]){rate, rate, rate});
  }
  for (int n = 0; n < spec->solids.count; n++)
    name_if_changing(&names, spec->solids.items[n].velocity);
  const double *speed = flow->present.wall_speed, *force = flow->present.acceleration;
  if (names.length > 0)
    text_append(text,
                " Given speeds have reached %.3g and accelerations %.3g: see whether a formula "
                "grows without bound (%.1000s).",
                fmax(speed[0], fmax(speed[1], speed[2])), fmax(force[0], fmax(force[1], force[2])),
                text_string(&names));
  text_release(&names);
}

static double diffusivity_of(const Flow *flow) {
  for (int n = 0; n < flow->scalars.count; n++)
    if (strcmp(flow->trouble.field, flow->spec->scalars.items[n].name) == 0)
      return flow->spec->scalars.items[n].diffusivity;
  return flow->spec->fluid.viscosity;
}

static double courant_of(const StepTaken *taken) {
  return taken->before.rates.convection * taken->step.dt;
}

// How many times too long the step is for explicit diffusion.
static double diffusive_excess(const Case *spec, const StepTaken *taken) {
  if (spec->solver.diffusion != DIFFUSION_EXPLICIT) return 0;
  return stepping_diffusion_number(spec, stepping_largest_diffusivity(spec), taken->step.dt) / 2.5;
}

static void advise(const Flow *flow, const StepTaken *taken, Text *text) {
  const Case *spec = flow->spec;
  const double dt = taken->step.dt, limit = 1 / stepping_convection_weight(spec);
  const double peclet =
      taken->before.speed * trouble_cell_width(&flow->trouble, &spec->grid) / diffusivity_of(flow);
  text_append(text, "The Courant number was %.3g", courant_of(taken));
  text_append(text, courant_of(taken) > limit ? ", and above %g is unstable." : ".", limit);
  if (peclet > SMOOTH_PECLET && isfinite(peclet))
    text_append(text, " The cell Peclet number there was up to %.3g.", peclet);
  if (taken->before.rates.eddies * dt > 1)
    text_append(text, " The eddy viscosity needs a dt below %.3g.", 1 / taken->before.rates.eddies);
  if (diffusive_excess(spec, taken) > 1)
    text_append(text, " Explicit diffusion needs a dt below %.3g.",
                dt / diffusive_excess(spec, taken));
  append_changing_formulas(flow, text);
  text_append(
      text, "%s The run then goes on from its last checkpoint; if it has none yet, add --fresh.",
      spec->solver.dt > 0 ? " Lower [solver] dt, or leave it out to have it chosen."
                          : " Lower [solver] cfl, or use more cells or convection = quick.");
}

static Status diverged(Text *text, Error *error) {
  error_describe(error, "%s", text_string(text));
  text_release(text);
  return STATUS_DIVERGED;
}

static Status report_instability(const Flow *flow, const StepTaken *taken, Error *error) {
  Text text = {0};
  text_append(&text, "the flow went unstable in step %" PRId64 ", at time %.9g: ", flow->step,
              flow->time);
  trouble_append(&flow->trouble, &text);
  text_append(&text, ". ");
  if (strcmp(flow->trouble.operation, BEFORE_THE_STEP) == 0)
    text_append(&text, MEMORY_FAULT);
  else
    advise(flow, taken, &text);
  return diverged(&text, error);
}

// A value that is still finite grows where the step is most unstable.
static void look_for_runaway(const Plausible *plausible, const StepTaken *taken) {
  Flow *flow = plausible->flow;
  const double allowed = taken->after.rates.explicit * taken->step.dt > 1.5 ? SUSPICIOUS : RUNAWAY;
  const bool is_diffusive = diffusive_excess(flow->spec, taken) >
                            fmax(courant_of(taken) * stepping_convection_weight(flow->spec), 1);
  const char *operation = is_diffusive ? "explicit diffusion" : "convection";
  if (!isfinite(taken->after.divergence) && blame_variables(flow, "the projection")) return;
  if (!(taken->after.speed <= allowed * plausible->speed))
    blame_largest(flow, operation, flow->variables, 0, AXES);
  for (int n = 0; n < flow->scalars.count && !flow->trouble.operation[0]; n++) {
    const Interval range = flow->scalars.items[n].range;
    if (!(fabs(range.lowest) + fabs(range.highest) <= 2 * allowed * plausible->values[n]))
      blame_largest(flow, operation, &flow->variables[FLOW_VARIABLES + n], FLOW_VARIABLES + n, 1);
  }
}

Status verdict_on_step(const Plausible *plausible, const StepTaken *taken, Error *error) {
  const Flow *flow = plausible->flow;
  const double tolerance = flow->spec->solver.divergence_tolerance;
  if (!flow->trouble.operation[0]) look_for_runaway(plausible, taken);
  if (flow->trouble.operation[0]) return report_instability(flow, taken, error);
  if (taken->after.divergence <= tolerance / flow->dt) return STATUS_OK;
  const bool is_single = flow->variables->precision == PRECISION_SINGLE;
  const double rounding = 2 * SINGLE_DIVERGENCE * taken->after.rates.convection;
  if (is_single && taken->after.divergence <= rounding) return STATUS_OK;
  return FAIL(
      error, STATUS_DIVERGED,
      "the pressure solver cannot reach divergence_tolerance = %g in step %" PRId64
      ": the divergence times dt stays at %.2g, and rounding alone leaves about %.0e. Raise "
      "the tolerance%s",
      tolerance, flow->step, taken->after.divergence * flow->dt,
      is_single ? rounding * flow->dt : 1e-15, is_single ? ", or set precision = double" : "");
}

Status verdict_on_collapse(Flow *flow, double dt, Error *error) {
  Text text = {0};
  blame_largest(flow, "the choice of the step", flow->variables, 0, AXES);
  text_append(&text,
              "the time step has collapsed to %.3g after step %" PRId64 ", at time %.9g: ", dt,
              flow->step, flow->time);
  trouble_append(&flow->trouble, &text);
  text_append(&text, ".");
  const size_t before = text.length;
  append_changing_formulas(flow, &text);
  if (text.length == before)
    text_append(&text, " Look for a force or a source that nothing resists.");
  return diverged(&text, error);
}

Status verdict_on_formula(int64_t step, Status status, Error *error) {
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, STATUS_DIVERGED,
              "%s. That is in step %" PRId64 "; change the formula, or end the run before then",
              error->message, step);
}
