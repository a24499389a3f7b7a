#include "steady/fully_developed.h"

#include "fas/flow_nullspace.h"
#include "fas/initial_projection.h"
#include "flow/setup.h"
#include "kernels/fields/table.h"

// The Poisson equation is the limit of an implicit diffusion step, u - t nu lap(u) = t f, as t
// grows. At this many times L^2 / nu, the first term is below the rounding error of the second.
static const double STEADY_LIMIT = 1e17;

// A first, rough solution reduces the residual by this factor. Its divergence times a cell's width
// must then be at most MAX_DIVERGENCE of the speed.
static const double ROUGH_REDUCTION = 1e-3, MAX_DIVERGENCE = 0.01;

// The final solution may leave a residual of this fraction of the viscous term.
static const double MAX_RESIDUAL = 1e-3;

bool fully_developed_is_possible(const Case *config) {
  bool is_periodic = false;
  for (int axis = 0; axis < AXES; axis++)
    is_periodic |= config->grid.axis[axis].periodic && !axis_is_flat(&config->grid.axis[axis]);
  return is_periodic && !case_has_variable_viscosity(config) && !case_is_buoyant(config, NO_AXIS) &&
         !case_has_boundary(config, boundary_is_permeable) &&
         !case_has_zone(config, zone_acts_on_flow) &&
         (config->solids.count > 0 || case_has_boundary(config, boundary_is_wall));
}

// Returns the component's mean.
static double solve_component(Fas *fas, int axis, double reduction) {
  Flow *flow = fas->flow;
  const Level *level = &flow->domain.level;
  const double longest = grid_longest_side(&level->shape.grid);
  const double nu_dt = STEADY_LIMIT * longest * longest;
  const double time = nu_dt / flow->models.viscosity.molecular;
  const double force =
      flow->models.sources.prescribed.uniform[axis] + flow->solution.driving_acceleration[axis];
  const Field source = fas->levels[0].source[axis];
  const Field rhs = *workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  if (source.count > 0)
    launch_blend(
        level->device, level_sweep(level, rhs.precision),
        &(Blend){
            .from = {source, source}, .weights = {time, 0}, .constant = time * force, .to = rhs});
  else
    level_fill(level, &rhs, 1, time * force);
  const DiffusionSolver solver = fas_diffusion_solver(fas, axis, nu_dt);
  diffusion_solve(&solver, flow->solution.variables[axis], rhs, reduction);
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
  return flow_means(flow, flow->solution.variables).mean[axis];
}

// The mean is linear in the driving acceleration, so one secant step finds the acceleration that
// gives the bulk velocity.
static void solve_at_bulk_velocity(Fas *fas, int axis, double reduction) {
  Flow *flow = fas->flow;
  double *acceleration = &flow->solution.driving_acceleration[axis];
  const double length = grid_shortest_side(&flow->domain.level.shape.grid);
  const double first = flow->forcing.held_mean[axis] - solve_component(fas, axis, reduction);
  const double trial = first * flow->models.viscosity.molecular / (length * length);
  *acceleration += trial;
  const double second = flow->forcing.held_mean[axis] - solve_component(fas, axis, reduction);
  if (second != first) *acceleration += trial * second / (first - second);
  solve_component(fas, axis, reduction);
}

static void solve_velocity(Fas *fas, double reduction) {
  const Flow *flow = fas->flow;
  for (int axis = 0; axis < AXES; axis++) {
    if (flow->forcing.holds_mean[axis])
      solve_at_bulk_velocity(fas, axis, reduction);
    else if (flow->domain.level.shape.grid.axis[axis].periodic)
      solve_component(fas, axis, reduction);
  }
  simplec_variables_changed(&fas->levels[0]);
}

// A velocity that varies along its own direction has divergence, and is not fully developed.
static bool has_divergence(Fas *fas) {
  const Flow *flow = fas->flow;
  const Level *level = &flow->domain.level;
  const FlowMeans means = flow_means(flow, flow->solution.variables);
  const double speed = fmax(means.largest[0], fmax(means.largest[1], means.largest[2]));
  simplec_assemble(&fas->levels[0]);
  return !(level_largest(level, fas->levels[0].work.defect) <=
           MAX_DIVERGENCE * speed * sqrt(grid_stiffness(&level->shape.grid)));
}

bool fully_developed_solve(ErrorEstimator *estimator) {
  Fas *fas = estimator->fas;
  Flow *flow = fas->flow;
  const Level *level = &flow->domain.level;
  level_fill_box(level, level->owned, flow->solution.variables, FLOW_VARIABLES, 0);
  flow_after_restart(flow);
  solve_velocity(fas, ROUGH_REDUCTION);
  if (has_divergence(fas)) return false;
  solve_velocity(fas, 0);
  fas_balance_body_force(fas);
  flow_nullspace_restore_means(flow);
  const Residuals residuals = estimator_measure(estimator);
  const double viscous_term =
      residuals.speed * scales_viscous_speed(flow->config) / grid_longest_side(&level->shape.grid);
  return residuals_combined(&residuals) <= MAX_RESIDUAL * viscous_term ||
         estimator_is_rounding(estimator, &residuals);
}
