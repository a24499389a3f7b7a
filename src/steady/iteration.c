#include "steady/iteration.h"

#include "fas/fas_cycle.h"
#include "fas/flow_nullspace.h"
#include "steady/fully_developed.h"

static const char BORROWER[] = "iteration_run";

static const double TURBULENCE_RELAXATION = 0.7;

// A relative change of a turbulence variable counts as this fraction of the flow's speed.
static const double TURBULENCE_SCALE = 0.01;

static VariableSet coupled_variables(const Fas *fas) {
  const ScalarSet buoyant = fas->scalar_fas.buoyant;
  const Rans *rans = fas->rans.rans;
  int conjugate_count = 0;
  for (int n = 0; n < buoyant.count; n++)
    conjugate_count += fas->flow->scalars.items[buoyant.items[n]].conjugate != NULL;
  return (VariableSet){.has_flow = true,
                       .scalars = buoyant.items,
                       .scalar_count = buoyant.count,
                       .conjugate_count = conjugate_count,
                       .turbulence = rans ? rans->values : NULL,
                       .turbulence_count = rans ? rans->model->count : 0};
}

int iteration_window_fields(const Fas *fas) {
  return anderson_window_fields(fas->flow, coupled_variables(fas));
}

Status iteration_create(Iteration *iteration, ErrorEstimator *estimator, FieldPool *pool,
                        Storage *storage, Error *error) {
  Fas *fas = estimator->fas;
  Flow *flow = fas->flow;
  const Level *level = &flow->domain.level;
  *iteration = (Iteration){.fas = fas, .estimator = estimator};
  TRY_ALLOC(&storage->arena, iteration->scalar_scales, flow->scalars.count, error);
  for (int axis = 0; axis < AXES && fully_developed_is_possible(flow->config); axis++) {
    const GridAxis *along = &level->shape.grid.axis[axis];
    if (along->periodic && !axis_is_flat(along))
      TRY(block_correction_create(&iteration->blocks[iteration->block_count++], level, axis,
                                  &storage->arena, error));
  }
  return anderson_create(&iteration->anderson, flow, coupled_variables(fas), pool, storage, error);
}

static CycleSettings settings_of(const Iteration *iteration) {
  return monitor_settings(iteration->estimator->monitor,
                          iteration->fas->flow->config->solver.relaxation);
}

void iteration_configure(Iteration *iteration) {
  const CycleSettings settings = settings_of(iteration);
  fas_configure(iteration->fas, &settings, true);
}

static void save_solution(Iteration *iteration) {
  iteration->anderson.saved[PRESSURE] =
      *workspace_borrow(iteration->fas->workspace, SCRATCH_FIELD, BORROWER);
  anderson_save(&iteration->anderson);
  if (iteration->fas->rans.rans)
    rans_to_logarithms(iteration->fas->rans.rans, iteration->anderson.saved_turbulence);
}

static void advance_turbulence(Fas *fas, int steps) {
  VariableViscosity *viscosity = fas->flow->models.viscosity.variable;
  if (!fas->rans.rans) return;
  variable_viscosity_set_velocity(viscosity, fas->flow->solution.variables);
  variable_viscosity_update_strain_rate(viscosity);
  rans_solver_set_velocity(&fas->rans);
  for (int step = 0; step < steps; step++) {
    variable_viscosity_update_centres(viscosity);
    rans_solver_step(&fas->rans, (RansDamping){.weight = TURBULENCE_RELAXATION});
  }
  fas_reclaim_work_fields(fas);
}

static void correct_blocks(Iteration *iteration) {
  if (!monitor_uses_block_correction(iteration->estimator->monitor)) return;
  for (int n = 0; n < iteration->block_count; n++)
    block_correction_apply(&iteration->blocks[n], &iteration->fas->levels[0]);
}

static void restore_means(Fas *fas) {
  const ScalarSet buoyant = fas->scalar_fas.buoyant;
  flow_nullspace_restore_means(fas->flow);
  for (int n = 0; n < buoyant.count; n++)
    scalar_nullspace_restore_means(&fas->scalar_fas.nullspace, buoyant.items[n]);
}

static double largest_speed(const ReferenceScales *scales) {
  const Flow *flow = scales->flow;
  double speed = scales_min_speed(scales);
  for (int axis = 0; axis < AXES; axis++)
    speed =
        fmax(speed, level_largest_of(&flow->domain.level, flow->solution.variables[axis], axis));
  return speed;
}

// A scalar is scaled by the speed over its range. Both are measured anew, because one cycle can
// change them by orders of magnitude.
static double accelerate(Iteration *iteration) {
  const ReferenceScales *scales = &iteration->estimator->scales;
  const ScalarSet buoyant = iteration->fas->scalar_fas.buoyant;
  if (buoyant.count > 0) {
    const double speed = largest_speed(scales);
    scalars_measure(&iteration->fas->flow->scalars);
    for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
      iteration->scalar_scales[*n] = speed / scales_scalar_range(scales, *n);
  }
  const Rans *rans = iteration->fas->rans.rans;
  if (!rans) return anderson_mix(&iteration->anderson, iteration->scalar_scales);
  iteration->anderson.turbulence_scale =
      TURBULENCE_SCALE * rans->viscosity->domain->config->scales.speed;
  rans_to_logarithms(rans, rans->values);
  const double change = anderson_mix(&iteration->anderson, iteration->scalar_scales);
  rans_from_logarithms(rans);
  return change;
}

// The fixed-point map x -> g(x), for x = (u, p, the driving acceleration, the buoyant scalars,
// the logarithms of the turbulence variables):
//
//   1. Save x.
//   2. Renew the coefficients that depend on x. They stay fixed during the cycle.
//   3. In a periodic channel, correct the mean velocity profile (Settari & Aziz 1973).
//   4. Take one FAS cycle (Brandt 1977), smoothed by SIMPLEC (Van Doormaal & Raithby 1984). Then
//      correct the buoyant scalars in conducting solids, together with the fluid's.
//   5. Advance the turbulence in the new velocity, on the finest level (turbulence/rans_solver.h).
//   6. Restore the means that the equations leave free. The result is g(x).
//   7. Combine g with the last iterations' results (Anderson 1965; Walker & Ni 2011).
double iteration_run(Iteration *iteration) {
  iteration_configure(iteration);
  save_solution(iteration);
  fas_update_coefficients(iteration->fas);
  correct_blocks(iteration);
  if (settings_of(iteration).is_porous)
    porous_step(&iteration->fas->porous);
  else
    fas_cycle(iteration->fas, 0);
  if (iteration->fas->zones.is_porous) porous_restore_bulk_velocity(&iteration->fas->levels[0]);
  const ScalarSet buoyant = iteration->fas->scalar_fas.buoyant;
  for (int n = 0; n < buoyant.count; n++)
    scalar_fas_correct_conjugate(&iteration->fas->scalar_fas, buoyant.items[n]);
  advance_turbulence(iteration->fas, settings_of(iteration).turbulence_steps);
  restore_means(iteration->fas);
  return accelerate(iteration);
}

void iteration_accept(Iteration *iteration) {
  iteration->anderson.saved[PRESSURE] = (Field){0};
  workspace_return(iteration->fas->workspace, SCRATCH_FIELD, BORROWER);
}

void iteration_undo(Iteration *iteration) {
  anderson_restore(&iteration->anderson);
  if (iteration->fas->rans.rans) rans_from_logarithms(iteration->fas->rans.rans);
  iteration_accept(iteration);
  iteration_after_restore(iteration);
}

void iteration_after_restore(Iteration *iteration) {
  Flow *flow = iteration->fas->flow;
  scalars_after_restart(&flow->scalars);
  simplec_variables_changed(&iteration->fas->levels[0]);
  flow_update_outlets(flow);
  if (flow->models.viscosity.variable) variable_viscosity_start(flow->models.viscosity.variable);
  fas_clear(iteration->fas);
}
