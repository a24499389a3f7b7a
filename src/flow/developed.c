#include "flow/developed.h"

#include "flow/means.h"
#include "multigrid/diffusion.h"

// The equation is solved as a step of implicit diffusion that lasts this many times L^2 / nu.
static const double ENDLESS = 1e17;

// A first, rough solution must be this near to one without divergence, over a cell.
static const double ROUGH = 1e-3, MOST_VARIATION = 0.01;

// The final one may leave a residual of this share of the viscous term.
static const double MOST_RESIDUAL = 1e-3;

bool developed_is_possible(const Flow *flow) {
  const Case *spec = flow->spec;
  bool is_periodic = false;
  for (int axis = 0; axis < AXES; axis++)
    is_periodic |= spec->grid.axis[axis].periodic && !axis_is_flat(&spec->grid.axis[axis]);
  return is_periodic && !case_is_buoyant(spec, NO_AXIS) &&
         !case_has_boundary(spec, BOUNDARY_INLET) && !case_has_boundary(spec, BOUNDARY_OUTLET) &&
         (spec->solids.count > 0 || case_has_boundary(spec, BOUNDARY_WALL));
}

// Returns the mean velocity.
static double solve_component(Fas *fas, int axis, Field right, double reduction) {
  const Flow *flow = fas->flow;
  const Simplec *finest = &fas->levels[0];
  const double longest = grid_longest_side(&flow->spec->grid), spread = ENDLESS * longest * longest;
  const double time = spread / flow->spec->fluid.viscosity;
  const double force = flow->uniform_force[axis] + flow->driving_acceleration[axis];
  const Field source = finest->source[axis];
  if (source.count > 0)
    launch_blend(flow->level.device, level_sweep(&flow->level, right.precision),
                 &(Blend){{source, source}, {time, 0}, time * force, right});
  else
    level_fill(&flow->level, &right, 1, time * force);
  const DiffusionSolver solver = {&fas->hierarchy, fas->pressure.fields,   axis,
                                  spread,          fas->pressure.blockage, spread};
  diffusion_solve(&solver, flow->variables[axis], right, reduction);
  return flow_means(flow, flow->variables).mean[axis];
}

// The mean is linear in the driving acceleration, so two solutions give the one that holds it.
static void solve_held_component(Fas *fas, int axis, Field right, double reduction) {
  Flow *flow = fas->flow;
  double *drive = &flow->driving_acceleration[axis];
  const double length = grid_shortest_side(&flow->spec->grid);
  const double first = flow->held_mean[axis] - solve_component(fas, axis, right, reduction);
  const double trial = first * flow->spec->fluid.viscosity / (length * length);
  *drive += trial;
  const double second = flow->held_mean[axis] - solve_component(fas, axis, right, reduction);
  if (second != first) *drive += trial * second / (first - second);
  solve_component(fas, axis, right, reduction);
}

static void solve(Fas *fas, Field right, double reduction) {
  const Flow *flow = fas->flow;
  for (int axis = 0; axis < AXES; axis++) {
    if (flow->holds_mean[axis])
      solve_held_component(fas, axis, right, reduction);
    else if (flow->spec->grid.axis[axis].periodic)
      solve_component(fas, axis, right, reduction);
  }
  simplec_changed(&fas->levels[0]);
}

static bool varies_along_itself(Fas *fas) {
  const Flow *flow = fas->flow;
  const FlowMeans means = flow_means(flow, flow->variables);
  const double speed = fmax(means.largest[0], fmax(means.largest[1], means.largest[2]));
  simplec_start(&fas->levels[0]);
  return !(level_largest(&flow->level, fas->levels[0].work.defect) <=
           MOST_VARIATION * speed * sqrt(grid_stiffness(&flow->spec->grid)));
}

bool developed_find(const Estimate *estimate, Field scratch) {
  Fas *fas = estimate->fas;
  const Case *spec = fas->flow->spec;
  const Level *level = &fas->flow->level;
  level_fill_box(level, level->owned, fas->flow->variables, FLOW_VARIABLES, 0);
  flow_adopt(fas->flow);
  solve(fas, scratch, ROUGH);
  if (varies_along_itself(fas)) return false;
  solve(fas, scratch, 0);
  simplec_balance_force(&fas->levels[0], scratch);
  means_restore(fas->flow);
  const Residuals residuals = estimate_measure(estimate);
  const double viscous =
      residuals.speed * estimate_viscous_speed(spec) / grid_longest_side(&spec->grid);
  return residuals_combined(&residuals) <= MOST_RESIDUAL * viscous ||
         estimate_is_rounding(estimate, &residuals);
}
