#include "transient/projection.h"

#include "kernels/momentum/table.h"
#include "multigrid/autotune.h"
#include "multigrid/pcg.h"

// Quick cycles go on while each leaves less than this of the residual.
static const double WORTHWHILE = 0.5;

// Conjugate gradients give up after this many iterations that fail to halve the best residual.
enum { PATIENCE = 12 };

Status projection_create(Projection *projection, Flow *flow, const Hierarchy *hierarchy,
                         const IBHierarchy *ib_levels, Field pressure_rate, Storage *storage,
                         Error *error) {
  *projection = (Projection){.flow = flow, .pressure_rate = pressure_rate};
  pressure_solver_create(&projection->mg, hierarchy, ib_levels, PRECISION_SINGLE, false, NULL);
  pressure_solver_create(&projection->pcg_solver, hierarchy, ib_levels,
                         flow->solution.variables->precision, false, &(LinearFields){0});
  for (int axis = 0; axis < AXES; axis++) {
    RoutePlan layers = {0};
    layers.depth[axis][SIDE_HIGH] = 1;
    TRY(level_plan_exchange(&flow->domain.level, &projection->high_faces[axis], layers,
                            sizeof(double), &storage->arena, error));
  }
  return pressure_solver_add_fused_smoothers(&projection->mg, &storage->arena, error);
}

Status projection_start(Projection *projection, Error *error) {
  if (!projection->mg.ib_levels) return STATUS_OK;
  pressure_solver_find_regular_rows(&projection->mg);
  TRY(autotune_pressure_solver(&projection->mg, &projection->left_by_a_cycle, error));
  projection->pcg_solver.bottom_sweeps = projection->mg.bottom_sweeps;
  return STATUS_OK;
}

static Sweep sweep_of(const Projection *projection, int variant) {
  const Flow *flow = projection->flow;
  return with_variant(level_sweep(&flow->domain.level, flow->solution.variables->precision),
                      variant);
}

static void find_defect(const Projection *projection, const ProjectionJob *job, Box box,
                        const Field velocity[AXES], Field defect, int variant) {
  const Flow *flow = projection->flow;
  if (flow->config->solids_move && (!job->is_change || job->has_mass_source_rate))
    variant |= WITH_MASS_SOURCE;
  launch_stage_defect(flow->domain.level.device, with_box(sweep_of(projection, variant), box),
                      &(StageDefect){.velocity = {velocity[0], velocity[1], velocity[2]},
                                     .defect = defect,
                                     .mass_source = flow->bc.ib.mass_source});
}

// An axis that the rank has whole wraps around at once; the others travel during the core's work.
void projection_find_defect(const Projection *projection, const ProjectionJob *job, Field defect) {
  const Level *level = &projection->flow->domain.level;

  const OverlapBoxes parts = level_split_for_overlap(level, level->owned, 1);
  for (int axis = 0; axis < AXES; axis++) {
    exchange_begin(projection->high_faces[axis], &job->from[axis], &job->from[axis], 1);
    if (level_is_unsplit(level, axis)) exchange_end(projection->high_faces[axis]);
  }
  find_defect(projection, job, parts.core, job->from, defect, PLAIN);
  for (int axis = 0; axis < AXES; axis++)
    if (!level_is_unsplit(level, axis)) exchange_end(projection->high_faces[axis]);
  for (int n = 0; n < COUNT_OF(parts.edges); n++)
    find_defect(projection, job, parts.edges[n], job->from, defect, PLAIN);
}

// Sets the shifts that leave the pressure and its rate with means of zero.
static void centre_pressure(const Projection *projection, StageCorrect *args) {
  const Level *level = &projection->flow->domain.level;
  const Reduction reduced =
      level_combine(level, reduce_stage_means(level->device, sweep_of(projection, PLAIN), args));
  args->pressure_shift =
      -reduction_sum(&reduced, STAGE_SUM_PRESSURE) / grid_volume(&level->shape.grid);
  args->rate_shift = -reduction_sum(&reduced, STAGE_SUM_RATE) / grid_volume(&level->shape.grid);
}

// The edges come first, and travel during the work on the core.
static void correct_and_exchange(const Level *level, Sweep sweep, const StageCorrect *args) {
  const int depth = level->shape.velocity_depth;
  const OverlapBoxes parts = level_split_for_overlap(level, sweep.box, depth);
  for (int n = 0; n < COUNT_OF(parts.edges); n++)
    launch_stage_correct(level->device, with_box(sweep, parts.edges[n]), args);
  exchange_begin(level->halo[depth - 1], args->to, args->to, AXES);
  launch_stage_correct(level->device, with_box(sweep, parts.core), args);
  exchange_end(level->halo[depth - 1]);
}

static void correct_open_faces(const Projection *projection, const StageCorrect *args,
                               int variant) {
  const Level *level = &projection->flow->domain.level;
  for (int axis = 0; axis < AXES; axis++)
    if (level->shape.ends[axis].is_open[SIDE_HIGH])
      launch_stage_correct_face(
          level->device,
          with_box(sweep_of(projection, PLAIN), level_boundary_faces(level, axis, SIDE_HIGH)),
          &(StageCorrectFace){.correct = *args, .axis = axis, .variant = variant});
}

// Only the potential of the quick cycles has a mean. Among solids, the caller takes it out.
static void correct(const Projection *projection, const ProjectionJob *job, Field potential,
                    double scale, int variant) {
  const Flow *flow = projection->flow;
  const Level *level = &flow->domain.level;
  StageCorrect args = {.potential = potential,
                       .scale = scale,
                       .pressure =
                           job->pressure ? *job->pressure : flow->solution.variables[PRESSURE],
                       .pressure_rate = projection->pressure_rate};
  memcpy(args.from, job->from, sizeof args.from);
  memcpy(args.to, job->to, sizeof args.to);
  memcpy(args.shift, job->shift, sizeof args.shift);
  memcpy(args.aperture, flow->bc.ib.aperture, sizeof args.aperture);
  if (job->update) args.update = *job->update;
  if (job->update && variant == UPDATE_VELOCITY && flow->config->solids.count == 0 &&
      !level_is_open(level))
    centre_pressure(projection, &args);
  if (flow->bc.has_ib) variant |= WITH_IB;
  const Sweep sweep = sweep_of(projection, variant | (job->update ? UPDATE_PRESSURE : PLAIN));
  if ((variant & UPDATE_VELOCITY) && !level_is_open(level)) {
    correct_and_exchange(level, sweep, &args);
    return;
  }
  launch_stage_correct(level->device, sweep, &args);
  if (!(variant & UPDATE_VELOCITY)) return;
  correct_open_faces(projection, &args, variant);
  if (job->to == flow->solution.variables)
    flow_fill_velocity_ghosts(flow);
  else
    level_exchange(level, job->to, AXES, level->shape.velocity_depth);
}

// The job for further potentials, once the parts that happen only once are done.
static ProjectionJob follow_up(const ProjectionJob *job, PressureUpdate *update) {
  if (job->update)
    *update = (PressureUpdate){.p_from_rate = 0,
                               .p_from_potential = job->update->p_from_potential,
                               .rate_kept = 1,
                               .rate_from_potential = job->update->rate_from_potential};
  return (ProjectionJob){job->to,
                         job->to,
                         job->scratch,
                         .update = job->update ? update : NULL,
                         .is_change = job->is_change,
                         .pressure = job->pressure,
                         .has_mass_source_rate = job->has_mass_source_rate};
}

void projection_subtract_gradient(const Projection *projection, Field potential,
                                  const double shift[AXES], const Field vector[AXES]) {
  StageCorrect args = {.potential = potential, .scale = 1};
  memcpy(args.from, vector, sizeof args.from);
  memcpy(args.to, vector, sizeof args.to);
  memcpy(args.shift, shift, sizeof args.shift);
  launch_stage_correct(projection->flow->domain.level.device, sweep_of(projection, UPDATE_VELOCITY),
                       &args);
  correct_open_faces(projection, &args, UPDATE_VELOCITY);
}

void projection_add_to_pressure(const Projection *projection, Field potential, double scale,
                                const PressureUpdate *update) {
  const Field *velocity = projection->flow->solution.variables;
  correct(projection, &(ProjectionJob){velocity, velocity, .update = update}, potential, scale,
          PLAIN);
}

double projection_run(Projection *projection, const ProjectionJob *job) {
  const LinearFields *fields = &projection->mg.fields[0];
  projection_find_defect(projection, job, fields->rhs);
  double residual = INFINITY, before;
  do {
    before = residual;
    residual = pressure_improve(&projection->mg, isinf(before));
    projection->cycles++;
  } while (residual > job->target && residual < WORTHWHILE * before);
  if (!isfinite(residual)) return residual;
  pressure_fill_ghosts(&projection->mg);
  correct(projection, job, fields->solution, 1, UPDATE_VELOCITY);
  if (job->update && job->rotational > 0) {
    PressureUpdate update;
    const ProjectionJob rest = follow_up(job, &update);
    correct(projection, &rest, fields->rhs, -job->rotational, PLAIN);
  }
  return residual > job->target ? projection_refine(projection, job) : residual;
}

double projection_refine(Projection *projection, const ProjectionJob *job) {
  const Level *level = &projection->flow->domain.level;
  LinearFields *fields = &projection->pcg_solver.fields[0];
  *fields = (LinearFields){job->scratch[0], job->scratch[1], projection->mg.fields[0].residual};
  level_clear_open_ghosts(level, fields->solution);
  Pcg pcg = {&projection->pcg_solver, job->scratch[2]};
  PressureUpdate update;
  const ProjectionJob rest = follow_up(job, &update);
  const double target = fmax(job->target, flow_least_divergence(projection->flow, job->to));
  double milestone = INFINITY;
  for (int failures = 0;; failures++) {
    find_defect(projection, job, level->owned, job->to, fields->rhs, FULL_PRECISION);
    const double residual = level_largest(level, fields->rhs);
    if (residual < 0.5 * milestone) milestone = residual, failures = 0;
    if (!(residual > target) || isinf(residual) || failures >= PATIENCE) return residual;
    const double step = pcg_advance(&pcg);
    projection->cycles++;
    correct(projection, &rest, pcg.direction, step, UPDATE_VELOCITY | FULL_PRECISION);
  }
}
