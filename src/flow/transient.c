#include "flow/transient.h"

#include <inttypes.h>

#include "flow/locate.h"
#include "flow/stages.h"

// A flow has run away if it is this many times faster than its start, walls and forces can explain:
// the first with a step that is beyond the stable ones, and the second with any.
static const double SUSPICIOUS_SPEED = 5, RUNAWAY_SPEED = 1000;

// An automatic step has collapsed if it is this share of the time that has passed.
static const double COLLAPSE = 1e-9;

// If walls or forces depend on time, an automatic step is at most this share of the run.
static const double LONGEST_SHARE = 0.01;

// In an automatic step, walls and forces stay this near to a straight line, as a share of their
// greatest strength so far. A jump cannot, so a step is cut at most to these shares of the one
// before, and of the first guess.
static const double LARGEST_BEND = 0.05, DEEPEST_CUT = 0.25, DEEPEST_FIRST_CUT = 1e-4;

enum { SOFT_STEPS = 2 };

// At obstacles and the edges of outlets, a start from rest is this much quicker than the driving
// suggests.
static const double FIRST_CAUTION = 20;

// Factors by which the solves before the first step reduce their residuals.
static const double ROUNDING = 1e-13, ROUGHLY = 1e-2;

struct Transient {
  Flow *flow;
  Stages stages;
  Extremes extremes; // of the flow as it stands
  Step next;

  // State:
  double natural_dt;       // of the last step, or 0
  double possible_speed;   // the largest of the start and the walls, and the forces' integral
  double *possible_values; // the same for the magnitude of each scalar
  Driving strongest;       // so far
  int64_t steps;           // that the pressure cycles were counted over
};

Status transient_create(Transient **created, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Transient *transient = *created;
  transient->flow = flow;
  TRY(stages_create(&transient->stages, flow, error));
  State *state = &flow->state;
  state_add_reals(state, "natural_dt", STATE_SOLVER, &transient->natural_dt, 1);
  state_add_reals(state, "possible_speed", STATE_SOLVER, &transient->possible_speed, 1);
  state_add_reals(state, "strongest_walls", STATE_SOLVER, transient->strongest.wall_speed, AXES);
  state_add_reals(state, "strongest_forces", STATE_SOLVER, transient->strongest.acceleration, AXES);
  state_add_integers(state, "counted_steps", STATE_SOLVER, &transient->steps, 1);
  state_add_integers(state, "pressure_cycles", STATE_SOLVER, &transient->stages.projection.cycles,
                     1);
  TRY_TAKE(&flow->arena, transient->possible_values, flow->scalars.count, error);
  if (flow->scalars.count > 0) {
    state_add_reals(state, "possible_values", STATE_SOLVER, transient->possible_values,
                    flow->scalars.count);
    state_add_reals(state, "strongest_scalars", STATE_SOLVER, transient->strongest.scalars, AXES);
  }
  return device_status(flow->level.device, error);
}

Status transient_start(Transient *transient, Error *error) {
  return stages_start(&transient->stages, error);
}

const Field *transient_spare_velocity(const Transient *transient) {
  return transient->stages.predicted;
}
const Field *transient_spare_fields(const Transient *transient) {
  return transient->stages.earlier;
}

const Field *transient_spare_scalars(const Transient *transient) {
  return transient->stages.marching.first;
}
const double *transient_mean_flows(const Transient *transient) {
  return transient->stages.marching.mean_flows;
}

static Report report_on(const Transient *transient) {
  const Flow *flow = transient->flow;
  return (Report){.is_done = flow->time >= flow->spec->solver.end_time,
                  .courant = transient->extremes.rates.convection * flow->dt,
                  .pressure_cycles = (double)transient->stages.projection.cycles /
                                     (double)max_int(transient->steps, 1)};
}

static double driving_rate(const Flow *flow) {
  const Grid *grid = &flow->spec->grid;
  double width = grid_shortest_side(grid);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis)) width = fmin(width, axis_length(axis) / (double)axis->cells);
  return stepping_driving_rate(flow->spec, flow->present.wall_speed, flow->present.acceleration) +
         buoyancy_rate(&flow->scalars, width);
}

// White noise, less its divergence and its mean, with the rms that was asked for. A flat axis gets
// none, so that a plane flow stays plane.
static void add_noise(Transient *transient) {
  const Flow *flow = transient->flow;
  const Level *level = &flow->level;
  const Grid *grid = &flow->spec->grid;
  const Field *noise = transient->stages.predicted;
  const Sweep sweep = level_sweep(level, noise->precision);
  Noise args = {{noise[0], noise[1], noise[2]}, grid_box(grid), (uint64_t)flow->spec->initial.seed};
  double components = 0;
  for (int axis = 0; axis < AXES; axis++)
    components += args.amplitude[axis] = axis_is_flat(&grid->axis[axis]) ? 0 : 1;
  level_fill(level, noise, AXES, 0);
  launch_noise(level->device, sweep, &args);
  const Conditions *conditions = &flow->conditions;
  for (int axis = 0; axis < AXES && conditions->has_obstacles; axis++)
    launch_shift_open(level->device, with_variant(sweep, 1),
                      &(ShiftOpen){noise[axis], conditions->obstacles.aperture[axis]});
  level_exchange(level, noise, AXES, 1);
  stages_project(&transient->stages, noise, 1e-12 * sqrt(grid_stiffness(grid)));
  const FlowFields fields = {{noise[0], noise[1], noise[2]}};
  const Tally totals = level_combine(level, reduce_flow_totals(level->device, sweep, &fields));
  double mean[AXES], variance = 2 * tally_sum(&totals, TOTAL_ENERGY) / flow->survey.fluid_volume;
  for (int axis = 0; axis < AXES; axis++) {
    mean[axis] = grid->axis[axis].periodic && flow->spec->solids.count == 0
                     ? tally_sum(&totals, axis) / grid_volume(grid)
                     : 0;
    variance -= mean[axis] * mean[axis];
  }
  if (!(variance > 1e-12)) return; // Such a grid has no room for an eddy.
  const double scale = flow->spec->initial.noise / sqrt(variance / components);
  for (int axis = 0; axis < AXES; axis++)
    launch_blend(level->device, with_box(sweep, level_unknowns(level, axis)),
                 &(Blend){{flow->variables[axis], noise[axis]},
                          {1, scale},
                          -scale * mean[axis],
                          flow->variables[axis]});
  flow_complete_velocity(flow);
}

// The pressure is solved for as far as rounding allows, so that a fluid at rest stays so. An
// implicit drag makes that only a guess, and hides part of the body force, which then gets its
// pressure first.
static void prepare_flow(Transient *transient, Beginning beginning) {
  Flow *flow = transient->flow;
  Stages *stages = &transient->stages;
  if (beginning == BEGIN_ANEW && flow->spec->initial.noise > 0) add_noise(transient);
  const Extremes given = stages_measure(stages);
  const bool has_obstacles = flow->conditions.has_obstacles;
  const double accuracy =
      has_obstacles ? fmax(flow->spec->solver.divergence_tolerance, ROUNDING) : ROUNDING;
  stages_project(stages, flow->variables, accuracy * given.rates.convection);
  flow_settle_outlets(flow);
  const Extremes extremes = stages_measure(stages);
  const double rate = fmax(extremes.rates.explicit, driving_rate(flow)),
               dt = rate > 0 ? 1 / rate : 1;
  const double *force = flow->present.acceleration;
  if (has_obstacles && beginning == BEGIN_ANEW &&
      (force[0] + force[1] + force[2] > 0 || case_is_buoyant(flow->spec, NO_AXIS)))
    stages_find_pressure(stages, dt, 0, ROUNDING);
  stages_find_pressure(stages, dt, flow->spec->fluid.viscosity, has_obstacles ? ROUGHLY : ROUNDING);
  transient->possible_speed = fmax(given.speed, extremes.speed);
  for (int n = 0; n < flow->scalars.count; n++)
    transient->possible_values[n] = interval_magnitude(flow->scalars.items[n].range);
  stages->projection.cycles = 0;
}

Status transient_begin(Transient *transient, Beginning beginning, Report *report, Error *error) {
  Flow *flow = transient->flow;
  TRY(flow_drive_at(flow, flow->time, error));
  flow_complete_velocity(flow);
  flow_settle_outlets(flow);
  scalars_adopt(&flow->scalars);
  flow_find_force(flow, flow->variables + FLOW_VARIABLES);
  flow->peak = flow->present;
  if (beginning == BEGIN_CONTINUE)
    level_exchange(&flow->level, &transient->stages.pressure_rate, 1, 1);
  else
    prepare_flow(transient, beginning);
  transient->extremes = stages_measure(&transient->stages);
  *report = report_on(transient);
  return flow_agree(flow, STATUS_OK, error);
}

// A formula that fails only once the run is under way has made it diverge.
static Status as_divergence(Status status) {
  return status == STATUS_BAD_INPUT ? STATUS_DIVERGED : status;
}

// The share of a step at which the driving is sampled besides its ends. No period fits it well.
static const double WITHIN = 0.382;

static bool any_bends(const double strongest[AXES], const double start[AXES],
                      const double inside[AXES], const double end[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const double scale = fmax(fmax(strongest[axis], start[axis]), fmax(inside[axis], end[axis]));
    const double on_line = start[axis] + WITHIN * (end[axis] - start[axis]);
    if (fabs(inside[axis] - on_line) > LARGEST_BEND * scale) return true;
  }
  return false;
}

static bool bends(const Driving *strongest, const Driving *start, const Driving *inside,
                  const Driving *end) {
  return any_bends(strongest->wall_speed, start->wall_speed, inside->wall_speed, end->wall_speed) ||
         any_bends(strongest->acceleration, start->acceleration, inside->acceleration,
                   end->acceleration) ||
         any_bends(strongest->scalars, start->scalars, inside->scalars, end->scalars);
}

// Shortens the step until it also suits what walls and forces will do during it.
static Status look_ahead(Transient *transient, Rates rates, double *natural, Error *error) {
  Flow *flow = transient->flow;
  const double end_time = flow->spec->solver.end_time;
  const Driving start = flow->present;
  *natural = fmin(*natural, LONGEST_SHARE * end_time);
  const double shortest = transient->natural_dt > 0 ? DEEPEST_CUT * transient->natural_dt
                                                    : DEEPEST_FIRST_CUT * *natural;
  while (isfinite(*natural) && *natural > COLLAPSE * flow->time) {
    const double reach = fmin(*natural, end_time - flow->time);
    TRY(flow_drive_at(flow, flow->time + WITHIN * reach, error));
    const Driving inside = flow->present;
    rates.driving = driving_rate(flow);
    TRY(flow_drive_at(flow, flow->time + reach, error));
    rates.driving = fmax(rates.driving, driving_rate(flow));
    const double suited = stepping_natural_length(flow->spec, rates, INFINITY);
    if (suited < *natural)
      *natural = fmax(0.95 * suited, 0.5 * *natural);
    else if (0.7 * *natural > shortest &&
             bends(&transient->strongest, &start, &inside, &flow->present))
      *natural *= 0.7;
    else
      break;
  }
  return flow_drive_at(flow, flow->time, error);
}

Status transient_plan(Transient *transient, double *until, Error *error) {
  const Flow *flow = transient->flow;
  Rates rates = transient->extremes.rates;
  rates.driving = driving_rate(flow);
  if (transient->natural_dt == 0 && (flow->conditions.has_obstacles || level_is_open(&flow->level)))
    rates.driving *= FIRST_CAUTION;
  double natural = stepping_natural_length(flow->spec, rates, transient->natural_dt);
  const bool is_automatic = flow->spec->solver.dt == 0;
  if (is_automatic && flow->depends_on_time)
    TRY(as_divergence(look_ahead(transient, rates, &natural, error)));
  if (!(natural > (is_automatic ? COLLAPSE : 1e-14) * flow->time))
    return FAIL(error, STATUS_DIVERGED,
                "the time step has collapsed to %.3g at step %" PRId64 ", time %.9g, where the "
                "largest speed is %.3g. Look for a wall velocity or an acceleration that grows "
                "without bound",
                natural, flow->step, flow->time, transient->extremes.speed);
  transient->next =
      stepping_fit(flow->spec, rates, flow->time, natural, transient->steps < SOFT_STEPS);
  if (isinf(transient->next.dt))
    return FAIL(error, STATUS_BAD_INPUT,
                "nothing in this flow sets a time step: give [solver] dt or end_time");
  *until = transient->next.until;
  return STATUS_OK;
}

static void advise(const Transient *transient, Rates before, Text *text) {
  const Case *spec = transient->flow->spec;
  const Step step = transient->next;
  if (spec->solver.dt == 0) {
    text_append(text, "Lower [solver] cfl, or use more cells or convection = quick.");
    return;
  }
  const double courant = before.convection * step.dt;
  const double viscous =
      stepping_diffusion_number(spec, stepping_largest_diffusivity(spec), step.dt);
  if (courant > 1)
    text_append(text, "The Courant number was %.3g, and above %g is unstable. ", courant,
                1 / stepping_convection_weight(spec));
  if (before.eddies * step.dt > 1)
    text_append(text, "The eddy viscosity needs a dt below %.3g. ", 1 / before.eddies);
  if (spec->solver.diffusion == DIFFUSION_EXPLICIT && viscous > 2.5)
    text_append(text, "Explicit diffusion needs a dt below %.3g. ", 2.5 * step.dt / viscous);
  text_append(text, "Lower [solver] dt, or leave it out to have it chosen. The run then goes on "
                    "from its last checkpoint; if it has none yet, add --fresh.");
}

static Status report_instability(const Transient *transient, Rates before, int scalar,
                                 Error *error) {
  const Flow *flow = transient->flow;
  Text text = {0};
  text_append(&text, "the flow went unstable in step %" PRId64 ", at time %.9g: ", flow->step,
              flow->time);
  flow_locate_trouble(flow, scalar, &text);
  text_append(&text, ". ");
  advise(transient, before, &text);
  error_describe(error, "%s", text_string(&text));
  text_release(&text);
  return STATUS_DIVERGED;
}

static Status judge(const Transient *transient, Rates before, Error *error) {
  const Flow *flow = transient->flow;
  const Extremes *extremes = &transient->extremes;
  const double tolerance = flow->spec->solver.divergence_tolerance;
  const double allowed =
      extremes->rates.explicit * flow->dt > 1.5 ? SUSPICIOUS_SPEED : RUNAWAY_SPEED;
  for (int n = 0; n < flow->scalars.count; n++) {
    const Interval range = flow->scalars.items[n].range;
    if (!(fabs(range.lowest) + fabs(range.highest) <= 2 * allowed * transient->possible_values[n]))
      return report_instability(transient, before, n, error);
  }
  if (!isfinite(extremes->divergence) || extremes->speed > allowed * transient->possible_speed)
    return report_instability(transient, before, NO_SCALAR, error);
  if (extremes->divergence <= tolerance / flow->dt) return STATUS_OK;
  return FAIL(
      error, STATUS_DIVERGED,
      "the pressure solver cannot reach divergence_tolerance = %g in step %" PRId64
      ": the divergence times dt stays at %.2g, and rounding alone leaves about 1e-15. Raise "
      "the tolerance",
      tolerance, flow->step, extremes->divergence * flow->dt);
}

static void count_step(Transient *transient) {
  Flow *flow = transient->flow;
  for (int axis = 0; axis < AXES; axis++)
    transient->possible_speed =
        fmax(transient->possible_speed, flow->peak.wall_speed[axis]) +
        (flow->peak.acceleration[axis] + buoyancy_strength(&flow->scalars, axis)) *
            transient->next.dt;
  const double *given = flow->peak.scalars;
  for (int n = 0; n < flow->scalars.count; n++)
    transient->possible_values[n] =
        fmax(transient->possible_values[n], given[0]) +
        (given[1] * sqrt(grid_stiffness(&flow->spec->grid)) + given[2]) * transient->next.dt;
  driving_raise(&transient->strongest, &flow->present);
  flow->peak = flow->present;
  flow->earlier_time = flow->time;
  flow->time = transient->next.until;
  flow->dt = transient->next.dt;
  flow->step++;
  transient->natural_dt = transient->next.natural;
  transient->steps++;
}

// A start from rest at a moving wall has a viscous pressure that is gone long before a very long
// implicit step ends, and waves so short that only fully implicit steps damp them.
static void soften_start(Transient *transient) {
  if (transient->next.implicitness > 0.5 && transient->steps == 0)
    stages_find_pressure(&transient->stages, transient->next.dt, 0, ROUNDING);
}

Status transient_step(Transient *transient, Report *report, Error *error) {
  Flow *flow = transient->flow;
  const Rates before = transient->extremes.rates;
  soften_start(transient);
  const Status status =
      stages_advance(&transient->stages, transient->next, &transient->extremes, error);
  count_step(transient);
  *report = report_on(transient);
  TRY(as_divergence(status));
  TRY(flow_agree(flow, STATUS_OK, error));
  return judge(transient, before, error);
}
