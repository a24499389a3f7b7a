#include "steady/fully_developed.h"

#include "flow/setup.h"
#include "kernels/fields/table.h"
#include "multigrid/diffusion.h"
#include "steady/nullspace.h"

// The equation is solved as a step of implicit diffusion that lasts this many times L^2 / nu.
static const double ENDLESS = 1e17;

// A first, rough solution must be this near to one without divergence, over a cell.
static const double ROUGH = 1e-3, MOST_VARIATION = 0.01;

// The final one may leave a residual of this share of the viscous term.
static const double MOST_RESIDUAL = 1e-3;

bool fully_developed_is_possible(const Flow *flow) {
  const Case *config = flow->config;
  bool is_periodic = false;
  for (int axis = 0; axis < AXES; axis++)
    is_periodic |= config->grid.axis[axis].periodic && !axis_is_flat(&config->grid.axis[axis]);
  return is_periodic && !case_is_buoyant(config, NO_AXIS) &&
         !case_has_boundary(config, boundary_is_permeable) &&
         (config->solids.count > 0 || case_has_boundary(config, boundary_is_wall));
}

// Returns the mean velocity.
static double solve_component(Fas *fas, int axis, Field rhs, double reduction) {
  const Flow *flow = fas->flow;
  const Simplec *finest = &fas->levels[0];
  const double longest = grid_longest_side(&flow->config->grid),
               nu_dt = ENDLESS * longest * longest;
  const double time = nu_dt / flow->models.viscosity.molecular;
  const double force =
      flow->models.sources.prescribed.uniform[axis] + flow->solution.driving_acceleration[axis];
  const Field source = finest->source[axis];
  if (source.count > 0)
    launch_blend(
        flow->domain.level.device, level_sweep(&flow->domain.level, rhs.precision),
        &(Blend){
            .from = {source, source}, .weights = {time, 0}, .constant = time * force, .to = rhs});
  else
    level_fill(&flow->domain.level, &rhs, 1, time * force);
  const DiffusionSolver solver = {
      &fas->grids.hierarchy, fas->pressure.fields, axis, nu_dt, fas->pressure.ib_levels, nu_dt};
  diffusion_solve(&solver, flow->solution.variables[axis], rhs, reduction);
  return flow_means(flow, flow->solution.variables).mean[axis];
}

// The mean is linear in the driving acceleration, so two solutions give the one that holds it.
static void solve_held_component(Fas *fas, int axis, Field rhs, double reduction) {
  Flow *flow = fas->flow;
  double *drive = &flow->solution.driving_acceleration[axis];
  const double length = grid_shortest_side(&flow->config->grid);
  const double first = flow->forcing.held_mean[axis] - solve_component(fas, axis, rhs, reduction);
  const double trial = first * flow->models.viscosity.molecular / (length * length);
  *drive += trial;
  const double second = flow->forcing.held_mean[axis] - solve_component(fas, axis, rhs, reduction);
  if (second != first) *drive += trial * second / (first - second);
  solve_component(fas, axis, rhs, reduction);
}

static void solve(Fas *fas, Field rhs, double reduction) {
  const Flow *flow = fas->flow;
  for (int axis = 0; axis < AXES; axis++) {
    if (flow->forcing.holds_mean[axis])
      solve_held_component(fas, axis, rhs, reduction);
    else if (flow->config->grid.axis[axis].periodic)
      solve_component(fas, axis, rhs, reduction);
  }
  simplec_changed(&fas->levels[0]);
}

static bool varies_along_itself(Fas *fas) {
  const Flow *flow = fas->flow;
  const FlowMeans means = flow_means(flow, flow->solution.variables);
  const double speed = fmax(means.largest[0], fmax(means.largest[1], means.largest[2]));
  simplec_start(&fas->levels[0]);
  return !(level_largest(&flow->domain.level, fas->levels[0].work.defect) <=
           MOST_VARIATION * speed * sqrt(grid_stiffness(&flow->config->grid)));
}

bool fully_developed_find(const ErrorEstimator *estimator, Field scratch) {
  Fas *fas = estimator->fas;
  const Case *config = fas->flow->config;
  const Level *level = &fas->flow->domain.level;
  level_fill_box(level, level->owned, fas->flow->solution.variables, FLOW_VARIABLES, 0);
  flow_after_restart(fas->flow);
  solve(fas, scratch, ROUGH);
  if (varies_along_itself(fas)) return false;
  solve(fas, scratch, 0);
  simplec_balance_force(&fas->levels[0], scratch);
  nullspace_remove(fas->flow);
  const Residuals residuals = estimator_measure(estimator);
  const double viscous =
      residuals.speed * estimator_viscous_speed(config) / grid_longest_side(&config->grid);
  return residuals_combined(&residuals) <= MOST_RESIDUAL * viscous ||
         estimator_is_rounding(estimator, &residuals);
}
