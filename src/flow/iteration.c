#include "flow/iteration.h"

#include "flow/means.h"

Status iteration_create(Iteration *iteration, const Estimate *estimate, Unknowns unknowns,
                        const FieldPool *pool, Error *error) {
  Flow *flow = estimate->fas->flow;
  *iteration = (Iteration){estimate->fas, estimate};
  TRY_TAKE(&flow->arena, iteration->scalar_scales, flow->scalars.count, error);
  return anderson_create(&iteration->anderson, flow, unknowns, pool, error);
}

void iteration_set_tactics(const Iteration *iteration, double speed) {
  const Tactics tactics =
      watch_tactics(iteration->estimate->watch, iteration->fas->flow->spec->solver.relaxation);
  fas_set_tactics(iteration->fas, &tactics, speed);
}

static double largest_speed(const Estimate *estimate) {
  const Flow *flow = estimate->fas->flow;
  double speed = estimate_least_speed(estimate);
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed, level_largest_of(&flow->level, flow->variables[axis], axis));
  return speed;
}

// The cycle may have changed the speed and the ranges beyond recognition.
static void scale_scalars(const Iteration *iteration) {
  const Flow *flow = iteration->fas->flow;
  const ScalarSet buoyant = iteration->fas->settling.buoyant;
  if (buoyant.count == 0) return;
  const double speed = largest_speed(iteration->estimate);
  scalars_measure(&flow->scalars);
  for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
    iteration->scalar_scales[*n] = speed / estimate_range(iteration->estimate, *n);
}

double iteration_run(Iteration *iteration, double speed) {
  Fas *fas = iteration->fas;
  iteration_set_tactics(iteration, speed);
  anderson_remember(&iteration->anderson);
  fas_cycle(fas);
  means_restore(fas->flow);
  for (int n = 0; n < fas->settling.buoyant.count; n++)
    budgets_hold(&fas->settling.budgets, fas->settling.buoyant.items[n]);
  scale_scalars(iteration);
  return anderson_mix(&iteration->anderson, iteration->scalar_scales);
}

void iteration_adopt(const Iteration *iteration) {
  Flow *flow = iteration->fas->flow;
  scalars_adopt(&flow->scalars);
  simplec_changed(&iteration->fas->levels[0]);
  flow_settle_outlets(flow);
  fas_clear(iteration->fas);
}
