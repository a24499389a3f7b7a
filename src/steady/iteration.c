#include "steady/iteration.h"

#include "steady/fully_developed.h"
#include "steady/nullspace.h"

Status iteration_create(Iteration *iteration, const ErrorEstimator *estimator, Unknowns unknowns,
                        const FieldPool *pool, Storage *storage, Error *error) {
  Flow *flow = estimator->fas->flow;
  *iteration = (Iteration){estimator->fas, estimator};
  TRY_ALLOC(&storage->arena, iteration->scalar_scales, flow->scalars.count, error);
  for (int axis = 0; axis < AXES && unknowns.has_flow && fully_developed_is_possible(flow);
       axis++) {
    const GridAxis *along = &flow->config->grid.axis[axis];
    if (along->periodic && !axis_is_flat(along))
      TRY(block_correction_create(&iteration->blocks[iteration->block_count++], flow, axis, storage,
                                  error));
  }
  return anderson_create(&iteration->anderson, flow, unknowns, pool, storage, error);
}

void iteration_configure(const Iteration *iteration, double speed) {
  const CycleSettings settings = monitor_settings(iteration->estimator->monitor,
                                                  iteration->fas->flow->config->solver.relaxation);
  fas_configure(iteration->fas, &settings, speed);
}

static double largest_speed(const ErrorEstimator *estimator) {
  const Flow *flow = estimator->fas->flow;
  double speed = estimator_least_speed(estimator);
  for (int axis = 0; axis < AXES; axis++)
    speed =
        fmax(speed, level_largest_of(&flow->domain.level, flow->solution.variables[axis], axis));
  return speed;
}

// The cycle may have changed the speed and the ranges beyond recognition.
static void scale_scalars(const Iteration *iteration) {
  const Flow *flow = iteration->fas->flow;
  const ScalarSet buoyant = iteration->fas->scalar_fas.buoyant;
  if (buoyant.count == 0) return;
  const double speed = largest_speed(iteration->estimator);
  scalars_measure(&flow->scalars);
  for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
    iteration->scalar_scales[*n] = speed / estimator_range(iteration->estimator, *n);
}

double iteration_run(Iteration *iteration, double speed) {
  Fas *fas = iteration->fas;
  iteration_configure(iteration, speed);
  anderson_remember(&iteration->anderson);
  if (monitor_corrects_blocks(iteration->estimator->monitor))
    for (int n = 0; n < iteration->block_count; n++)
      block_correction_apply(&iteration->blocks[n], &fas->levels[0]);
  fas_cycle(fas);
  nullspace_remove(fas->flow);
  for (int n = 0; n < fas->scalar_fas.buoyant.count; n++)
    scalar_nullspace_hold(&fas->scalar_fas.nullspace, fas->scalar_fas.buoyant.items[n]);
  scale_scalars(iteration);
  return anderson_mix(&iteration->anderson, iteration->scalar_scales);
}

void iteration_adopt(const Iteration *iteration) {
  Flow *flow = iteration->fas->flow;
  scalars_after_restart(&flow->scalars);
  simplec_changed(&iteration->fas->levels[0]);
  flow_update_outlets(flow);
  fas_clear(iteration->fas);
}
