#include "multigrid/conjugate.h"

static Tally products_with(const Conjugate *conjugate, Field test) {
  const Level *level = conjugate->solver->hierarchy->levels[0];
  PressureProducts args = {pressure_equation(conjugate->solver, 0), test};
  args.equation.correction = conjugate->direction;
  return level_combine(
      level, reduce_pressure_products(level->device, pressure_sweep(conjugate->solver, 0), &args));
}

//   z = cycle(r),   d = z - mean(z) - (z . lap(d)) / (d . lap(d)) d
//   step = (d . r) / (d . lap(d))
double conjugate_advance(Conjugate *conjugate) {
  const Level *level = conjugate->solver->hierarchy->levels[0];
  const Field guess = conjugate->solver->fields[0].unknown, direction = conjugate->direction;
  if (conjugate->curvature == 0) level_fill(level, &direction, 1, 0);
  pressure_cycle(conjugate->solver, 0);
  const Tally overlap = products_with(conjugate, guess);
  const double kept =
      conjugate->curvature == 0 ? 0 : -tally_sum(&overlap, PRODUCT_OPERATOR) / conjugate->curvature;
  const double mean =
      level_is_open(level) ? 0 : tally_sum(&overlap, PRODUCT_ONE) / grid_volume(&level->shape.grid);
  launch_blend(level->device, level_sweep(level, direction.precision),
               &(Blend){{guess, direction}, {1, kept}, -mean, direction});
  level_exchange(level, &direction, 1, 1);
  const Tally along = products_with(conjugate, direction);
  conjugate->curvature = tally_sum(&along, PRODUCT_OPERATOR);
  return conjugate->curvature == 0 ? 0 : tally_sum(&along, PRODUCT_DEFECT) / conjugate->curvature;
}
