// Wray's three-stage Runge-Kutta rule with a projection in each stage; kernels/momentum/rk3.h has
// the equations. All but the first function are collective.
#pragma once

#include "multigrid/coarse_grids.h"
#include "timestep/timestep.h"
#include "transient/bulk_forcing.h"
#include "transient/pressure_coupling.h"
#include "transient/scalar_rk3.h"

typedef struct {
  Flow *flow;
  CoarseGrids grids;
  Projection projection;
  BulkForcing bulk_forcing;
  Coupling coupling;
  ScalarRk3 scalar_rk3;
  // Between steps these two are free for others. `predicted` must stay zero on walls' own faces.
  Field predicted[AXES], earlier[AXES];
  double *flow_sums; // scratch, for the mean flows of the scalars
  // State:
  Field pressure_rate;
  int64_t is_pressure_direct; // whether it was solved for at the flow's time, and has no rate
} Rk3;

// Takes the memory, and adds its entries to the flow's state.
Status rk3_create(Rk3 *rk3, Flow *flow, Storage *storage, Error *error);

// Call once after flow_start. All ranks get the same status.
Status rk3_start(Rk3 *rk3, Error *error);

// Takes the divergence out of a velocity whose halo is current, down to `target` if it can. Any
// but the flow's own is a change.
void rk3_project(Rk3 *rk3, const Field velocity[AXES], double target);

// Gives the flow the velocity that follows from a jump of the given ones. The first of the
// `earlier` fields gets the impulse of the pressure, and the second zeros.
void rk3_jump(Rk3 *rk3, double target);

typedef struct {
  double dt; // over which the drag of obstacles is implicit
  double viscosity;
  double reduction;   // by which the residual is to fall after one cycle
  double smooth_span; // as boundary_rates_impose has it, or 0 to take given velocities as constant
  bool stays_finite;  // whether a pressure that would overflow is left for the next stage to report
} PressureSolve;

// Gives the flow the pressure and driving acceleration that belong to its velocity. It fails if a
// formula does.
Status rk3_find_pressure(Rk3 *rk3, PressureSolve solve, Error *error);

// The next step then extrapolates from the pressure as it stands.
void rk3_forget_pressure_rate(Rk3 *rk3);

typedef struct {
  Rates rates; // without `driving`
  double divergence, speed;
  double kinetic_energy; // its mean over the fluid
} Extremes;

// Also finds the eddy viscosity, which the next step keeps.
Extremes rk3_measure(const Rk3 *rk3);

// Advances the variables, but not the flow's step and time, and measures them. It fails if a
// formula does or, as diverged and with the flow's trouble set, if a value is not finite.
Status rk3_advance(Rk3 *rk3, Step step, Extremes *extremes, Error *error);

// The same in parts that grow, for a step in which a boundary layer begins.
Status rk3_advance_in_parts(Rk3 *rk3, Step step, Extremes *extremes, Error *error);
