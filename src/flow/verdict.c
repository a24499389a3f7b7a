#include "flow/verdict.h"

#include <inttypes.h>

#include "flow/advice.h"
#include "flow/blame.h"

// A speed has run away at so many times the plausible one, and a scalar so many widths outside its
// plausible range. The first needs a rash step, the second an unstable one, and the third none.
static const double GLARING = 2, SUSPICIOUS = 5, RUNAWAY = 1000;

// Beyond this Courant number it is the speed, and not the tolerance, that is out of all measure.
static const double ABSURD_COURANT = 1000;

static Status conclude(Status status, Text *text, Error *error) {
  error_describe(error, "%s", text_string(text));
  text_release(text);
  return status;
}

Status verdict_on_initial_speed(Flow *flow, const Extremes *extremes, Error *error) {
  if (!stability_overflows(extremes)) return STATUS_OK;
  Text text = {0};
  blame_largest(flow, "the initial state", flow->variables, 0, AXES);
  text_append(&text, "the flow is too fast to compute with: ");
  trouble_append(&flow->trouble, &text);
  text_append(&text, ". Look at the inlets and at %s, or choose larger units.",
              formula_origin(flow->spec->initial.velocity[0]));
  return conclude(STATUS_BAD_INPUT, &text, error);
}

Status verdict_on_start(Flow *flow, Error *error) {
  if (!blame_variables(flow, "the start")) return STATUS_OK;
  Text text = {0};
  text_append(&text, "the first pressure is too large to compute with.");
  advice_on_driving(flow, &text);
  text_append(&text, ". Look at the walls, the buoyancy and %s, or choose larger units.",
              formula_origin(flow->spec->fluid.acceleration[0]));
  return conclude(STATUS_BAD_INPUT, &text, error);
}

static void append_plausible_range(const Plausible *plausible, int scalar, Text *text) {
  const Interval range = plausible->ranges[scalar];
  const double datum = plausible->flow->spec->scalars.items[scalar].datum;
  text_append(text, " Its start, surfaces and sources explain only %g to %g.", range.lowest + datum,
              range.highest + datum);
}

static void append_cause(const Plausible *plausible, const StepTaken *taken, Text *text) {
  const Flow *flow = plausible->flow;
  const int scalar = advice_troubled_scalar(flow);
  if (scalar != NO_SCALAR && scalar == plausible->boundless) {
    advice_on_formulas(flow, scalar, text);
    text_append(text, " If it is meant to pass %g, choose larger units.", LARGEST_SCALAR);
    return;
  }
  if (scalar != NO_SCALAR) append_plausible_range(plausible, scalar, text);
  advice_on_limits(flow, taken, text);
  advice_on_formulas(flow, scalar, text);
  advice_on_shorter_steps(flow->spec, text);
  text_append(text,
              " The run then goes on from its last checkpoint; if it has none yet, add --fresh.");
}

static Status report_instability(const Plausible *plausible, const StepTaken *taken, Error *error) {
  const Flow *flow = plausible->flow;
  Text text = {0};
  text_append(&text, "the flow went unstable in step %" PRId64 ", at time %.9g: ", flow->step,
              flow->time);
  trouble_append(&flow->trouble, &text);
  text_append(&text, ".");
  if (strcmp(flow->trouble.operation, BEFORE_THE_STEP) == 0 && !stability_overflows(&taken->before))
    text_append(&text, " " MEMORY_FAULT);
  else
    append_cause(plausible, taken, &text);
  return conclude(STATUS_DIVERGED, &text, error);
}

// The profile in a duct alone peaks at twice its mean.
static bool speed_runs_away(const Plausible *plausible, double speed, Excess excess) {
  const double allowed = plausible_is_channelled(plausible->flow) ? SUSPICIOUS : GLARING;
  if (stability_is_rash(excess) && speed > allowed * fmax(plausible->speed, plausible->attained))
    return true;
  return !(speed <= RUNAWAY * plausible->speed);
}

// Only the bounded schemes keep near the range in a sound run.
static bool scalar_runs_away(const Plausible *plausible, int n, Excess excess) {
  const Scalar *scalar = &plausible->flow->scalars.items[n];
  const Convection scheme = scalar->settings->convection;
  const bool is_bounded = scheme == CONVECTION_VAN_LEER || scheme == CONVECTION_UPWIND;
  const bool is_rash = stability_is_rash(excess);
  if ((is_rash || excess.convection > 1) &&
      !(plausible_overshoot(plausible, n) <= (is_rash && is_bounded ? GLARING : SUSPICIOUS)))
    return true;
  return !(fabs(scalar->range.lowest) + fabs(scalar->range.highest) <=
           2 * RUNAWAY * plausible->values[n]);
}

// A value that is still finite grows where the step is most unstable.
static void look_for_runaway(const Plausible *plausible, const StepTaken *taken) {
  Flow *flow = plausible->flow;
  const Excess excess = stability_excess(flow->spec, taken);
  const double convective =
      taken->before.rates.convection * taken->step.dt / stepping_stable_courant(flow->spec);
  const char *operation =
      excess.diffusion > fmax(convective, 1) ? "explicit diffusion" : "convection";
  if (!isfinite(taken->after.divergence) && blame_variables(flow, "the projection")) return;
  if (plausible->boundless != NO_SCALAR)
    blame_scalar(flow, "the transport of scalars", plausible->boundless);
  else if (speed_runs_away(plausible, taken->after.speed, excess))
    blame_largest(flow, operation, flow->variables, 0, AXES);
  for (int n = 0; n < flow->scalars.count && !flow->trouble.operation[0]; n++)
    if (scalar_runs_away(plausible, n, excess)) blame_scalar(flow, operation, n);
}

Status verdict_on_step(const Plausible *plausible, const StepTaken *taken, Error *error) {
  Flow *flow = plausible->flow;
  const double tolerance = flow->spec->solver.divergence_tolerance;
  if (!flow->trouble.operation[0]) look_for_runaway(plausible, taken);
  if (flow->trouble.operation[0]) return report_instability(plausible, taken, error);
  if (taken->after.divergence <= tolerance / flow->dt) return STATUS_OK;
  const bool is_single = flow->variables->precision == PRECISION_SINGLE;
  const double rounding = 2 * SINGLE_DIVERGENCE * taken->after.rates.convection;
  if (is_single && taken->after.divergence <= rounding) return STATUS_OK;
  if (taken->after.rates.convection * flow->dt > ABSURD_COURANT) {
    blame_largest(flow, "the momentum equation", flow->variables, 0, AXES);
    return report_instability(plausible, taken, error);
  }
  return FAIL(
      error, STATUS_DIVERGED,
      "the pressure solver cannot reach divergence_tolerance = %g in step %" PRId64
      ": the divergence times dt stays at %.2g, and rounding alone leaves about %.0e. Raise "
      "the tolerance%s",
      tolerance, flow->step, taken->after.divergence * flow->dt,
      is_single ? rounding * flow->dt : 1e-15, is_single ? ", or set precision = double" : "");
}

Status verdict_on_collapse(Flow *flow, double dt, int scalar, Error *error) {
  Text text = {0};
  const char *operation = "the choice of the step";
  if (scalar == NO_SCALAR)
    blame_largest(flow, operation, flow->variables, 0, AXES);
  else
    blame_scalar(flow, operation, scalar);
  text_append(&text,
              "the time step has collapsed to %.3g after step %" PRId64 ", at time %.9g: ", dt,
              flow->step, flow->time);
  trouble_append(&flow->trouble, &text);
  text_append(&text, ".");
  if (!advice_on_formulas(flow, scalar, &text))
    text_append(&text, " Look for a force or a source that nothing resists.");
  return conclude(STATUS_DIVERGED, &text, error);
}

Status verdict_on_formula(int64_t step, Status status, Error *error) {
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, STATUS_DIVERGED,
              "%s. That is in step %" PRId64 "; change the formula, or end the run before then",
              error->message, step);
}
