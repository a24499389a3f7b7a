#include "transient/solution_bounds.h"

#include "scalar/scalar_formulas.h"

// A range counts as at least this fraction of its magnitude, which leaves room for rounding.
static const double NARROWEST_RANGE = 1e-4;

bool solution_bounds_can_contract(const Flow *flow) {
  return flow->config->solids.count > 0 || flow_holds_any_mean(flow) ||
         case_has_boundary(flow->config, boundary_is_permeable);
}

// The largest cross-section of the box over the smallest face of a cell.
static double largest_contraction(const Grid *grid) {
  double section = 0, face = INFINITY;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&grid->axis[axis])) continue;
    const GridAxis *one = &grid->axis[(axis + 1) % AXES], *other = &grid->axis[(axis + 2) % AXES];
    section = fmax(section, axis_length(one) * axis_length(other));
    face = fmin(face, axis_thinnest(one) * axis_thinnest(other));
  }
  return section / face;
}

Status solution_bounds_create(SolutionBounds *bounds, Flow *flow, Storage *storage, Error *error) {
  const int count = flow->scalars.count;
  const double contraction_ratio =
      solution_bounds_can_contract(flow) ? largest_contraction(&flow->config->grid) : 0;
  *bounds = (SolutionBounds){
      .flow = flow, .contraction_ratio = contraction_ratio, .overflowing_scalar = NO_SCALAR};
  TRY_ALLOC(&storage->arena, bounds->magnitudes, count, error);
  TRY_ALLOC(&storage->arena, bounds->ranges, count, error);
  for (int n = 0; n < count; n++) bounds->ranges[n] = interval_empty();
  state_add_reals(&storage->state, "possible_speed", STATE_SOLVER, &bounds->speed, 1);
  state_add_reals(&storage->state, "attained_speed", STATE_SOLVER, &bounds->stable_speed, 1);
  if (count == 0) return STATUS_OK;
  state_add_reals(&storage->state, "possible_values", STATE_SOLVER, bounds->magnitudes, count);
  state_add_reals(&storage->state, "possible_ranges", STATE_SOLVER, (double *)bounds->ranges,
                  2 * count);
  return STATUS_OK;
}

void solution_bounds_start(SolutionBounds *bounds, double speed) {
  const Scalars *scalars = &bounds->flow->scalars;
  bounds->speed = speed;
  for (int n = 0; n < scalars->count; n++) {
    bounds->ranges[n] = scalars->items[n].range;
    bounds->magnitudes[n] = interval_magnitude(scalars->items[n].range);
  }
}

void solution_bounds_resume(SolutionBounds *bounds) {
  const Scalars *scalars = &bounds->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    if (bounds->ranges[n].lowest > bounds->ranges[n].highest)
      bounds->ranges[n] = scalars->items[n].range;
}

// An increase of the forcing reaches the narrowest passage at once, multiplied by an unknown ratio:
//
//   U <- max(U, min(computed speed, U_before + ratio (increase of U_wall + A dt)))
//
// After an unstable step, the ratio is at most the one that earlier steps have shown. Forces count
// in full, because the pressure balances them only to the tolerance of its solver.
static void extend_speed(SolutionBounds *bounds, BoundsStep step) {
  const Flow *flow = bounds->flow;
  const double before = bounds->speed;
  double increase = 0, earlier_wall = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double wall = flow->forcing.peak.wall_speed[axis];
    const double accelerated =
        (flow->forcing.peak.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis)) *
        step.dt;
    bounds->speed = fmax(bounds->speed, wall) + accelerated;
    increase += fmax(wall - step.earlier_wall_speed[axis], 0) + accelerated;
    earlier_wall = fmax(earlier_wall, step.earlier_wall_speed[axis]);
  }
  const double contraction_ratio = step.is_stable || earlier_wall == 0
                                       ? bounds->contraction_ratio
                                       : fmin(bounds->contraction_ratio, before / earlier_wall);
  bounds->speed = fmax(bounds->speed, fmin(step.max_speed, before + contraction_ratio * increase));
  if (step.is_stable && bounds->contraction_ratio > 0)
    bounds->stable_speed = fmax(bounds->stable_speed, step.max_speed);
}

static void extend_scalar(SolutionBounds *bounds, int n, double dt) {
  Scalar *scalar = &bounds->flow->scalars.items[n];
  const double before = bounds->magnitudes[n], added = scalar->peak_heating * dt;
  const Interval with_dirichlet = interval_hull(bounds->ranges[n], scalar->peak_values);
  bounds->ranges[n] = (Interval){with_dirichlet.lowest - added, with_dirichlet.highest + added};
  bounds->magnitudes[n] = fmax(before, interval_magnitude(scalar->peak_values)) + added;
  // Nothing bounds a source that depends on the solution, so the bounds follow the scalar.
  if (scalar->sources.depend_on_solution) {
    bounds->ranges[n] = interval_hull(bounds->ranges[n], scalar->range);
    bounds->magnitudes[n] = fmax(bounds->magnitudes[n], interval_magnitude(scalar->range));
  }
  if (scalar_depends_on_time(scalar) && before <= LARGEST_SCALAR &&
      bounds->magnitudes[n] > LARGEST_SCALAR)
    bounds->overflowing_scalar = n;
  scalar_reset_peaks(scalar);
}

void solution_bounds_extend(SolutionBounds *bounds, BoundsStep step) {
  extend_speed(bounds, step);
  bounds->overflowing_scalar = NO_SCALAR;
  for (int n = 0; n < bounds->flow->scalars.count; n++) extend_scalar(bounds, n, step.dt);
}

double solution_bounds_overshoot(const SolutionBounds *bounds, int scalar) {
  const Interval range = bounds->flow->scalars.items[scalar].range,
                 allowed = bounds->ranges[scalar];
  if (!isfinite(range.highest - range.lowest)) return NAN;
  const double beyond = fmax(range.highest - allowed.highest, allowed.lowest - range.lowest);
  if (beyond <= 0) return 0;
  return beyond /
         fmax(allowed.highest - allowed.lowest, NARROWEST_RANGE * interval_magnitude(allowed));
}
