// The Poisson solves between time steps: projections of a whole velocity field, and the pressure
// equation, for where extrapolation cannot give the pressure. All functions are collective.
#pragma once

#include "rk3/rk3.h"

// Reduces the divergence of a velocity to `target`, if it can. The halo must be current. Any
// velocity but the flow's own counts as an increment; see ProjectionJob.
void pressure_project(Rk3 *rk3, const Field velocity[AXES], double target);

// Projects the flow's velocity after a jump of the boundary velocities. impulse[0] gets the time
// integral of the pressure over the jump, and impulse[1] gets zeros.
void pressure_project_jump(Rk3 *rk3, double target, const Field impulse[2]);

typedef struct {
  double dt;            // over which the wall friction is implicit
  double viscosity;     // 0 leaves the viscous terms out
  double reduction;     // of the residual that the first V-cycle leaves
  double smooth_span;   // as in boundary_rates_impose; 0 takes the boundary velocities as constant
  bool defers_overflow; // whether an overflow leaves p unchanged, for the next stage to report
} PressureSolve;

// Solves the pressure Poisson equation lap(p) = div(F(u) + g), with the boundary's acceleration in
// place of F on Dirichlet faces. It also finds the driving acceleration g. It fails if a formula
// does.
Status pressure_solve_poisson(Rk3 *rk3, PressureSolve solve, Error *error);

// Sets dp/dt to zero, so that the next step extrapolates from the present pressure alone.
void pressure_reset_rate(Rk3 *rk3);

// Fills the ghost cells of p and dp/dt, and updates the outlets. With solids, it first removes the
// mean pressure of each closed region.
void pressure_fill_flow_ghosts(Rk3 *rk3);
