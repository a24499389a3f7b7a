#include "convergence/false_extrema.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

// Diffusion keeps an eddy's core coupled to the rest up to cell Peclet numbers far above this one.
static const double MIN_PECLET = 30;

enum { SWEEPS_BETWEEN_TESTS = 4 };

// Only van Leer's scheme is nonlinear. A region without a Dirichlet condition may have no sink at
// all, and a source that depends on the solution may cause real extrema.
static bool can_have_any(const ScalarFas *scalar_fas, int scalar) {
  const Scalars *scalars = scalar_fas->scalars;
  const Scalar *own = &scalars->items[scalar];
  const ScalarNullspace *nullspace = &scalar_fas->nullspace;
  if (own->equation->convection != CONVECTION_VAN_LEER || own->sources.depend_on_solution)
    return false;
  for (int region = 0; region < nullspace->regions; region++)
    if (nullspace->fixings[scalar * nullspace->regions + region] != LEVEL_BY_DIRICHLET)
      return false;
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed, level_largest(scalars->level, scalar_fas->single_flux[0][axis]));
  return speed * grid_widest_cell(&scalars->level->shape.grid) >
         MIN_PECLET * own->equation->diffusivity;
}

static double sum_of(const Level *level, Field field) {
  const Reduction total =
      level_combine(level, reduce_field_total(level->device, level_sweep(level, field.precision),
                                              &(FieldTotal){.field = field}));
  return reduction_sum(&total, 0);
}

// A source s can sustain a minimum no deeper than s L^2 / (2 diffusivity). Where that depth is
// small, it is better to allow it to every minimum than to count every cell as a sink.
static double depth_from_source(const Grid *grid, const Scalar *scalar) {
  const double length = grid_longest_side(grid);
  const double depth =
      scalar->largest_source * length * length / (2 * scalar->equation->diffusivity);
  return depth < 0.1 * interval_width(scalar->range) ? depth : 0;
}

// Fills the minima of `sign` times the scalar. Puts what must be added to the values in `change`,
// and returns by how much its largest magnitude exceeds the depth that the source explains.
static double find_filling(const ScalarFas *scalar_fas, int scalar, double sign, Field change) {
  const Level *level = scalar_fas->scalars->level;
  const Scalar *own = &scalar_fas->scalars->items[scalar];
  const Sweep sweep = level_sweep(level, change.precision);
  const double allowed = depth_from_source(&level->shape.grid, own);
  const DepressionFilling args = {.transport =
                                      scalar_transport(own, own->value, scalar_fas->flux[0]),
                                  .source = scalar_fas->sources[0][scalar],
                                  .level = change,
                                  .sign = sign,
                                  .weak_source = allowed > 0 ? 1.001 * own->largest_source : 0};
  level_fill(level, &change, 1, fmax(sign * own->range.lowest, sign * own->range.highest));
  for (double sum = INFINITY;;) {
    for (int half = 0; half < 2 * SWEEPS_BETWEEN_TESTS; half++) {
      launch_fill_depressions(level->device, with_colour(sweep, (Colour)(half % 2)), &args);
      level_exchange(level, &change, 1, 1);
    }
    const double before = sum;
    sum = sum_of(level, change);
    if (!(sum < before)) break;
  }
  launch_blend(
      level->device, sweep,
      &(Blend){.from = {change, own->value}, .weights = {sign, -1}, .constant = 0, .to = change});
  return fmax(level_largest(level, change) - allowed, 0);
}

double false_extrema_measure(Fas *fas, int scalar) {
  if (!can_have_any(&fas->scalar_fas, scalar)) return 0;
  const Field change = *workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  const double depth = find_filling(&fas->scalar_fas, scalar, 1, change);
  const double height = find_filling(&fas->scalar_fas, scalar, -1, change);
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
  return fmax(depth, height);
}

double false_extrema_remove(Fas *fas, int scalar) {
  if (!can_have_any(&fas->scalar_fas, scalar)) return 0;
  const Scalars *scalars = fas->scalar_fas.scalars;
  const Field value = scalars->items[scalar].value;
  const Field change = *workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  double largest = 0;
  for (int sign = 1; sign >= -1; sign -= 2) {
    const double depth = find_filling(&fas->scalar_fas, scalar, sign, change);
    if (depth == 0) continue;
    largest = fmax(largest, depth);
    launch_blend(scalars->level->device, level_sweep(scalars->level, value.precision),
                 &(Blend){.from = {value, change}, .weights = {1, 1}, .constant = 0, .to = value});
  }
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
  scalar_fill_ghosts(scalars, &scalars->items[scalar], value);
  return largest;
}
