#include "fas/simplec.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "multigrid/pcg.h"

enum {
  MOMENTUM_HALF_SWEEPS = 3,
  PRESSURE_SWEEPS = 3,
  BALANCING_PATIENCE = 3,
  PROJECTION_CYCLES = 4
};

// Of the error, by conjugate gradients.
static const double PRESSURE_REDUCTION = 0.1;

void simplec_create(Simplec *simplec, Flow *flow, const PressureSolver *pressure,
                    const Field *scalars, int depth) {
  const Level *level = pressure->hierarchy->levels[depth];
  *simplec = (Simplec){
      .flow = flow, .pressure = pressure, .depth = depth, .level = level, .scalars = scalars};
  if (pressure->ib_levels) simplec->ib = &pressure->ib_levels->levels[depth];
  if (depth == 0) {
    memcpy(simplec->variables, flow->solution.variables, sizeof simplec->variables);
    memcpy(simplec->source, flow->models.sources.prescribed.field,
           sizeof flow->models.sources.prescribed.field);
    if (simplec->ib)
      level_cleared_fields(level, flow->solution.variables->precision, simplec->source, AXES);
    simplec->has_source = flow->models.sources.total->count > 0;
    simplec->scheme = flow->models.scheme;
    simplec->central = flow->models.central;
  } else {
    level_cleared_fields(level, flow->solution.variables->precision, simplec->variables,
                         FLOW_VARIABLES);
    level_cleared_fields(level, flow->solution.variables->precision, simplec->source, AXES);
    simplec->has_source = true;
    simplec->scheme = SCHEME_BLENDED;
  }
  momentum_sources_choose_fields(&flow->models.sources, level, flow->solution.variables->precision,
                                 simplec->source, simplec->force);
  SimplecFields *work = &simplec->work;
  level_cleared_fields(level, PRECISION_SINGLE, work->frozen, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, work->residual, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, work->change, AXES);
  memcpy(work->d_coeff, pressure->d_coeff[depth], sizeof work->d_coeff);
  work->defect = pressure->fields[depth].rhs;
  work->correction = pressure->fields[depth].solution;
}

void simplec_gather_source(Simplec *simplec) {
  const Flow *flow = simplec->flow;
  if (!simplec->ib) return;
  if (flow->models.sources.prescribed.field->count)
    level_copy(simplec->level, flow->models.sources.prescribed.field, simplec->source, AXES);
  for (int axis = 0; axis < AXES; axis++)
    wall_friction_add_source(&flow->bc.friction[axis], simplec->level,
                             flow->models.viscosity.molecular, simplec->source[axis]);
}

void simplec_freeze_inlets(const Simplec *simplec) {
  const Level *level = simplec->level;
  const Sweep sweep = level_sweep(level, simplec->variables->precision);
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(
        level->device, with_box(sweep, level->layout.stored),
        &(Copy){.from = simplec->variables[axis], .to = simplec->work.frozen[axis]});
}

void simplec_clear(Simplec *simplec) {
  const Level *level = simplec->level;
  level_fill(level, simplec->work.residual, AXES, 0);
  level_fill(level, simplec->work.change, AXES, 0);
  simplec->is_started = false;
  if (simplec->depth == 0) return;
  level_fill(level, simplec->variables, FLOW_VARIABLES, 0);
  level_fill(level, simplec->source, AXES, 0);
  level_fill(level, simplec->force, AXES, 0);
}

void simplec_set_damping(Simplec *simplec, Damping damping) {
  simplec->is_started &= damping.excess == simplec->damping.excess &&
                         damping.inverse_time == simplec->damping.inverse_time;
  simplec->damping = damping;
}

void simplec_changed(Simplec *simplec) {
  const Level *level = simplec->level;
  const Field *variables = simplec->variables;
  simplec->is_started = false;
  if (!level_is_open(level)) {
    level_exchange(level, variables, FLOW_VARIABLES, level->shape.velocity_depth);
    return;
  }
  level_exchange(level, &variables[PRESSURE], 1, 1);
  if (simplec->depth == 0)
    flow_fill_velocity_ghosts(simplec->flow);
  else
    flow_bc_fill_ghosts(&simplec->flow->bc, level, simplec->ib, variables);
}

Sweep simplec_sweep(const Simplec *simplec, Precision precision) {
  return with_box(level_sweep(simplec->level, precision),
                  level_unknowns(simplec->level, WITH_BOUNDARY));
}

static Sweep flow_sweep(const Simplec *simplec) {
  return simplec_sweep(simplec, simplec->variables->precision);
}

static Sweep single_sweep(const Simplec *simplec) {
  return level_sweep(simplec->level, PRECISION_SINGLE);
}

static Momentum equation_of(const Simplec *simplec) {
  const Flow *flow = simplec->flow;
  Momentum equation = flow_equation(flow);
  equation.pressure = simplec->variables[PRESSURE];
  equation.central.fraction = simplec->central;
  if (simplec->ib) equation.ib = *simplec->ib;
  for (int axis = 0; axis < AXES; axis++) {
    equation.velocity[axis] = simplec->variables[axis];
    equation.source[axis] = simplec->force[axis];
    equation.force[axis] =
        (simplec->depth == 0 ? flow->models.sources.prescribed.uniform[axis] : 0) +
        flow->solution.driving_acceleration[axis];
  }
  return equation;
}

static Sweep start_sweep(const Simplec *simplec, Scheme scheme) {
  const int terms = simplec->ib ? WITH_SOURCE | WITH_IB : simplec->has_source ? WITH_SOURCE : PLAIN;
  return with_variant(flow_sweep(simplec), BY_SCHEME(scheme) | terms);
}

static void add_sources(const Simplec *simplec, double sign, const Field to[AXES]) {
  const MomentumInput input = {simplec->level, simplec->scalars, .is_coarse = simplec->depth > 0};
  momentum_sources_add_su(&simplec->flow->models.sources, &input, sign, simplec->source, to);
  if (simplec->depth == 0)
    flow_balance_outlets(simplec->flow, simplec->scalars);
  else
    coarse_head_impose(&simplec->head, simplec->scalars, sign < 0, simplec->variables[PRESSURE]);
}

static void add_inertia(const Simplec *simplec) {
  SimplecInertia args = {
      .work = simplec->work, .damping = simplec->damping, .inverse_step = simplec->inverse_step};
  memcpy(args.velocity, simplec->variables, sizeof args.velocity);
  memcpy(args.old_velocity, simplec->old_velocity, sizeof args.old_velocity);
  launch_simplec_inertia(simplec->level->device, flow_sweep(simplec), &args);
}

void simplec_start(Simplec *simplec) {
  if (simplec->is_started) return;
  add_sources(simplec, 1, simplec->force);
  launch_simplec_start(simplec->level->device, start_sweep(simplec, simplec->scheme),
                       &(SimplecStart){.equation = equation_of(simplec),
                                       .work = simplec->work,
                                       .damping = simplec->damping});
  if (simplec->inverse_step > 0) add_inertia(simplec);
  simplec->is_started = true;
}

void simplec_set_fas_rhs(Simplec *simplec) {
  const Field *residual = simplec->work.residual;
  CoarseSource args = {.equation = equation_of(simplec),
                       .restricted = {residual[0], residual[1], residual[2]}};
  memcpy(args.equation.source, simplec->source, sizeof simplec->source);
  if (simplec->ib) level_fill(simplec->level, simplec->source, AXES, 0);
  launch_coarse_source(simplec->level->device,
                       with_variant(flow_sweep(simplec), simplec->ib ? WITH_IB : PLAIN), &args);
  add_sources(simplec, -1, simplec->source);
  simplec->is_started = false;
}

void simplec_adopt_force(Simplec *simplec) {
  level_fill(simplec->level, simplec->source, AXES, 0);
  for (int axis = 0; axis < AXES; axis++)
    launch_add_single(simplec->level->device, flow_sweep(simplec),
                      &(Copy){.from = simplec->work.residual[axis], .to = simplec->source[axis]});
  add_sources(simplec, -1, simplec->source);
}

void simplec_offer_force(Simplec *simplec) {
  add_sources(simplec, 1, simplec->force);
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(
        simplec->level->device, flow_sweep(simplec),
        &(Copy){.from = simplec->force[axis], .to = simplec->work.residual[axis]});
}

static void predict_velocity(Simplec *simplec) {
  const Level *level = simplec->level;
  const SimplecFields *work = &simplec->work;
  simplec_start(simplec);
  Field started[3 * AXES];
  for (int axis = 0; axis < AXES; axis++) {
    started[axis] = work->frozen[axis];
    started[AXES + axis] = work->change[axis];
    started[2 * AXES + axis] = work->d_coeff[axis];
  }
  level_exchange(level, started, COUNT_OF(started), 1);
  const SimplecRelax relax = {.work = *work,
                              .damping = simplec->damping,
                              .viscosity = simplec->flow->models.viscosity.molecular};
  const Sweep sweep =
      with_variant(simplec_sweep(simplec, PRECISION_SINGLE), simplec->ib ? WITH_IB : PLAIN);
  for (int half = 0; half < MOMENTUM_HALF_SWEEPS; half++) {
    launch_simplec_relax(level->device, with_colour(sweep, (Colour)(half % 2)), &relax);
    level_exchange(level, work->change, AXES, 1);
  }
}

// mean(u + du) + mean(d) dg = the mean to be held
static void adjust_drive(Simplec *simplec) {
  Flow *flow = simplec->flow;
  const Level *level = simplec->level;
  if (!flow_holds_any_mean(flow)) return;
  const Field *velocity = simplec->variables;
  const SimplecBulk bulk = {.velocity = {velocity[0], velocity[1], velocity[2]},
                            .work = simplec->work};
  const Reduction reduced = level_combine(
      level, reduce_simplec_bulk(level->device, level_sweep(level, velocity->precision), &bulk));
  SimplecDrive drive = {.work = simplec->work};
  for (int axis = 0; axis < AXES; axis++) {
    if (!flow->forcing.holds_mean[axis]) continue;
    const double wanted = flow->forcing.held_mean[axis] * grid_volume(&level->shape.grid);
    drive.acceleration[axis] = (wanted - reduction_sum(&reduced, BULK_FLOW + axis)) /
                               reduction_sum(&reduced, BULK_D_COEFF + axis);
    flow->solution.driving_acceleration[axis] += drive.acceleration[axis];
  }
  launch_simplec_drive(level->device, single_sweep(simplec), &drive);
  level_exchange(level, simplec->work.change, AXES, 1);
}

static void find_defect(const Simplec *simplec) {
  launch_simplec_defect(simplec->level->device, single_sweep(simplec),
                        &(SimplecDefect){.work = simplec->work});
}

static void correct(Simplec *simplec) {
  const Field *variables = simplec->variables;
  const SimplecCorrect args = {.velocity = {variables[0], variables[1], variables[2]},
                               .pressure = variables[PRESSURE],
                               .work = simplec->work,
                               .viscosity = simplec->flow->models.viscosity.molecular};
  launch_simplec_correct(simplec->level->device, flow_sweep(simplec), &args);
  simplec_changed(simplec);
}

// The residuals have served by now, and lend their fields.
static void solve_pressure(const Simplec *simplec, PressureMethod method) {
  if (method == PRESSURE_BY_SWEEPS)
    pressure_relax(simplec->pressure, simplec->depth, PRESSURE_SWEEPS);
  else if (method == PRESSURE_BY_CYCLE)
    pressure_cycle(simplec->pressure, simplec->depth);
  else
    pcg_solve(simplec->pressure, simplec->depth, simplec->work.residual, PRESSURE_REDUCTION);
}

void simplec_step(Simplec *simplec, PressureMethod method, bool adjusts_drive) {
  predict_velocity(simplec);
  if (adjusts_drive) adjust_drive(simplec);
  find_defect(simplec);
  solve_pressure(simplec, method);
  correct(simplec);
}

// With a pseudo time step far shorter than any other time, a step is a projection.
void simplec_project(Simplec *simplec, Field scratch) {
  const Level *level = simplec->level;
  const Damping damping = simplec->damping;
  level_copy(level, &simplec->variables[PRESSURE], &scratch, 1);
  simplec_set_damping(simplec, (Damping){.excess = 0, .inverse_time = 1e15 * damping.inverse_time});
  for (int cycle = 0; cycle < PROJECTION_CYCLES; cycle++) {
    simplec_step(simplec, PRESSURE_BY_CONJUGATE_GRADIENTS, false);
    level_copy(level, &scratch, &simplec->variables[PRESSURE], 1);
    simplec_changed(simplec);
  }
  simplec_set_damping(simplec, damping);
}

// A start with no velocity, no viscosity and a time step of 1 gives du = f - grad(p) and d = 1.
static void find_unbalanced_force(Simplec *simplec, Field zeros) {
  SimplecStart args = {.equation = equation_of(simplec),
                       .work = simplec->work,
                       .damping = {.excess = 0, .inverse_time = 1}};
  args.equation.viscosity = 0;
  args.equation.ib.mass_source = zeros;
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = zeros;
    args.equation.source[axis] = simplec->flow->models.sources.total->count
                                     ? simplec->flow->models.sources.total[axis]
                                     : zeros;
  }
  launch_simplec_start(simplec->level->device, start_sweep(simplec, SCHEME_BLENDED), &args);
  level_exchange(simplec->level, simplec->work.change, AXES, 1);
  level_exchange(simplec->level, simplec->work.d_coeff, AXES, 1);
  find_defect(simplec);
}

double simplec_balance_force(Simplec *simplec, Field scratch) {
  const Level *level = simplec->level;
  level_fill(level, &scratch, 1, 0);
  flow_find_force(simplec->flow, simplec->scalars);
  double best = INFINITY;
  for (int failures = 0;;) {
    find_unbalanced_force(simplec, scratch);
    const double defect = level_largest(level, simplec->work.defect);
    failures += !(defect < 0.8 * best);
    best = fmin(best, defect);
    if (!(defect > 0) || failures > BALANCING_PATIENCE) break;
    pressure_cycle(simplec->pressure, 0);
    launch_add_single(
        level->device, flow_sweep(simplec),
        &(Copy){.from = simplec->work.correction, .to = simplec->variables[PRESSURE]});
    simplec_changed(simplec);
  }
  simplec->is_started = false;
  double largest = 0;
  for (int axis = 0; axis < AXES; axis++)
    largest = fmax(largest, level_largest(level, simplec->work.residual[axis]));
  return largest;
}
