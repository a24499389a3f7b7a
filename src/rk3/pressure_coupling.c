// In the symbols of rk3_step.c, let K = 1 / a + tau nu (w - theta lap). A potential phi and a
// uniform increment dg change the velocity by v = K^-1 (dg - grad(phi)). This file solves
//
//   div(u + v) = 0,   mean(u + v) = U_bulk
//
// by conjugate gradients on phi and dg (Uzawa's method). The preconditioner is the rotational
// projection, phi = lap^-1 div(u) - theta tau nu div(u) (Cahouet & Chabard, Int. J. Numer. Meth.
// Fluids 8, 1988).
#include "rk3/pressure_coupling.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "kernels/multigrid/table.h"
#include "rk3/tolerances.h"

enum { MAX_ITERATIONS = 60 };

// One stage need not reduce the squared residual by more than this.
static const double REDUCTION = 1e-8;

void coupling_create(PressureCoupling *coupling, Projection *projection,
                     const TransientTuning *tuning) {
  Flow *flow = projection->flow;
  *coupling = (PressureCoupling){.flow = flow, .projection = projection};
  if (timestep_may_need_coupling(flow->config, tuning->has_narrow_passages))
    level_cleared_fields(&flow->domain.level, PRECISION_SINGLE, &coupling->direction, 1);
}

// A field in the cells, and a number for each axis that has a bulk velocity.
typedef struct {
  Field field;
  double bulk[AXES];
} KrylovVector;

// mean(a b) over the box, plus the dot product of the bulk parts
static double inner_product(const Level *level, const KrylovVector *a, const KrylovVector *b) {
  const PressureProducts args = {.equation = {.defect = a->field, .correction = b->field},
                                 .test = b->field};
  const Reduction sums = level_combine(
      level, reduce_pressure_products(level->device, level_sweep(level, PRECISION_SINGLE), &args));
  return reduction_sum(&sums, PRODUCT_DEFECT) / grid_volume(&level->shape.grid) +
         dot(a->bulk, b->bulk);
}

static void blend(const Level *level, Box box, Blend args) {
  launch_blend(level->device, with_box(level_sweep(level, args.to.precision), box), &args);
}

// The divergence and the error of the bulk velocity, for the flow's velocity or for an increment.
static KrylovVector find_residual(const PressureCoupling *coupling, const Field velocity[AXES],
                                  Field to) {
  const Flow *flow = coupling->flow;
  const bool is_increment = velocity != flow->solution.variables;
  projection_find_divergence(coupling->projection,
                             &(ProjectionJob){.from = velocity, .is_increment = is_increment}, to);
  KrylovVector residual = {to};
  if (!flow_holds_any_mean(flow)) return residual;
  const FlowMeans means = flow_means(flow, velocity);
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      residual.bulk[axis] = means.mean[axis] - (is_increment ? 0 : flow->forcing.held_mean[axis]);
  return residual;
}

// The residual must be the multigrid's right-hand side. The result is the multigrid's solution.
static KrylovVector precondition(const PressureCoupling *coupling, const KrylovVector *residual,
                                 const CouplingJob *job) {
  const Level *level = &coupling->flow->domain.level;
  const PressureSolver *solver = &coupling->projection->mg;
  const Field potential = solver->fields->solution;
  pressure_improve(solver, FROM_ZERO);
  coupling->projection->cycles++;
  if (job->viscous.levels)
    viscous_add_pressure(&job->viscous, residual->field, 1, potential);
  else
    blend(level, level->owned,
          (Blend){.from = {potential, residual->field},
                  .weights = {1, -job->diffusion.nu_dt},
                  .constant = 0,
                  .to = potential});
  return (KrylovVector){potential, {-residual->bulk[0], -residual->bulk[1], -residual->bulk[2]}};
}

// response = K^-1 (dg - grad(phi)). Returns false if a residual is not finite.
static bool find_response(const PressureCoupling *coupling, const CouplingJob *job,
                          const KrylovVector *direction) {
  const Level *level = &coupling->flow->domain.level;
  level_exchange(level, &direction->field, 1, 1);
  level_fill(level, job->force, AXES, 0);
  level_fill(level, job->response, AXES, 0);
  projection_subtract_gradient(coupling->projection, direction->field, direction->bulk, job->force);
  if (job->viscous.levels)
    return viscous_solve_implicitly(&job->viscous, job->force, job->response);
  DiffusionSolver solver = job->diffusion;
  for (solver.staggered = 0; solver.staggered < AXES; solver.staggered++)
    if (!diffusion_solve(&solver, job->response[solver.staggered], job->force[solver.staggered],
                         tolerance_of_diffusion(coupling->flow->config)))
      return false;
  return true;
}

static void move_along(PressureCoupling *coupling, const CouplingJob *job,
                       const KrylovVector *direction, double length) {
  Flow *flow = coupling->flow;
  for (int axis = 0; axis < AXES; axis++) {
    const Field velocity = flow->solution.variables[axis];
    blend(&flow->domain.level, level_unknowns(&flow->domain.level, axis),
          (Blend){.from = {velocity, job->response[axis]},
                  .weights = {1, length},
                  .constant = 0,
                  .to = velocity});
    flow->solution.driving_acceleration[axis] += length * direction->bulk[axis] / job->tau;
  }
  projection_add_to_pressure(coupling->projection, direction->field, length, job->update);
  job->update->p_from_rate = 0;
  job->update->rate_kept = 1;
}

// The mean of |u|^2.
static double mean_square(const Flow *flow) {
  const Level *level = &flow->domain.level;
  FlowFields fields;
  const Sweep sweep = with_variant(level_sweep(level, flow->solution.variables->precision),
                                   flow_fields(flow, &fields));
  const Reduction sums = level_combine(level, reduce_flow_totals(level->device, sweep, &fields));
  return 2 * reduction_sum(&sums, TOTAL_ENERGY) / grid_volume(&level->shape.grid);
}

static bool iterate(PressureCoupling *coupling, const CouplingJob *job) {
  const Flow *flow = coupling->flow;
  const Level *level = &flow->domain.level;
  const LinearFields *scratch = job->diffusion.scratch;
  const double tolerance = tolerance_of_coupling(flow->config);
  KrylovVector direction = {coupling->direction};
  level_fill(level, &direction.field, 1, 0);
  double target = 0, curvature = 0;
  for (int n = 0; n < MAX_ITERATIONS; n++) {
    const KrylovVector residual = find_residual(coupling, flow->solution.variables, scratch->rhs);
    const KrylovVector preconditioned = precondition(coupling, &residual, job);
    const double squares = -inner_product(level, &residual, &preconditioned);
    if (n == 0) target = fmax(REDUCTION * squares, tolerance * tolerance * mean_square(flow));
    if (!(squares > target)) return n > 0;
    double beta = 0;
    if (n > 0) {
      const KrylovVector last = find_residual(coupling, job->response, scratch->residual);
      beta = -inner_product(level, &last, &preconditioned) / curvature;
    }
    blend(level, level->owned,
          (Blend){.from = {preconditioned.field, direction.field},
                  .weights = {1, beta},
                  .constant = 0,
                  .to = direction.field});
    for (int axis = 0; axis < AXES; axis++)
      direction.bulk[axis] = preconditioned.bulk[axis] + beta * direction.bulk[axis];
    const double slope = -inner_product(level, &residual, &direction);
    if (!find_response(coupling, job, &direction)) return n > 0;
    const KrylovVector change = find_residual(coupling, job->response, scratch->residual);
    curvature = inner_product(level, &change, &direction);
    if (!(curvature > 0)) return n > 0;
    move_along(coupling, job, &direction, slope / curvature);
  }
  return true;
}

// The pressure and the diffusion solves of an iteration use the multigrid's fields in turn.
bool coupling_run(PressureCoupling *coupling, const CouplingJob *job) {
  CouplingJob with_scratch = *job;
  with_scratch.diffusion.scratch = linear_borrow(coupling->projection->workspace, __func__);
  with_scratch.viscous.scratch = with_scratch.diffusion.scratch;
  const bool has_changed = iterate(coupling, &with_scratch);
  linear_return(coupling->projection->workspace, __func__);
  return has_changed;
}
