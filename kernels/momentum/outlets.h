// An outlet's velocity obeys the momentum equation in the half cell up to it, with no viscous
// stress and with the prescribed pressure outside. These kernels fill the ghost cells accordingly.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/momentum/types.h"
#include "kernels/reduction.h"

typedef struct {
  Field velocity[AXES];
  Field aperture; // single, of the normal faces; without data, the whole boundary is an outlet
  int axis, side;
} OutletGhosts;

// This kernel runs over the faces of an open boundary. Outflow has a zero gradient, and backflow
// has no tangential velocity.
INLINE void outlet_ghosts_cell(const OutletGhosts *args, Cell cell, int variant) {
  (void)variant;
  const int axis = args->axis, out = outward(args->side);
  const Cell inner = moved(cell, axis, -args->side), ghost = moved(inner, axis, out);
  store(args->velocity[axis], moved(cell, axis, out), load(args->velocity[axis], cell));
  for (int component = 0; component < AXES; component++) {
    if (component == axis) continue;
    if (args->aperture.data && load_single(args->aperture, cell) == 0 &&
        load_single(args->aperture, below(cell, component)) == 0)
      continue;
    const bool enters = (Real)out * face_velocity(args->velocity, component, cell, axis) < 0;
    store(args->velocity[component], ghost, enters ? 0 : load(args->velocity[component], inner));
  }
}

// These are the fluxes of volume and of kinetic energy in each direction.
enum { OUTLET_OUTFLOW, OUTLET_INFLOW, OUTLET_ENERGY_OUT, OUTLET_ENERGY_IN, OUTLET_SUMS };

INLINE void set_outlet_flows(Terms *terms, double flow, double speed) {
  terms->sums[OUTLET_OUTFLOW] = flow > 0 ? flow : 0;
  terms->sums[OUTLET_INFLOW] = flow < 0 ? -flow : 0;
  terms->sums[OUTLET_ENERGY_OUT] = 0.5 * speed * speed * terms->sums[OUTLET_OUTFLOW];
  terms->sums[OUTLET_ENERGY_IN] = 0.5 * speed * speed * terms->sums[OUTLET_INFLOW];
}

INLINE void outlet_flows_cell(const Outlet *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const OutletFace face = args->faces[cell.index];
  const double speed = load_element(args->velocity[face.axis], face.face);
  set_outlet_flows(terms, face.outward_area * speed, speed);
}

// Backflow lowers the pressure by the factor b = backflow_loss of its dynamic pressure:
//
//   p = p_outlet - b u^2 / 2
//
// With b = 1 no energy enters through the outlet, so backflow cannot sustain a vortex (compare
// Bruneau & Fabrie 1994).
INLINE void outlet_pressure_cell(const Outlet *args, Cell cell, int variant) {
  (void)variant;
  const OutletFace face = args->faces[cell.index];
  const Real speed = load_element(args->velocity[face.axis], face.face);
  const Real loss = (Real)face.outward_area * speed < 0 ? (Real)args->backflow_loss : 0;
  store_element(args->pressure, face.ghost,
                (Real)args->given_pressure - loss * HALF * speed * speed);
}
