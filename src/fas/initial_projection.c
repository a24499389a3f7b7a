#include "fas/initial_projection.h"

#include "kernels/fields/table.h"

enum { PROJECTION_STEPS = 4 };

// As the damping time tau tends to zero, a SIMPLEC step has du = tau r -> 0 and a uniform d = tau.
// It then becomes the projection u -= grad(phi), with lap(phi) = div(u) and phi = tau p'. This
// factor on 1 / tau makes tau far shorter than any time scale of the flow.
static const double PROJECTION_LIMIT = 1e15;

// The balance is as exact as rounding allows once more than MAX_SLOW_CYCLES V-cycles have failed to
// reduce the divergence to this fraction of its lowest value.
static const double SLOW_REDUCTION = 0.8;
enum { MAX_SLOW_CYCLES = 3 };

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

static void correct_pressure(Simplec *finest) {
  const Field pressure = finest->variables[PRESSURE];
  pressure_cycle(finest->pressure, 0);
  launch_add_single(finest->level->device, simplec_sweep(finest, pressure.precision),
                    &(Copy){.from = finest->work.correction, .to = pressure});
  simplec_variables_changed(finest);
}

double fas_balance_body_force(Fas *fas) {
  Simplec *finest = &fas->levels[0];
  const Level *level = finest->level;
  const Field *zeros = workspace_borrow(fas->workspace, SCRATCH_FIELD, __func__);
  level_fill(level, zeros, 1, 0);
  flow_find_force_at_rest(fas->flow, finest->scalars, *zeros);
  double lowest = INFINITY;
  for (int slow_cycles = 0;;) {
    simplec_assemble_at_rest(finest, *zeros);
    const double divergence = level_largest(level, finest->work.defect);
    slow_cycles += !(divergence < SLOW_REDUCTION * lowest);
    lowest = fmin(lowest, divergence);
    if (!(divergence > 0) || slow_cycles > MAX_SLOW_CYCLES) break;
    correct_pressure(finest);
  }
  workspace_return(fas->workspace, SCRATCH_FIELD, __func__);
  double largest = 0;
  for (int axis = 0; axis < AXES; axis++)
    largest = fmax(largest, level_largest(level, finest->work.residual[axis]));
  return largest;
}
