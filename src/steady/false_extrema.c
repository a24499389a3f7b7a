#include "steady/false_extrema.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

// Diffusion keeps a core linked far beyond this cell Peclet number.
static const double LEAST_PECLET = 30;

enum { SWEEPS_BETWEEN_SUMS = 4 };

// The other schemes are linear. A region that no surface gives a value may have no sink at all.
static bool can_have_any(const ScalarFas *scalar_fas, int n) {
  const Scalars *scalars = scalar_fas->scalars;
  const TransportEquation *equation = scalars->items[n].equation;
  const ScalarNullspace *nullspace = &scalar_fas->nullspace;
  if (equation->convection != CONVECTION_VAN_LEER || scalars->items[n].sources.depend_on_solution)
    return false;
  for (int region = 0; region < nullspace->regions; region++)
    if (nullspace->fixings[n * nullspace->regions + region] != LEVEL_BY_DIRICHLET) return false;
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed, level_largest(scalars->level, scalar_fas->frozen[0][axis]));
  return speed * grid_widest_cell(&scalars->config->grid) > LEAST_PECLET * equation->diffusivity;
}

static double sum_of(const Level *level, Field field) {
  const Reduction reduced =
      level_combine(level, reduce_field_total(level->device, level_sweep(level, field.precision),
                                              &(FieldTotal){.field = field}));
  return reduction_sum(&reduced, 0);
}

// A source s can hold a pit no deeper than s L^2 / (2 diffusivity). Where that is little, it is
// better to allow every pit that depth than to take every cell for a sink.
static double depth_from_source(const ScalarFas *scalar_fas, const Scalar *scalar) {
  const double length = grid_longest_side(&scalar_fas->scalars->config->grid);
  const double depth =
      scalar->largest_source * length * length / (2 * scalar->equation->diffusivity);
  return depth < 0.1 * interval_width(scalar->range) ? depth : 0;
}

// Leaves what must be added to the values in `change`, and returns by how much its largest
// magnitude exceeds what the source allows.
static double flood(const ScalarFas *scalar_fas, int n, double sign, Field change) {
  const Level *level = scalar_fas->scalars->level;
  const Scalar *scalar = &scalar_fas->scalars->items[n];
  const Sweep sweep = level_sweep(level, change.precision);
  const double allowed = depth_from_source(scalar_fas, scalar);
  const DepressionFilling args = {.transport =
                                      scalar_transport(scalar, scalar->value, scalar_fas->flux[0]),
                                  .source = scalar_fas->sources[0][n],
                                  .level = change,
                                  .sign = sign,
                                  .weak_source = allowed > 0 ? 1.001 * scalar->largest_source : 0};
  level_fill(level, &change, 1, fmax(sign * scalar->range.lowest, sign * scalar->range.highest));
  for (double sum = INFINITY;;) {
    for (int half = 0; half < 2 * SWEEPS_BETWEEN_SUMS; half++) {
      launch_fill_depressions(level->device, with_colour(sweep, (Colour)(half % 2)), &args);
      level_exchange(level, &change, 1, 1);
    }
    const double before = sum;
    sum = sum_of(level, change);
    if (!(sum < before)) break;
  }
  launch_blend(
      level->device, sweep,
      &(Blend){
          .from = {change, scalar->value}, .weights = {sign, -1}, .constant = 0, .to = change});
  return fmax(level_largest(level, change) - allowed, 0);
}

double false_extrema_measure(const ScalarFas *scalar_fas, int scalar, Field scratch) {
  if (!can_have_any(scalar_fas, scalar)) return 0;
  const double depth = flood(scalar_fas, scalar, 1, scratch);
  return fmax(depth, flood(scalar_fas, scalar, -1, scratch));
}

double false_extrema_remove(const ScalarFas *scalar_fas, int scalar, Field scratch) {
  const Scalars *scalars = scalar_fas->scalars;
  const Field value = scalars->items[scalar].value;
  double largest = 0;
  if (!can_have_any(scalar_fas, scalar)) return 0;
  for (int sign = 1; sign >= -1; sign -= 2) {
    const double depth = flood(scalar_fas, scalar, sign, scratch);
    if (depth == 0) continue;
    largest = fmax(largest, depth);
    launch_blend(scalars->level->device, level_sweep(scalars->level, value.precision),
                 &(Blend){.from = {value, scratch}, .weights = {1, 1}, .constant = 0, .to = value});
  }
  scalar_fill_ghosts(scalars, &scalars->items[scalar], value);
  return largest;
}
