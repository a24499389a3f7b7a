#include "transient/solution_bounds.h"

#include "scalar/scalar_formulas.h"

// A range counts as at least this share of its magnitude, which leaves room for rounding.
static const double NARROWEST_RANGE = 1e-4;

bool solution_bounds_is_channelled(const Flow *flow) {
  return flow->config->solids.count > 0 || flow_holds_any_mean(flow) ||
         case_has_boundary(flow->config, boundary_is_permeable);
}

// All that crosses the box's largest section may have to pass the smallest face of a cell.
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
  const double gain =
      solution_bounds_is_channelled(flow) ? largest_contraction(&flow->config->grid) : 0;
  *bounds = (SolutionBounds){flow, gain, NO_SCALAR};
  TRY_ALLOC(&storage->arena, bounds->values, count, error);
  TRY_ALLOC(&storage->arena, bounds->ranges, count, error);
  for (int n = 0; n < count; n++) bounds->ranges[n] = interval_empty();
  state_add_reals(&storage->state, "possible_speed", STATE_SOLVER, &bounds->speed, 1);
  state_add_reals(&storage->state, "attained_speed", STATE_SOLVER, &bounds->attained, 1);
  if (count == 0) return STATUS_OK;
  state_add_reals(&storage->state, "possible_values", STATE_SOLVER, bounds->values, count);
  state_add_reals(&storage->state, "possible_ranges", STATE_SOLVER, (double *)bounds->ranges,
                  2 * count);
  return STATUS_OK;
}

void solution_bounds_start(SolutionBounds *bounds, double speed) {
  const Scalars *scalars = &bounds->flow->scalars;
  bounds->speed = speed;
  for (int n = 0; n < scalars->count; n++) {
    bounds->ranges[n] = scalars->items[n].range;
    bounds->values[n] = interval_magnitude(scalars->items[n].range);
  }
}

void solution_bounds_resume(SolutionBounds *bounds) {
  const Scalars *scalars = &bounds->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    if (bounds->ranges[n].lowest > bounds->ranges[n].highest)
      bounds->ranges[n] = scalars->items[n].range;
}

// A push reaches the narrowest passage at once, and there is as much stronger as the flow shows it
// to be. A step that may be unstable is believed only up to the gain that earlier ones have shown.
// Forces count in full, since the pressure balances them only as far as it is solved for.
static void extend_speed(SolutionBounds *bounds, Advance advance) {
  const Flow *flow = bounds->flow;
  const double before = bounds->speed;
  double push = 0, earlier_wall = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double wall = flow->forcing.peak.wall_speed[axis];
    const double forced =
        (flow->forcing.peak.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis)) *
        advance.dt;
    bounds->speed = fmax(bounds->speed, wall) + forced;
    push += fmax(wall - advance.earlier_walls[axis], 0) + forced;
    earlier_wall = fmax(earlier_wall, advance.earlier_walls[axis]);
  }
  const double gain = advance.is_stable || earlier_wall == 0
                          ? bounds->gain
                          : fmin(bounds->gain, before / earlier_wall);
  bounds->speed = fmax(bounds->speed, fmin(advance.speed, before + gain * push));
  if (advance.is_stable && bounds->gain > 0)
    bounds->attained = fmax(bounds->attained, advance.speed);
}

static void extend_scalar(SolutionBounds *bounds, int n, double dt) {
  Scalar *scalar = &bounds->flow->scalars.items[n];
  const double before = bounds->values[n], heat = scalar->peak_heating * dt;
  const Interval given = interval_hull(bounds->ranges[n], scalar->peak_values);
  bounds->ranges[n] = (Interval){given.lowest - heat, given.highest + heat};
  bounds->values[n] = fmax(before, interval_magnitude(scalar->peak_values)) + heat;
  // Nothing bounds a source that depends on the solution, so only a value that is not finite
  // counts.
  if (scalar->sources.depend_on_solution) {
    bounds->ranges[n] = interval_hull(bounds->ranges[n], scalar->range);
    bounds->values[n] = fmax(bounds->values[n], interval_magnitude(scalar->range));
  }
  if (scalar_depends_on_time(scalar) && before <= LARGEST_SCALAR &&
      bounds->values[n] > LARGEST_SCALAR)
    bounds->boundless = n;
  scalar_reset_peaks(scalar);
}

void solution_bounds_extend(SolutionBounds *bounds, Advance advance) {
  extend_speed(bounds, advance);
  bounds->boundless = NO_SCALAR;
  for (int n = 0; n < bounds->flow->scalars.count; n++) extend_scalar(bounds, n, advance.dt);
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
