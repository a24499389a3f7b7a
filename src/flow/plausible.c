#include "flow/plausible.h"

// A range counts as at least this share of its magnitude, which leaves room for rounding.
static const double NARROWEST_RANGE = 1e-4;

bool plausible_is_channelled(const Flow *flow) {
  return flow->spec->solids.count > 0 || flow_holds_any_mean(flow) ||
         case_has_boundary(flow->spec, BOUNDARY_INLET) ||
         case_has_boundary(flow->spec, BOUNDARY_OUTLET);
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

Status plausible_create(Plausible *plausible, Flow *flow, Error *error) {
  const int count = flow->scalars.count;
  const double gain = plausible_is_channelled(flow) ? largest_contraction(&flow->spec->grid) : 0;
  *plausible = (Plausible){flow, gain, NO_SCALAR};
  TRY_TAKE(&flow->arena, plausible->values, count, error);
  TRY_TAKE(&flow->arena, plausible->ranges, count, error);
  for (int n = 0; n < count; n++) plausible->ranges[n] = interval_of_nothing();
  state_add_reals(&flow->state, "possible_speed", STATE_SOLVER, &plausible->speed, 1);
  state_add_reals(&flow->state, "attained_speed", STATE_OPTIONAL, &plausible->attained, 1);
  if (count == 0) return STATUS_OK;
  state_add_reals(&flow->state, "possible_values", STATE_SOLVER, plausible->values, count);
  state_add_reals(&flow->state, "possible_ranges", STATE_OPTIONAL, (double *)plausible->ranges,
                  2 * count);
  return STATUS_OK;
}

void plausible_start(Plausible *plausible, double speed) {
  const Scalars *scalars = &plausible->flow->scalars;
  plausible->speed = speed;
  for (int n = 0; n < scalars->count; n++) {
    plausible->ranges[n] = scalars->items[n].range;
    plausible->values[n] = interval_magnitude(scalars->items[n].range);
  }
}

void plausible_resume(Plausible *plausible) {
  const Scalars *scalars = &plausible->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    if (plausible->ranges[n].lowest > plausible->ranges[n].highest)
      plausible->ranges[n] = scalars->items[n].range;
}

// A push reaches the narrowest passage at once, and there is as much stronger as the flow shows it
// to be. A step that may be unstable is believed only up to the gain that earlier ones have shown.
// Forces count in full, since the pressure balances them only as far as it is solved for.
static void extend_speed(Plausible *plausible, Advance advance) {
  const Flow *flow = plausible->flow;
  const double before = plausible->speed;
  double push = 0, earlier_wall = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double wall = flow->peak.wall_speed[axis];
    const double forced =
        (flow->peak.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis)) *
        advance.dt;
    plausible->speed = fmax(plausible->speed, wall) + forced;
    push += fmax(wall - advance.earlier_walls[axis], 0) + forced;
    earlier_wall = fmax(earlier_wall, advance.earlier_walls[axis]);
  }
  const double gain = advance.is_stable || earlier_wall == 0
                          ? plausible->gain
                          : fmin(plausible->gain, before / earlier_wall);
  plausible->speed = fmax(plausible->speed, fmin(advance.speed, before + gain * push));
  if (advance.is_stable && plausible->gain > 0)
    plausible->attained = fmax(plausible->attained, advance.speed);
}

static void extend_scalar(Plausible *plausible, int n, double dt) {
  Scalar *scalar = &plausible->flow->scalars.items[n];
  const double before = plausible->values[n], heat = scalar->peak_heating * dt;
  const Interval given = interval_hull(plausible->ranges[n], scalar->peak_values);
  plausible->ranges[n] = (Interval){given.lowest - heat, given.highest + heat};
  plausible->values[n] = fmax(before, interval_magnitude(scalar->peak_values)) + heat;
  const bool changes =
      scalar->borders.depend_on_time || formula_varies_in_time(scalar->settings->source);
  if (changes && before <= LARGEST_SCALAR && plausible->values[n] > LARGEST_SCALAR)
    plausible->boundless = n;
  scalar_reset_peaks(scalar);
}

void plausible_extend(Plausible *plausible, Advance advance) {
  extend_speed(plausible, advance);
  plausible->boundless = NO_SCALAR;
  for (int n = 0; n < plausible->flow->scalars.count; n++) extend_scalar(plausible, n, advance.dt);
}

double plausible_overshoot(const Plausible *plausible, int scalar) {
  const Interval range = plausible->flow->scalars.items[scalar].range,
                 allowed = plausible->ranges[scalar];
  if (!isfinite(range.highest - range.lowest)) return NAN;
  const double beyond = fmax(range.highest - allowed.highest, allowed.lowest - range.lowest);
  if (beyond <= 0) return 0;
  return beyond /
         fmax(allowed.highest - allowed.lowest, NARROWEST_RANGE * interval_magnitude(allowed));
}
