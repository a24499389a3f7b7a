#include "multigrid/conjugate.h"

enum { MOST_ITERATIONS = 20 };

static Tally products_with(const Conjugate *conjugate, Field test) {
  const Level *level = conjugate->solver->hierarchy->levels[conjugate->depth];
  PressureProducts args = {pressure_equation(conjugate->solver, conjugate->depth), test};
  args.equation.correction = conjugate->direction;
  return level_combine(
      level, reduce_pressure_products(level->device,
                                      pressure_sweep(conjugate->solver, conjugate->depth), &args));
}

//   z = cycle(r),   d = z - mean(z) - (z . lap(d)) / (d . lap(d)) d
//   step = (d . r) / (d . lap(d))
double conjugate_advance(Conjugate *conjugate) {
  const Level *level = conjugate->solver->hierarchy->levels[conjugate->depth];
  const Field guess = conjugate->solver->fields[conjugate->depth].unknown,
              direction = conjugate->direction;
  if (conjugate->curvature == 0) level_fill(level, &direction, 1, 0);
  pressure_cycle(conjugate->solver, conjugate->depth);
  const Tally overlap = products_with(conjugate, guess);
  const double kept =
      conjugate->curvature == 0 ? 0 : -tally_sum(&overlap, PRODUCT_OPERATOR) / conjugate->curvature;
  const double mean = level_is_open(level) || conjugate->solver->has_mobility
                          ? 0
                          : tally_sum(&overlap, PRODUCT_ONE) / grid_volume(&level->shape.grid);
  launch_blend(level->device, level_sweep(level, direction.precision),
               &(Blend){{guess, direction}, {1, kept}, -mean, direction});
  level_exchange(level, &direction, 1, 1);
  const Tally along = products_with(conjugate, direction);
  conjugate->curvature = tally_sum(&along, PRODUCT_OPERATOR);
  return conjugate->curvature == 0 ? 0 : tally_sum(&along, PRODUCT_DEFECT) / conjugate->curvature;
}

// A step lowers the energy of the error by step^2 |d . lap(d)|.
void conjugate_solve(const PressureSolver *solver, int depth,
                     const Field scratch[CONJUGATE_SCRATCH], double reduction) {
  const Level *level = solver->hierarchy->levels[depth];
  const LinearFields *fields = &solver->fields[depth];
  const Sweep stored = with_box(level_sweep(level, fields->right.precision), level->layout.stored);
  Conjugate conjugate = {solver, scratch[0], .depth = depth};
  PressureResidual residual = {pressure_equation(solver, depth), fields->right};
  const Field right = residual.equation.defect = scratch[1];
  const Field solution = residual.equation.correction = scratch[2];
  level_copy(level, &fields->right, &right, 1);
  level_fill(level, &solution, 1, 0);
  double gained = 0;
  for (int count = 0; count < MOST_ITERATIONS; count++) {
    const double step = conjugate_advance(&conjugate);
    const double gain = step * step * fabs(conjugate.curvature);
    launch_blend(level->device, stored,
                 &(Blend){{solution, conjugate.direction}, {1, step}, 0, solution});
    gained += gain;
    if (!(gain > reduction * reduction * gained)) break;
    launch_pressure_residual(level->device, pressure_sweep(solver, depth), &residual);
  }
  level_copy(level, &solution, &fields->unknown, 1);
  level_copy(level, &right, &fields->right, 1);
}
