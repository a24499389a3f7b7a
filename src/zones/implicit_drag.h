// The force f of stiff zones in a Runge-Kutta stage of the length tau. It is made linear about the
// stage's first velocity, with the stiffness k, and takes no part in the scheme's own weights:
//
//   (1 + D) du = tau f(u) + the other terms,   D = z (1 + z) / (2 + z),   z = tau k
//
// A disturbance then decays by 1 / (1 + z + z^2 / 2), the Pade (0, 2) approximant of exp(-z), which
// is of second order and L-stable (Hairer & Wanner 1996). Implicit diffusion has D in its wall
// coefficient, and the projection in the mobility a / (1 + D) of a face with the aperture a. The
// pressures can be far larger than the free fluid's own, so that mobility has the walls' friction
// too.
//
// In a case without stiff zones, every function here does nothing. None is collective but
// implicit_drag_fit.
#pragma once

#include "kernels/momentum/types.h"
#include "zones/zones.h"

typedef struct {
  const Zones *zones; // or NULL, if they are not stiff
  const IBFields *walls;
  Field damping[AXES], mobility[AXES], wall_coeff[AXES]; // single
} ImplicitDrag;

void implicit_drag_create(ImplicitDrag *drag, const Zones *zones, const IBFields *walls);

// The times over which the walls' friction and the zones' drag are implicit.
typedef struct {
  double friction, drag;
  bool is_stage; // in which the cut-cell form has a floor on the inertia
} ImplicitTimes;

// Renews the three fields, for the zones' present stiffness.
void implicit_drag_fit(const ImplicitDrag *drag, ImplicitTimes times);

// Call it after the predictor. `kept` is the rate that it stored for the next stage, or NULL.
void implicit_drag_hold_force(const ImplicitDrag *drag, double zeta_dt, const Field predicted[AXES],
                              const Field *kept);

// Divides an explicit change by 1 + D, beside a wall friction that was implicit over nu_dt. With a
// `velocity`, `predicted` is that plus the change.
void implicit_drag_damp(const ImplicitDrag *drag, double nu_dt, const Field *velocity,
                        const Field predicted[AXES]);

// Adds D u / a to the right-hand side of implicit diffusion, so that D acts only on the change.
void implicit_drag_add_to_rhs(const ImplicitDrag *drag, double nu_dt, const Field velocity[AXES],
                              const Field rhs[AXES]);
