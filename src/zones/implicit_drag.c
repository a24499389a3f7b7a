#include "zones/implicit_drag.h"

#include "kernels/viscous/table.h"
#include "kernels/zones/table.h"

static const Level *level_of(const ImplicitDrag *drag) { return &drag->zones->domain->level; }

static bool is_cut_form(const ImplicitDrag *drag) {
  return case_has_variable_viscosity(drag->zones->domain->config);
}

static Sweep faces_of(const ImplicitDrag *drag, Precision precision, int axis) {
  return with_box(level_sweep(level_of(drag), precision), level_unknowns(level_of(drag), axis));
}

void implicit_drag_create(ImplicitDrag *drag, const Zones *zones, const IBFields *walls) {
  *drag = (ImplicitDrag){0};
  if (!zones->domain->config->has_stiff_zones) return;
  *drag = (ImplicitDrag){.zones = zones, .walls = walls};
  level_cleared_fields(level_of(drag), PRECISION_SINGLE, drag->damping, AXES);
  level_cleared_fields(level_of(drag), PRECISION_SINGLE, drag->mobility, AXES);
  level_cleared_fields(level_of(drag), PRECISION_SINGLE, drag->wall_coeff, AXES);
}

void implicit_drag_fit(const ImplicitDrag *drag, ImplicitTimes times) {
  if (!drag->zones) return;
  const Level *level = level_of(drag);
  const double viscosity = drag->zones->domain->config->fluid.viscosity;
  const Sweep stored = with_box(level_sweep(level, PRECISION_SINGLE), level->layout.stored);
  for (int axis = 0; axis < AXES; axis++)
    launch_fit_drag(level->device, stored,
                    &(FitDrag){.stiffness = drag->zones->stiffness[axis],
                               .aperture = drag->walls->aperture[axis],
                               .free_coeff = drag->walls->wall_coeff[axis],
                               .damping = drag->damping[axis],
                               .mobility = drag->mobility[axis],
                               .wall_coeff = drag->wall_coeff[axis],
                               .tau = times.drag,
                               .nu_dt = viscosity * times.friction,
                               .least_inertia = times.is_stage ? LEAST_INERTIA : 0,
                               .viscosity = viscosity,
                               .axis = axis,
                               .is_cut_form = is_cut_form(drag)});
  level_exchange(level, drag->mobility, AXES, 1);
}

void implicit_drag_hold_force(const ImplicitDrag *drag, double zeta_dt, const Field predicted[AXES],
                              const Field *kept) {
  for (int axis = 0; axis < AXES && drag->zones; axis++) {
    HoldDrag args = {.force = drag->zones->force[axis],
                     .predicted = predicted[axis],
                     .before = zeta_dt,
                     .axis = axis};
    if (kept) args.kept = kept[axis];
    if (is_cut_form(drag)) args.aperture = drag->walls->aperture[axis];
    launch_hold_drag(level_of(drag)->device, faces_of(drag, predicted->precision, axis), &args);
  }
}

void implicit_drag_damp(const ImplicitDrag *drag, double nu_dt, const Field *velocity,
                        const Field predicted[AXES]) {
  for (int axis = 0; axis < AXES && drag->zones; axis++)
    launch_damp_change(level_of(drag)->device, faces_of(drag, predicted->precision, axis),
                       &(DampChange){.velocity = (velocity ? velocity : predicted)[axis],
                                     .predicted = predicted[axis],
                                     .damping = drag->damping[axis],
                                     .aperture = drag->walls->aperture[axis],
                                     .free_coeff = drag->walls->wall_coeff[axis],
                                     .own = velocity ? 1 : 0,
                                     .nu_dt = nu_dt});
}

void implicit_drag_add_to_rhs(const ImplicitDrag *drag, double nu_dt, const Field velocity[AXES],
                              const Field rhs[AXES]) {
  for (int axis = 0; axis < AXES && drag->zones; axis++)
    launch_return_held_drag(level_of(drag)->device, faces_of(drag, rhs->precision, axis),
                            &(HeldDrag){.wall_coeff = drag->walls->wall_coeff[axis],
                                        .total_coeff = drag->wall_coeff[axis],
                                        .aperture = drag->walls->aperture[axis],
                                        .velocity = velocity[axis],
                                        .source = rhs[axis],
                                        .viscosity = nu_dt});
}
