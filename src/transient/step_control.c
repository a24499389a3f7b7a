#include "transient/step_control.h"

#include "timestep/time_resolution.h"
#include "transient/blowup.h"

// The pressure is not extrapolated between two steps whose lengths differ by more than this factor.
// In the shorter step, the divergence that the last projection left would swamp p and dp/dt.
static const double MAX_STEP_RATIO = 10;

// A fixed step below this fraction of the time is lost in the rounding error of the time.
static const double SHORTEST_FIXED_STEP = 1e-14;

void step_control_create(StepControl *control, Flow *flow, const TransientTuning *tuning,
                         Storage *storage) {
  *control = (StepControl){.flow = flow, .tuning = tuning};
  State *state = &storage->state;
  state_add_reals(state, "natural_dt", STATE_SOLVER, &control->previous_nominal_dt, 1);
  forcing_limit_create(&control->limiter, flow, tuning, storage);
  state_add_integers(state, "is_at_switch", STATE_OPTIONAL, &control->is_at_switch, 1);
  state_add_integers(state, "counted_steps", STATE_SOLVER, &control->steps, 1);
}

static bool switches_now(const StepControl *control, SwitchFilter filter) {
  return forcing_limit_switches_at(&control->limiter, filter, control->flow->solution.time);
}

bool step_control_is_at_switch(const StepControl *control) {
  return control->is_at_switch || (control->steps == 0 && switches_now(control, OF_ANY_FORMULA));
}

void step_control_impose_switch(StepControl *control, bool pressure_jumps,
                                bool starts_boundary_layer) {
  StartingSwitch *starting = &control->starting_switch;
  if (!starting->is_present) starting->forcing_rate_before = forcing_limit_rate(control->flow);
  starting->is_present = true;
  starting->pressure_jumps |= pressure_jumps;
  starting->starts_boundary_layer |= starts_boundary_layer;
}

void step_control_record_switch(StepControl *control) {
  const bool pressure_jumps = switches_now(control, OF_PRESSURE);
  step_control_impose_switch(control, pressure_jumps, switches_now(control, OF_SURFACE_JUMPS));
}

// The limits that the present flow and forcing set. After a jump at a surface, implicit diffusion
// begins again with short steps, as it does at the start.
static StepLimits present_limits(const StepControl *control, Rates rates) {
  const Flow *flow = control->flow;
  const Case *config = flow->config;
  const StartingSwitch *starting = &control->starting_switch;
  const bool is_first = control->previous_nominal_dt == 0;
  StepLimits limits = {.rates = rates, .stop = config->solver.end_time};
  limits.rates.forcing = forcing_limit_rate(flow);
  limits.established_forcing =
      starting->is_present ? starting->forcing_rate_before : limits.rates.forcing;
  if (is_first) limits.rates.forcing *= control->tuning->sudden_start_factor;
  double dt = timestep_nominal_dt(config, limits.rates, control->previous_nominal_dt);
  if (starting->starts_boundary_layer) dt = fmin(dt, timestep_nominal_dt(config, limits.rates, 0));
  const double diffusion_limit = control->tuning->first_diffusion_number;
  if ((is_first || starting->starts_boundary_layer) && diffusion_limit > 0 &&
      config->solver.dt == 0)
    dt = fmin(dt, diffusion_limit /
                      timestep_diffusion_number(config, flow->models.viscosity.molecular, 1));
  if (config->solver.dt == 0)
    dt = timestep_limit_for_conductors(config, dt,
                                       starting->is_present ? 0 : control->previous_nominal_dt);
  limits.nominal_dt = dt;
  return limits;
}

static Status check_for_collapse(Flow *flow, const StepLimits *limits, Error *error) {
  const double shortest = flow->config->solver.dt != 0    ? SHORTEST_FIXED_STEP
                          : flow->forcing.depends_on_time ? SHORTEST_STEP
                                                          : COLLAPSED_STEP;
  if (!limits->pole && limits->nominal_dt > shortest * flow->solution.time) return STATUS_OK;
  return blowup_report_collapse(flow, limits->nominal_dt,
                                limits->pole ? limits->pole->scalar : NO_SCALAR, error);
}

// A step that ends at a switch sees the formulas just before it.
static void find_switches_of_step(StepControl *control) {
  const Flow *flow = control->flow;
  Step *step = &control->step;
  if (forcing_limit_switches_at(&control->limiter, OF_ANY_FORMULA, step->t_end))
    step->formula_time -= switch_margin(step->t_end);
  const double start = switch_just_after(flow->solution.time);
  control->has_inner_switch =
      start < step->formula_time &&
      !isnan(switches_find_nearest(&control->limiter.formulas, flow->domain.level.world,
                                   OF_PRESSURE, start, step->formula_time));
}

Status step_control_choose(StepControl *control, Rates rates, Error *error) {
  Flow *flow = control->flow;
  StepLimits limits = present_limits(control, rates);
  if (flow->config->solver.dt == 0 && flow->forcing.depends_on_time)
    TRY(blowup_check_formula(flow->solution.step + 1,
                             forcing_limit_shorten(&control->limiter, &limits, error), error));
  TRY(check_for_collapse(flow, &limits, error));
  control->step =
      timestep_fit(flow->config, limits.rates, flow->solution.time, limits.nominal_dt, limits.stop);
  if (isinf(control->step.dt))
    return FAIL(error, STATUS_BAD_INPUT,
                "nothing in this flow sets a time step: give [solver] dt or end_time");
  find_switches_of_step(control);
  if (control->steps == 0 || control->has_inner_switch || control->starting_switch.pressure_jumps)
    timestep_make_startup(&control->step);
  return STATUS_OK;
}

bool step_control_needs_substeps(const StepControl *control) {
  return control->flow->config->solver.dt > 0 && control->step.is_implicit &&
         (control->steps == 0 || control->starting_switch.starts_boundary_layer);
}

bool step_control_needs_pressure_before(const StepControl *control) {
  return control->starting_switch.pressure_jumps && !timestep_is_very_long(control->step);
}

bool step_control_needs_rate_reset(const StepControl *control) {
  return control->starting_switch.pressure_jumps ||
         control->step.dt > MAX_STEP_RATIO * control->flow->solution.dt;
}

// Extrapolation leaves a wrong pressure after a step that is far shorter than the one before, that
// begins with a sudden change, or that has a switch inside it.
bool step_control_needs_pressure_after(const StepControl *control) {
  const Flow *flow = control->flow;
  if (MAX_STEP_RATIO * control->step.dt < flow->solution.dt) return true;
  if (timestep_is_very_long(control->step)) return false;
  return control->starting_switch.pressure_jumps || control->has_inner_switch ||
         (control->steps == 0 &&
          (flow->forcing.depends_on_time || !control->tuning->has_exact_start));
}

void step_control_advance_clock(StepControl *control) {
  Solution *solution = &control->flow->solution;
  const Step *step = &control->step;
  solution->earlier_time = solution->time;
  solution->time = step->t_end;
  solution->dt = step->dt;
  solution->step++;
  control->previous_nominal_dt = step->nominal_dt;
  control->steps++;
  control->is_at_switch = step->formula_time < step->t_end;
  control->starting_switch = (StartingSwitch){0};
}
