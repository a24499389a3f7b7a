#include "fas/porous.h"

#include "kernels/fields/table.h"

enum { MOBILITY_CYCLES = 2, INERTIAL_HALF_SWEEPS = 12 };

static const double CREEPING_REYNOLDS = 0.3;

void porous_create(Porous *porous, Simplec *finest) {
  *porous = (Porous){.finest = finest,
                     .has_inertia = finest->flow->config->scales.reynolds > CREEPING_REYNOLDS,
                     .saved_defect = level_field(finest->level, PRECISION_SINGLE)};
  level_cleared_fields(finest->level, PRECISION_SINGLE, porous->mobility, AXES);
}

// Takes V-cycles for nu (wall_coeff - lap + 1 / L^2) x = rhs. The term in the box's longest side L
// gives the equation a solution without walls too. It overwrites the pressure equation's fields.
static void solve_viscous(const Simplec *finest, int axis, Field rhs, Field x, int cycles) {
  const double length = grid_longest_side(&finest->level->shape.grid);
  const DiffusionSolver solver = {.hierarchy = finest->pressure->hierarchy,
                                  .scratch = finest->pressure->fields,
                                  .staggered = axis,
                                  .nu_dt = length * length,
                                  .ib_levels = finest->pressure->ib_levels,
                                  .wall_nu_dt = length * length};
  diffusion_respond(&solver, rhs, x, solver.nu_dt / finest->flow->models.viscosity.molecular,
                    cycles);
}

void porous_start(Porous *porous) {
  Simplec *finest = porous->finest;
  for (int axis = 0; axis < AXES; axis++) {
    const Field ones = finest->work.residual[axis];
    level_fill(finest->level, &ones, 1, 1);
    solve_viscous(finest, axis, ones, porous->mobility[axis], MOBILITY_CYCLES);
  }
  simplec_clear_work(finest);
}

// The axis of a bulk velocity that alone drives the flow, or NO_AXIS.
static int sole_bulk_axis(const Flow *flow) {
  const Case *config = flow->config;
  int found = NO_AXIS;
  for (int axis = 0; axis < AXES; axis++) {
    if (!formula_is_zero(config->fluid.acceleration[axis]) ||
        (flow->forcing.holds_mean[axis] && found != NO_AXIS))
      return NO_AXIS;
    if (flow->forcing.holds_mean[axis]) found = axis;
  }
  for (int n = 0; n < config->surfaces.count; n++)
    if (config->surfaces.items[n].moves) return NO_AXIS;
  return case_has_boundary(config, boundary_is_permeable) ? NO_AXIS : found;
}

// Creeping flow is proportional to its driving acceleration. The variables before `first` stay.
static void scale_to_bulk_velocity(Simplec *finest, int axis, int first) {
  Flow *flow = finest->flow;
  const double factor =
      flow->forcing.held_mean[axis] / flow_means(flow, finest->variables).mean[axis];
  if (!(factor > 0) || isinf(factor)) return;
  for (const Field *field = finest->variables + first; field < finest->variables + FLOW_VARIABLES;
       field++)
    launch_blend(finest->level->device, level_sweep(finest->level, field->precision),
                 &(Blend){.from = {*field, *field}, .weights = {factor, 0}, .to = *field});
  flow->solution.driving_acceleration[axis] *= factor;
  simplec_variables_changed(finest);
}

// A velocity that something else drives too is left for the next cycle.
void porous_restore_bulk_velocity(Simplec *finest) {
  const Flow *flow = finest->flow;
  const bool *holds = flow->forcing.holds_mean;
  if (holds[0] + holds[1] + holds[2] != 1 || case_has_boundary(flow->config, boundary_is_permeable))
    return;
  const int axis = holds[1] + 2 * holds[2];
  const bool is_sole = sole_bulk_axis(flow) == axis && !flow->config->has_frames;
  if (flow->solution.driving_acceleration[axis] * flow->forcing.held_mean[axis] > 0)
    scale_to_bulk_velocity(finest, axis, is_sole ? 0 : PRESSURE);
}

// This is simplec_step without under-relaxation, for the viscous operator K = nu (wall_coeff -
// lap). Its coefficient d is the mobility, which is the velocity that a unit force would drive:
//
//   1. K d = 1, once
//   2. K du = r, by one V-cycle; unless the flow creeps, sweeps with upwind convection follow
//   3. div(d grad(p')) = div(u + du), by conjugate gradients
//   4. u += du - d grad(p'),   p += p' - nu div(u + du)
//
// Step 3 is Darcy's law in each pore and throat, and corrects the pressure over long distances. The
// term in nu corrects it within a pore. Their sum is a preconditioner in the manner of Cahouet &
// Chabard (1988). The residual r has the convection too, so the answer is that of the full
// equations.
void porous_step(Porous *porous) {
  Simplec *finest = porous->finest;
  const Level *level = finest->level;
  const SimplecFields *work = &finest->work;
  const int bulk_axis = sole_bulk_axis(finest->flow);
  const bool is_scaled =
      bulk_axis != NO_AXIS && finest->flow->solution.driving_acceleration[bulk_axis] != 0;
  simplec_assemble(finest);
  level_copy(level, &work->defect, &porous->saved_defect, 1);
  for (int axis = 0; axis < AXES; axis++)
    solve_viscous(finest, axis, work->residual[axis], work->change[axis], 1);
  if (porous->has_inertia) simplec_predict(finest, INERTIAL_HALF_SWEEPS);
  level_copy(level, &porous->saved_defect, &work->defect, 1);
  level_copy(level, porous->mobility, work->d_coeff, AXES);
  simplec_finish_step(finest, PRESSURE_IN_PORES, !is_scaled);
  if (bulk_axis != NO_AXIS) scale_to_bulk_velocity(finest, bulk_axis, 0);
}
