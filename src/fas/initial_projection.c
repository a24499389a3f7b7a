#include "fas/initial_projection.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "multigrid/pcg.h"

enum { PROJECTION_STEPS = 4 };

// As the damping time tau tends to zero, a SIMPLEC step has du = tau r -> 0 and a uniform d = tau.
// It then becomes the projection u -= grad(phi), with lap(phi) = div(u) and phi = tau p'. This
// factor on 1 / tau makes tau far shorter than any time scale of the flow.
static const double PROJECTION_LIMIT = 1e15;

// The balance is as exact as rounding allows once more than MAX_SLOW_CYCLES V-cycles have failed to
// reduce the divergence to this fraction of its lowest value.
static const double SLOW_REDUCTION = 0.8;
enum { MAX_SLOW_CYCLES = 3 };

// Among porous zones, the balance ends once the flow that it implies has this fraction of the
// divergence speed / length. Each solve reduces the error by the same factor.
static const double ROUGH_BALANCE = 0.1;
enum { PCG_ITERATIONS = 20 };

// Zones that let less than this fraction of a mean flow through set its driving acceleration.
static const double BLOCKING = 0.25;

// The pressure correction p' = phi / tau has no physical meaning, so each step discards it.
void fas_project_velocity(Fas *fas) {
  Simplec *finest = &fas->levels[0];
  const Field *pressure = &finest->variables[PRESSURE];
  const Field *saved = workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  const Damping damping = finest->damping;
  level_copy(finest->level, pressure, saved, 1);
  simplec_set_damping(
      finest, (Damping){.excess = 0, .inverse_time = PROJECTION_LIMIT * damping.inverse_time});
  for (int step = 0; step < PROJECTION_STEPS; step++) {
    simplec_step(finest, PRESSURE_BY_PCG, false);
    level_copy(finest->level, saved, pressure, 1);
    simplec_variables_changed(finest);
  }
  simplec_set_damping(finest, damping);
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
}

static void correct_pressure(Simplec *finest, const ZoneLevels *zones) {
  const Field pressure = finest->variables[PRESSURE];
  if (zones)
    pcg_solve(finest->pressure, 0, finest->work.residual, ROUGH_BALANCE, PCG_ITERATIONS);
  else
    pressure_cycle(finest->pressure, 0);
  launch_add_single(finest->level->device, simplec_sweep(finest, pressure.precision),
                    &(Copy){.from = finest->work.correction, .to = pressure});
  simplec_variables_changed(finest);
}

static void balance(Fas *fas, const ZoneLevels *zones, double target) {
  Simplec *finest = &fas->levels[0];
  const Level *level = finest->level;
  const Field *zeros = workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  level_fill(level, zeros, 1, 0);
  flow_find_force_at_rest(fas->flow, finest->scalars, *zeros);
  double lowest = INFINITY;
  for (int slow_cycles = 0;;) {
    simplec_assemble_at_rest(finest, *zeros, zones);
    const double divergence = level_largest(level, finest->work.defect);
    slow_cycles += !(divergence < SLOW_REDUCTION * lowest);
    lowest = fmin(lowest, divergence);
    if (!(divergence > target) || slow_cycles > MAX_SLOW_CYCLES) break;
    correct_pressure(finest, zones);
  }
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
}

double fas_balance_body_force(Fas *fas) {
  const Simplec *finest = &fas->levels[0];
  balance(fas, NULL, 0);
  double largest = 0;
  for (int axis = 0; axis < AXES; axis++)
    largest = fmax(largest, level_largest(finest->level, finest->work.residual[axis]));
  return largest;
}

// The mean of the velocity that a balance among the zones implies, times the free rate.
static double balanced_mean(Fas *fas, int axis) {
  const Simplec *finest = &fas->levels[0];
  const Level *level = finest->level;
  balance(fas, &fas->zones, 0);
  const Sweep sweep = with_variant(level_sweep(level, PRECISION_SINGLE), ON_AXIS(axis));
  const Reduction total =
      level_combine(level, reduce_face_total(level->device, sweep,
                                             &(FieldTotal){.field = finest->work.change[axis]}));
  return reduction_sum(&total, 0) / grid_volume(&level->shape.grid);
}

// A cycle changes the driving acceleration as if the pressure did not answer, which is far too
// little across a tight zone. So one secant step finds it, less the free fluid's part.
static void guess_driving_acceleration(Fas *fas, int axis) {
  double *acceleration = &fas->flow->solution.driving_acceleration[axis];
  const double wanted = fas->zones.levels->free_rate * fas->flow->forcing.held_mean[axis];
  const double start = *acceleration, mean = balanced_mean(fas, axis), trial = wanted - mean;
  if (trial == 0) return;
  *acceleration += trial;
  const double passed = (balanced_mean(fas, axis) - mean) / trial;
  *acceleration = passed > 0 && passed < BLOCKING ? start + trial / passed - trial : start;
}

// The defect is free_rate div(u), for the velocity u = (f - grad(p)) / (stiffness + free_rate).
void fas_balance_porous_zones(Fas *fas) {
  const Case *config = fas->flow->config;
  Zones *zones = &fas->flow->models.zones;
  zones->least_speed = config->scales.speed;
  fas_update_momentum_coefficients(fas);
  zones->least_speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (fas->flow->forcing.holds_mean[axis]) guess_driving_acceleration(fas, axis);
  balance(fas, &fas->zones,
          ROUGH_BALANCE * fas->zones.levels->free_rate * config->scales.speed /
              grid_longest_side(&config->grid));
}
