#include "transient/blowup.h"

#include <inttypes.h>

#include "flow/failure.h"
#include "transient/blowup_hints.h"

// With the bounds U and [lo, hi] of solution_bounds.h and a margin m, a flow has blown up if
//
//   max|u| > m U,   or if a scalar leaves [lo, hi] by more than m (hi - lo).
//
// The two small margins apply only to steps beyond the stability limits. The large margin applies
// to every step, and for a scalar to the bound on its magnitude.
static const double TIGHT_MARGIN = 2, LOOSE_MARGIN = 5, ANY_STEP_MARGIN = 1000;

// Above this Courant number, a missed divergence tolerance is reported as an instability.
static const double BLOWUP_COURANT = 1000;

static Status fail_with_text(Status status, Text *text, Error *error) {
  error_describe(error, "%s", text_string(text));
  text_release(text);
  return status;
}

Status blowup_check_initial_speed(Flow *flow, const FlowMeasures *measures, Error *error) {
  if (!stability_overflows(measures)) return STATUS_OK;
  Text text = {0};
  failure_find_largest(flow, "the initial state", flow->solution.variables, 0, AXES);
  text_append(&text, "the flow is too fast to compute with: ");
  failure_site_append(&flow->failure, &text);
  text_append(&text, ". Look at the inlets and at %s, or choose larger units.",
              formula_origin(flow->config->initial.velocity[0]));
  return fail_with_text(STATUS_BAD_INPUT, &text, error);
}

Status blowup_check_start(Flow *flow, Error *error) {
  if (!failure_find_in_variables(flow, "the start")) return STATUS_OK;
  Text text = {0};
  text_append(&text, "the first pressure is too large to compute with.");
  hint_on_forcing(flow, &text);
  text_append(&text, ". Look at the walls, the buoyancy and %s, or choose larger units.",
              formula_origin(flow->config->fluid.acceleration[0]));
  return fail_with_text(STATUS_BAD_INPUT, &text, error);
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
  if (scalar != NO_SCALAR && scalar == bounds->overflowing_scalar) {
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
  return fail_with_text(STATUS_DIVERGED, &text, error);
}

// A flow that can contract needs the loose margin: even a duct's profile peaks at twice its mean.
static bool speed_has_blown_up(const SolutionBounds *bounds, double speed, StabilityRatios ratios) {
  const double allowed = solution_bounds_can_contract(bounds->flow) ? LOOSE_MARGIN : TIGHT_MARGIN;
  if (stability_is_exceeded(ratios) && speed > allowed * fmax(bounds->speed, bounds->stable_speed))
    return true;
  return !(speed <= ANY_STEP_MARGIN * bounds->speed);
}

// Only the bounded schemes stay near [lo, hi] in a stable run.
static bool scalar_has_blown_up(const SolutionBounds *bounds, int n, StabilityRatios ratios) {
  const Scalar *scalar = &bounds->flow->scalars.items[n];
  const Convection scheme = scalar->equation->convection;
  const bool is_bounded = scheme == CONVECTION_VAN_LEER || scheme == CONVECTION_UPWIND;
  const bool is_unstable = stability_is_exceeded(ratios);
  if ((is_unstable || ratios.convection > 1) &&
      !(solution_bounds_overshoot(bounds, n) <=
        (is_unstable && is_bounded ? TIGHT_MARGIN : LOOSE_MARGIN)))
    return true;
  return !(fabs(scalar->range.lowest) + fabs(scalar->range.highest) <=
           2 * ANY_STEP_MARGIN * bounds->magnitudes[n]);
}

// Sets the failure site if a variable is beyond its bounds. The site is at its largest value, which
// grows where the step is most unstable.
static void find_blowup_site(SolutionBounds *bounds, const StepTaken *taken) {
  Flow *flow = bounds->flow;
  const StabilityRatios ratios = stability_ratios(flow->config, taken);
  const double convective =
      taken->before.rates.convection * taken->step.dt / timestep_stable_courant(flow->config);
  const char *operation =
      ratios.diffusion > fmax(convective, 1) ? "explicit diffusion" : "convection";
  if (!isfinite(taken->after.max_divergence) && failure_find_in_variables(flow, "the projection"))
    return;
  if (bounds->overflowing_scalar != NO_SCALAR)
    failure_find_in_scalar(flow, "the transport of scalars", bounds->overflowing_scalar);
  else if (speed_has_blown_up(bounds, taken->after.max_speed, ratios))
    failure_find_largest(flow, operation, flow->solution.variables, 0, AXES);
  for (int n = 0; n < flow->scalars.count && !flow->failure.operation[0]; n++)
    if (scalar_has_blown_up(bounds, n, ratios)) failure_find_in_scalar(flow, operation, n);
}

Status blowup_check_step(SolutionBounds *bounds, const StepTaken *taken, Error *error) {
  Flow *flow = bounds->flow;
  const double tolerance = flow->config->solver.divergence_tolerance;
  if (!flow->failure.operation[0]) find_blowup_site(bounds, taken);
  if (flow->failure.operation[0]) return report_instability(bounds, taken, error);
  if (taken->after.max_divergence <= tolerance / flow->solution.dt) return STATUS_OK;
  const bool is_single = flow->solution.variables->precision == PRECISION_SINGLE;
  const double rounding = 2 * SINGLE_DIVERGENCE * taken->after.rates.convection;
  if (is_single && taken->after.max_divergence <= rounding) return STATUS_OK;
  if (taken->after.rates.convection * flow->solution.dt > BLOWUP_COURANT) {
    failure_find_largest(flow, "the momentum equation", flow->solution.variables, 0, AXES);
    return report_instability(bounds, taken, error);
  }
  return FAIL(
      error, STATUS_DIVERGED,
      "the pressure solver cannot reach divergence_tolerance = %g in step %" PRId64
      ": the divergence times dt stays at %.2g, and rounding alone leaves about %.0e. Raise "
      "the tolerance%s",
      tolerance, flow->solution.step, taken->after.max_divergence * flow->solution.dt,
      is_single ? rounding * flow->solution.dt : 1e-15,
      is_single ? ", or set precision = double" : "");
}

Status blowup_report_collapse(Flow *flow, double dt, int scalar, Error *error) {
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
  return fail_with_text(STATUS_DIVERGED, &text, error);
}

Status blowup_check_formula(int64_t step, Status status, Error *error) {
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, STATUS_DIVERGED,
              "%s. That is in step %" PRId64 "; change the formula, or end the run before then",
              error->message, step);
}
