#include "rk3/projection.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "multigrid/autotune.h"
#include "multigrid/pcg.h"

// V-cycles have stalled once a cycle leaves more than this fraction of the residual.
static const double STALL_FACTOR = 0.5;

// A V-cycle usually leaves this fraction.
static const double USUAL_FACTOR = 0.05;

// Rounding to single precision stalls the cycles some four to six digits below the residual that
// the first one leaves. So once they have gained this factor, the velocity is corrected, and they
// start again from its divergence (iterative refinement), unless the target is as near as NEAR.
static const double PASS_REDUCTION = 3e-3, NEAR = 0.05;

// PCG gives up after this many iterations in a row that fail to halve the best residual.
enum { MAX_STALLED_ITERATIONS = 12 };

Status projection_create(Projection *projection, Flow *flow, const CoarseGrids *grids,
                         Field pressure_rate, Storage *storage, Error *error) {
  *projection =
      (Projection){.flow = flow, .workspace = &storage->workspace, .pressure_rate = pressure_rate};
  pressure_solver_create(&projection->mg, &grids->hierarchy, grids->ib_levels, PRECISION_SINGLE,
                         false, NULL);
  linear_share(projection->workspace, projection->mg.fields);
  pressure_solver_create(&projection->pcg_solver, &grids->hierarchy, grids->ib_levels,
                         flow->solution.variables->precision, false, &(LinearFields){0});
  pressure_solver_fit_factors(&projection->mg);
  pressure_solver_fit_factors(&projection->pcg_solver);
  for (int axis = 0; axis < AXES; axis++) {
    RoutePlan layers = {0};
    layers.depth[axis][SIDE_HIGH] = 1;
    TRY(level_plan_exchange(&flow->domain.level, &projection->high_faces[axis], layers,
                            sizeof(double), &storage->arena, error));
  }
  if (flow->config->has_stiff_zones) {
    TRY(pressure_solver_add_jumps(&projection->mg, &storage->arena, error));
    projection->pcg_solver.jumps = projection->mg.jumps;
    projection->pcg_solver.first_small = projection->mg.first_small;
  }
  TRY(pressure_solver_add_direct(&projection->mg, &storage->arena, error));
  return pressure_solver_add_fused_smoothers(&projection->mg, &storage->arena, error);
}

Status projection_start(Projection *projection, Error *error) {
  if (!projection->mg.ib_levels) return STATUS_OK;
  pressure_solver_start_jumps(&projection->mg);
  if (projection->mg.jumps) pressure_coarsen_coefficients(&projection->mg, 0);
  pressure_solver_find_regular_cells(&projection->mg);
  pressure_coarsen_outlets(&projection->mg, 0);
  linear_borrow(projection->workspace, __func__);
  const Status status =
      autotune_pressure_solver(&projection->mg, &projection->convergence_factor, error);
  linear_return(projection->workspace, __func__);
  projection->pcg_solver.bottom_sweeps = projection->mg.bottom_sweeps;
  projection->pcg_solver.unused_levels = projection->mg.unused_levels;
  return status;
}

void projection_renew(Projection *projection) {
  if (projection->mg.jumps) {
    pressure_coarsen_coefficients(&projection->mg, 0);
  } else {
    const LinearFields *scratch = linear_borrow(projection->workspace, __func__);
    ib_hierarchy_coarsen_geometry(projection->mg.ib_levels, scratch);
    linear_clear(projection->mg.hierarchy, scratch);
    linear_return(projection->workspace, __func__);
  }
  pressure_solver_find_regular_cells(&projection->mg);
  pressure_coarsen_outlets(&projection->mg, 0);
}

static Sweep sweep_of(const Projection *projection, int variant) {
  const Flow *flow = projection->flow;
  return with_variant(level_sweep(&flow->domain.level, flow->solution.variables->precision),
                      variant);
}

static void find_divergence(const Projection *projection, const ProjectionJob *job, Box box,
                            const Field velocity[AXES], Field divergence, int variant) {
  const Flow *flow = projection->flow;
  if (flow->config->solids_move && (!job->is_increment || job->has_mass_source_rate))
    variant |= WITH_MASS_SOURCE;
  launch_stage_defect(flow->domain.level.device, with_box(sweep_of(projection, variant), box),
                      &(StageDefect){.velocity = {velocity[0], velocity[1], velocity[2]},
                                     .defect = divergence,
                                     .mass_source = flow->bc.ib.mass_source});
}

// The exchanges between ranks overlap with the work on the core. An axis that is not split wraps
// around at once.
void projection_find_divergence(const Projection *projection, const ProjectionJob *job,
                                Field divergence) {
  const Level *level = &projection->flow->domain.level;
  const OverlapBoxes parts = level_split_for_overlap(level, level->owned, 1);
  for (int axis = 0; axis < AXES; axis++) {
    exchange_begin(projection->high_faces[axis], &job->from[axis], &job->from[axis], 1);
    if (level_is_unsplit(level, axis)) exchange_end(projection->high_faces[axis]);
  }
  find_divergence(projection, job, parts.core, job->from, divergence, PLAIN);
  for (int axis = 0; axis < AXES; axis++)
    if (!level_is_unsplit(level, axis)) exchange_end(projection->high_faces[axis]);
  for (int n = 0; n < COUNT_OF(parts.edges); n++)
    find_divergence(projection, job, parts.edges[n], job->from, divergence, PLAIN);
  open_cells_clear_outlets(level, &projection->flow->bc.ib, divergence);
}

// Sets the shifts that give the new p and dp/dt means of zero.
static void find_mean_shifts(const Projection *projection, StageCorrect *args) {
  const Level *level = &projection->flow->domain.level;
  const Reduction sums =
      level_combine(level, reduce_stage_means(level->device, sweep_of(projection, PLAIN), args));
  args->pressure_shift =
      -reduction_sum(&sums, STAGE_SUM_PRESSURE) / grid_volume(&level->shape.grid);
  args->rate_shift = -reduction_sum(&sums, STAGE_SUM_RATE) / grid_volume(&level->shape.grid);
}

// The edges are corrected first, so that their exchange overlaps with the work on the core.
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

// Corrects the velocity, the pressure or both, with phi = scale potential. Only the potential of
// the V-cycles has a mean that must be removed. Among solids, pressure_fill_flow_ghosts removes it.
static void correct(Projection *projection, const ProjectionJob *job, Field potential, double scale,
                    int variant) {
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
  memcpy(args.aperture, projection->mg.d_coeff[0], sizeof args.aperture);
  if (job->update) args.update = *job->update;
  if (job->update && variant == UPDATE_VELOCITY && flow->config->solids.count == 0 &&
      !level_is_open(level))
    find_mean_shifts(projection, &args);
  // A job with a pressure of its own must leave dp/dt alone, since nothing would renew its halo.
  if (job->pressure) args.rate_shift = 0;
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

// The job for further potentials. It leaves out the shift and the terms in dp/dt, which are applied
// only once.
static ProjectionJob continuation_of(const ProjectionJob *job, PressureUpdate *update) {
  if (job->update)
    *update = (PressureUpdate){.p_from_rate = 0,
                               .p_from_potential = job->update->p_from_potential,
                               .rate_kept = 1,
                               .rate_from_potential = job->update->rate_from_potential};
  return (ProjectionJob){.from = job->to,
                         .to = job->to,
                         .scratch = job->scratch,
                         .target = job->target,
                         .update = job->update ? update : NULL,
                         .is_increment = job->is_increment,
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

void projection_add_to_pressure(Projection *projection, Field potential, double scale,
                                const PressureUpdate *update) {
  const Field *velocity = projection->flow->solution.variables;
  correct(projection, &(ProjectionJob){.from = velocity, .to = velocity, .update = update},
          potential, scale, PLAIN);
}

typedef struct {
  double residual;
  bool is_cut_short; // whether it ended for fear of rounding
} Pass;

// The latest potential serves as a guess if it is still there. A cycle from a guess costs more, so
// it is taken only where one from zero is not expected to reach the target.
static CycleStart prepare_guess(const Projection *projection, const ProjectionJob *job,
                                Field potential) {
  if (pressure_solver_is_direct(&projection->mg) ||
      projection->potential_loan + 1 != projection->workspace->loans[SCRATCH_MULTIGRID] ||
      !(job->guess * projection->first_residual > job->target))
    return FROM_ZERO;
  const Level *level = &projection->flow->domain.level;
  Box box = level->layout.stored; // but for the ghost cells, where a value would grow without end
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &level->shape.grid.axis[axis];
    if (!along->periodic)
      box =
          box_with_range(box, axis, max_int(box.lo[axis], 0), min_int(box.hi[axis], along->cells));
  }
  launch_blend(
      level->device, with_box(level_sweep(level, PRECISION_SINGLE), box),
      &(Blend){.from = {potential, potential}, .weights = {job->guess, 0}, .to = potential});
  return FROM_GUESS;
}

static Pass run_cycles(Projection *projection, CycleStart start, double target) {
  const double first = projection->first_residual = pressure_improve(&projection->mg, start);
  projection->cycles++;
  if (pressure_solver_is_direct(&projection->mg)) return (Pass){first, first > target};
  Pass pass = {first, false};
  for (double before = INFINITY; pass.residual > target && pass.residual < STALL_FACTOR * before;) {
    pass.is_cut_short = pass.residual < PASS_REDUCTION * first && target < NEAR * pass.residual;
    if (pass.is_cut_short) break;
    before = pass.residual;
    pass.residual = pressure_improve(&projection->mg, FROM_LAST_CYCLE);
    projection->cycles++;
  }
  return pass;
}

static Pass run_pass(Projection *projection, const ProjectionJob *job, const LinearFields *fields) {
  projection_find_divergence(projection, job, fields->rhs);
  const Pass pass =
      run_cycles(projection, prepare_guess(projection, job, fields->solution), job->target);
  if (!isfinite(pass.residual)) return pass;
  pressure_fill_ghosts(&projection->mg);
  correct(projection, job, fields->solution, 1, UPDATE_VELOCITY);
  if (job->update && job->rotational > 0) {
    PressureUpdate update;
    const ProjectionJob continuation = continuation_of(job, &update);
    if (job->viscous) viscous_add_pressure(job->viscous, fields->rhs, 0, fields->rhs);
    correct(projection, &continuation, fields->rhs, job->viscous ? 1 : -job->rotational, PLAIN);
  }
  return pass;
}

// A pass gains nothing once the velocity's own rounding is all that is left.
static double project_by_multigrid(Projection *projection, const ProjectionJob *job,
                                   const LinearFields *fields) {
  PressureUpdate update;
  const ProjectionJob continuation = continuation_of(job, &update);
  Pass pass = run_pass(projection, job, fields);
  projection->potential_loan =
      pass.is_cut_short ? 0 : projection->workspace->loans[SCRATCH_MULTIGRID];
  for (double before = INFINITY; pass.is_cut_short && pass.residual < PASS_REDUCTION * before;) {
    before = pass.residual;
    pass = run_pass(projection, &continuation, fields);
  }
  return pass.residual;
}

// A direct solve gains far more than an iteration, so it goes first for as long as it does.
static double project_by_pcg(Projection *projection, const ProjectionJob *job,
                             const LinearFields *mg_fields) {
  const Level *level = &projection->flow->domain.level;
  LinearFields *fields = &projection->pcg_solver.fields[0];
  *fields = (LinearFields){
      .rhs = job->scratch[0], .solution = job->scratch[1], .residual = mg_fields->residual};
  level_clear_open_ghosts(level, fields->solution);
  Pcg pcg = {&projection->pcg_solver, job->scratch[2]};
  PressureUpdate update;
  const ProjectionJob continuation = continuation_of(job, &update);
  const double target = fmax(job->target, flow_least_divergence(projection->flow, job->to));
  bool is_direct = pressure_solver_is_direct(&projection->mg);
  double best = INFINITY;
  for (int stalled = 0;; stalled++) {
    find_divergence(projection, job, level->owned, job->to, fields->rhs, FULL_PRECISION);
    open_cells_clear_outlets(level, &projection->flow->bc.ib, fields->rhs);
    const double residual = level_largest(level, fields->rhs);
    is_direct &= residual < PASS_REDUCTION * best;
    if (residual < 0.5 * best) best = residual, stalled = 0;
    if (!(residual > target) || isinf(residual) || stalled >= MAX_STALLED_ITERATIONS)
      return residual;
    if (is_direct) {
      run_pass(projection, &continuation, mg_fields);
      continue;
    }
    const double step = pcg_advance(&pcg);
    projection->cycles++;
    correct(projection, &continuation, pcg.direction, step, UPDATE_VELOCITY | FULL_PRECISION);
  }
}

double projection_run(Projection *projection, const ProjectionJob *job) {
  const double residual =
      project_by_multigrid(projection, job, linear_borrow(projection->workspace, __func__));
  linear_return(projection->workspace, __func__);
  return isfinite(residual) && residual > job->target ? projection_refine(projection, job)
                                                      : residual;
}

double projection_run_once(Projection *projection, const ProjectionJob *job) {
  const LinearFields *fields = linear_borrow(projection->workspace, __func__);
  ProjectionJob once = *job;
  once.target = INFINITY;
  double residual = project_by_multigrid(projection, &once, fields);
  if (pressure_solver_is_direct(&projection->mg) && isfinite(residual))
    residual = USUAL_FACTOR * level_largest(&projection->flow->domain.level, fields->rhs);
  linear_return(projection->workspace, __func__);
  return residual;
}

double projection_refine(Projection *projection, const ProjectionJob *job) {
  const double residual =
      project_by_pcg(projection, job, linear_borrow(projection->workspace, __func__));
  linear_return(projection->workspace, __func__);
  return residual;
}
