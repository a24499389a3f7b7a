#include "transient/blowup.h"

#include <inttypes.h>

#include "flow/failure.h"
#include "transient/blowup_hints.h"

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

Status blowup_check_initial_speed(Flow *flow, const Extremes *extremes, Error *error) {
  if (!stability_overflows(extremes)) return STATUS_OK;
  Text text = {0};
  failure_find_largest(flow, "the initial state", flow->solution.variables, 0, AXES);
  text_append(&text, "the flow is too fast to compute with: ");
  failure_site_append(&flow->failure, &text);
  text_append(&text, ". Look at the inlets and at %s, or choose larger units.",
              formula_origin(flow->config->initial.velocity[0]));
  return conclude(STATUS_BAD_INPUT, &text, error);
}

Status blowup_check_start(Flow *flow, Error *error) {
  if (!failure_find_in_variables(flow, "the start")) return STATUS_OK;
  Text text = {0};
  text_append(&text, "the first pressure is too large to compute with.");
  hint_on_driving(flow, &text);
  text_append(&text, ". Look at the walls, the buoyancy and %s, or choose larger units.",
              formula_origin(flow->config->fluid.acceleration[0]));
  return conclude(STATUS_BAD_INPUT, &text, error);
}

static void append_bounds(const SolutionBounds *bounds, int scalar, Text *text) {
  const Interval range = bounds->ranges[scalar];
  const double offset = bounds->flow->config->equations.items[scalar].offset;
  text_append(text, " Its start, surfaces and sources explain only %g to %g.",
              range.lowest + offset, range.highest + offset);
}

static void append_cause(const SolutionBounds *bounds, const StepTaken *taken, Text *text) {
  const Flow *flow = bounds->flow;
  const int scalar = failed_scalar(flow);
  if (scalar != NO_SCALAR && scalar == bounds->boundless) {
    hint_on_formulas(flow, scalar, text);
    text_append(text, " If it is meant to pass %g, choose larger units.", LARGEST_SCALAR);
    return;
  }
  if (scalar != NO_SCALAR) append_bounds(bounds, scalar, text);
  hint_on_limits(flow, taken, text);
  hint_on_formulas(flow, scalar, text);
  hint_on_shorter_steps(flow->config, text);
  text_append(text,
              " The run then goes on from its last checkpoint; if it has none yet, add --fresh.");
}

static Status report_instability(const SolutionBounds *bounds, const StepTaken *taken,
                                 Error *error) {
  const Flow *flow = bounds->flow;
  Text text = {0};
  text_append(&text,
              "the flow went unstable in step %" PRId64 ", at time %.9g: ", flow->solution.step,
              flow->solution.time);
  failure_site_append(&flow->failure, &text);
  text_append(&text, ".");
  if (strcmp(flow->failure.operation, BEFORE_THE_STEP) == 0 && !stability_overflows(&taken->before))
    text_append(&text, " " MEMORY_FAULT);
  else
    append_cause(bounds, taken, &text);
  return conclude(STATUS_DIVERGED, &text, error);
}

// The profile in a duct alone peaks at twice its mean.
static bool speed_runs_away(const SolutionBounds *bounds, double speed, Excess excess) {
  const double allowed = solution_bounds_is_channelled(bounds->flow) ? SUSPICIOUS : GLARING;
  if (stability_is_exceeded(excess) && speed > allowed * fmax(bounds->speed, bounds->attained))
    return true;
  return !(speed <= RUNAWAY * bounds->speed);
}

// Only the bounded schemes keep near the range in a sound run.
static bool scalar_runs_away(const SolutionBounds *bounds, int n, Excess excess) {
  const Scalar *scalar = &bounds->flow->scalars.items[n];
  const Convection scheme = scalar->equation->convection;
  const bool is_bounded = scheme == CONVECTION_VAN_LEER || scheme == CONVECTION_UPWIND;
  const bool is_unstable = stability_is_exceeded(excess);
  if ((is_unstable || excess.convection > 1) &&
      !(solution_bounds_overshoot(bounds, n) <= (is_unstable && is_bounded ? GLARING : SUSPICIOUS)))
    return true;
  return !(fabs(scalar->range.lowest) + fabs(scalar->range.highest) <=
           2 * RUNAWAY * bounds->values[n]);
}

// A value that is still finite grows where the step is most unstable.
static void look_for_runaway(const SolutionBounds *bounds, const StepTaken *taken) {
  Flow *flow = bounds->flow;
  const Excess excess = stability_excess(flow->config, taken);
  const double convective =
      taken->before.rates.convection * taken->step.dt / timestep_stable_courant(flow->config);
  const char *operation =
      excess.diffusion > fmax(convective, 1) ? "explicit diffusion" : "convection";
  if (!isfinite(taken->after.divergence) && failure_find_in_variables(flow, "the projection"))
    return;
  if (bounds->boundless != NO_SCALAR)
    failure_find_in_scalar(flow, "the transport of scalars", bounds->boundless);
  else if (speed_runs_away(bounds, taken->after.speed, excess))
    failure_find_largest(flow, operation, flow->solution.variables, 0, AXES);
  for (int n = 0; n < flow->scalars.count && !flow->failure.operation[0]; n++)
    if (scalar_runs_away(bounds, n, excess)) failure_find_in_scalar(flow, operation, n);
}

Status blowup_check_step(const SolutionBounds *bounds, const StepTaken *taken, Error *error) {
  Flow *flow = bounds->flow;
  const double tolerance = flow->config->solver.divergence_tolerance;
  if (!flow->failure.operation[0]) look_for_runaway(bounds, taken);
  if (flow->failure.operation[0]) return report_instability(bounds, taken, error);
  if (taken->after.divergence <= tolerance / flow->solution.dt) return STATUS_OK;
  const bool is_single = flow->solution.variables->precision == PRECISION_SINGLE;
  const double rounding = 2 * SINGLE_DIVERGENCE * taken->after.rates.convection;
  if (is_single && taken->after.divergence <= rounding) return STATUS_OK;
  if (taken->after.rates.convection * flow->solution.dt > ABSURD_COURANT) {
    failure_find_largest(flow, "the momentum equation", flow->solution.variables, 0, AXES);
    return report_instability(bounds, taken, error);
  }
  return FAIL(
      error, STATUS_DIVERGED,
      "the pressure solver cannot reach divergence_tolerance = %g in step %" PRId64
      ": the divergence times dt stays at %.2g, and rounding alone leaves about %.0e. Raise "
      "the tolerance%s",
      tolerance, flow->solution.step, taken->after.divergence * flow->solution.dt,
      is_single ? rounding * flow->solution.dt : 1e-15,
      is_single ? ", or set precision = double" : "");
}

Status blowup_check_collapse(Flow *flow, double dt, int scalar, Error *error) {
  Text text = {0};
  const char *operation = "the choice of the step";
  if (scalar == NO_SCALAR)
    failure_find_largest(flow, operation, flow->solution.variables, 0, AXES);
  else
    failure_find_in_scalar(flow, operation, scalar);
  text_append(&text,
              "the time step has collapsed to %.3g after step %" PRId64 ", at time %.9g: ", dt,
              flow->solution.step, flow->solution.time);
  failure_site_append(&flow->failure, &text);
  text_append(&text, ".");
  if (!hint_on_formulas(flow, scalar, &text))
    text_append(&text, " Look for a force or a source that nothing resists.");
  return conclude(STATUS_DIVERGED, &text, error);
}

Status blowup_check_formula(int64_t step, Status status, Error *error) {
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, STATUS_DIVERGED,
              "%s. That is in step %" PRId64 "; change the formula, or end the run before then",
              error->message, step);
}
