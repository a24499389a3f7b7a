// With K = 1 / aperture + span nu (drag - c lap), a potential q and a uniform push g change the
// velocity by w = K^-1 (g - grad q). This solves div(u + w) = 0 and mean(u + w) = the held mean, by
// conjugate gradients on q and g (Uzawa's method). The preconditioner is the projection's own,
// q = lap^-1 div(u) - span nu c div(u) (Cahouet & Chabard, Int. J. Numer. Meth. Fluids 8, 1988).
#include "transient/pressure_coupling.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "kernels/multigrid/table.h"
#include "timestep/timestep.h"

enum { MOST_ITERATIONS = 60 };

// One stage need not reduce the squared residual by more than this.
static const double REDUCTION = 1e-8;

void coupling_create(Coupling *coupling, Flow *flow, Projection *projection) {
  *coupling = (Coupling){flow, projection};
  if (timestep_may_need_coupling(flow->config, flow->bc.has_ib))
    level_cleared_fields(&flow->domain.level, PRECISION_SINGLE, &coupling->direction, 1);
}

// A vector of the method: a field in the cells, and a number for each axis whose mean is held.
typedef struct {
  Field field;
  double held[AXES];
} Unknowns;

// The mean over the box.
static double inner_product(const Level *level, const Unknowns *a, const Unknowns *b) {
  const PressureProducts args = {.equation = {.defect = a->field, .correction = b->field}, .test = b->field};
  const Reduction reduced = level_combine(
      level, reduce_pressure_products(level->device, level_sweep(level, PRECISION_SINGLE), &args));
  return reduction_sum(&reduced, PRODUCT_DEFECT) / grid_volume(&level->shape.grid) +
         dot(a->held, b->held);
}

static void blend(const Level *level, Box box, Blend args) {
  launch_blend(level->device, with_box(level_sweep(level, args.to.precision), box), &args);
}

// The divergence and the excess of the means, of the flow or of a change of it.
static Unknowns find_defect(const Coupling *coupling, const Field velocity[AXES], Field to) {
  const Flow *flow = coupling->flow;
  const bool is_change = velocity != flow->solution.variables;
  projection_find_defect(coupling->projection, &(ProjectionJob){velocity, .is_change = is_change},
                         to);
  Unknowns defect = {to};
  if (!flow_holds_any_mean(flow)) return defect;
  const FlowMeans means = flow_means(flow, velocity);
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      defect.held[axis] = means.mean[axis] - (is_change ? 0 : flow->forcing.held_mean[axis]);
  return defect;
}

// The defect is the right side of the quick solver, and the result takes the place of its unknown.
static Unknowns precondition(const Coupling *coupling, const Unknowns *defect, double nu_dt) {
  const Level *level = &coupling->flow->domain.level;
  const PressureSolver *solver = &coupling->projection->mg;
  const Field potential = solver->fields->solution;
  pressure_improve(solver, true);
  coupling->projection->cycles++;
  blend(level, level->owned, (Blend){.from = {potential, defect->field}, .weights = {1, -nu_dt}, .constant = 0, .to = potential});
  return (Unknowns){potential, {-defect->held[0], -defect->held[1], -defect->held[2]}};
}

static bool find_response(const Coupling *coupling, const CouplingJob *job,
                          const Unknowns *direction) {
  const Level *level = &coupling->flow->domain.level;
  level_exchange(level, &direction->field, 1, 1);
  level_fill(level, job->force, AXES, 0);
  level_fill(level, job->response, AXES, 0);
  projection_subtract_gradient(coupling->projection, direction->field, direction->held, job->force);
  DiffusionSolver solver = job->diffusion;
  for (solver.staggered = 0; solver.staggered < AXES; solver.staggered++)
    if (!diffusion_solve(&solver, job->response[solver.staggered], job->force[solver.staggered],
                         job->reduction))
      return false;
  return true;
}

static void advance(const Coupling *coupling, const CouplingJob *job, const Unknowns *direction,
                    double length) {
  Flow *flow = coupling->flow;
  for (int axis = 0; axis < AXES; axis++) {
    const Field velocity = flow->solution.variables[axis];
    blend(&flow->domain.level, level_unknowns(&flow->domain.level, axis),
          (Blend){.from = {velocity, job->response[axis]}, .weights = {1, length}, .constant = 0, .to = velocity});
    flow->solution.driving_acceleration[axis] += length * direction->held[axis] / job->span;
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
  const Reduction reduced = level_combine(level, reduce_flow_totals(level->device, sweep, &fields));
  return 2 * reduction_sum(&reduced, TOTAL_ENERGY) / grid_volume(&level->shape.grid);
}

bool coupling_run(const Coupling *coupling, const CouplingJob *job) {
  const Flow *flow = coupling->flow;
  const Level *level = &flow->domain.level;
  const LinearFields *scratch = coupling->projection->mg.fields;
  Unknowns direction = {coupling->direction};
  level_fill(level, &direction.field, 1, 0);
  double target = 0, stiffness = 0;
  for (int n = 0; n < MOST_ITERATIONS; n++) {
    const Unknowns defect = find_defect(coupling, flow->solution.variables, scratch->rhs);
    const Unknowns guess = precondition(coupling, &defect, job->diffusion.nu_dt);
    const double squares = -inner_product(level, &defect, &guess);
    if (n == 0)
      target = fmax(REDUCTION * squares, job->tolerance * job->tolerance * mean_square(flow));
    if (!(squares > target)) return n > 0;
    double kept = 0;
    if (n > 0) {
      const Unknowns last = find_defect(coupling, job->response, scratch->residual);
      kept = -inner_product(level, &last, &guess) / stiffness;
    }
    blend(level, level->owned,
          (Blend){.from = {guess.field, direction.field}, .weights = {1, kept}, .constant = 0, .to = direction.field});
    for (int axis = 0; axis < AXES; axis++)
      direction.held[axis] = guess.held[axis] + kept * direction.held[axis];
    const double slope = -inner_product(level, &defect, &direction);
    if (!find_response(coupling, job, &direction)) return n > 0;
    const Unknowns change = find_defect(coupling, job->response, scratch->residual);
    stiffness = inner_product(level, &change, &direction);
    if (!(stiffness > 0)) return n > 0;
    advance(coupling, job, &direction, slope / stiffness);
  }
  return true;
}
