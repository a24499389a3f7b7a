// Wray's three-stage Runge-Kutta rule with a projection in each stage; kernels/physics/stage.h has
// the equations. All but the first function are collective.
#pragma once

#include "flow/coupling.h"
#include "flow/holding.h"
#include "flow/stepping.h"
#include "scalar/marching.h"

typedef struct {
  Flow *flow;
  Hierarchy hierarchy;
  Blockage blockage; // if the flow has obstacles
  Projection projection;
  Holding holding;
  Coupling coupling;
  Marching marching;
  // Between steps these two are free for others. `predicted` must stay zero on walls' own faces.
  Field predicted[AXES], earlier[AXES];
  double *flow_sums; // scratch, for the mean flows of the scalars
  // State:
  Field pressure_rate;
  int64_t is_pressure_direct; // whether it was solved for at the flow's time, and has no rate
} Stages;

// Takes the memory, and adds its entries to the flow's state.
Status stages_create(Stages *stages, Flow *flow, Error *error);

// Call once after flow_start. All ranks get the same status.
Status stages_start(Stages *stages, Error *error);

// Takes the divergence out of a velocity whose halo is current, down to `target` if it can. Any
// but the flow's own is a change.
void stages_project(Stages *stages, const Field velocity[AXES], double target);

// Gives the flow the velocity that follows from a jump of the given ones. The first of the
// `earlier` fields gets the impulse of the pressure, and the second zeros.
void stages_jump(Stages *stages, double target);

typedef struct {
  double dt; // over which the drag of obstacles is implicit
  double viscosity;
  double reduction;   // by which the residual is to fall after one cycle
  double smooth_span; // as boundary_rates_impose has it, or 0 to take given velocities as constant
  bool stays_finite;  // whether a pressure that would overflow is left for the next stage to report
} PressureSolve;

// Gives the flow the pressure and driving acceleration that belong to its velocity. It fails if a
// formula does.
Status stages_find_pressure(Stages *stages, PressureSolve solve, Error *error);

// The next step then extrapolates from the pressure as it stands.
void stages_forget_pressure_rate(Stages *stages);

typedef struct {
  Rates rates; // without `driving`
  double divergence, speed;
  double kinetic_energy; // its mean over the fluid
} Extremes;

// Also finds the eddy viscosity, which the next step keeps.
Extremes stages_measure(const Stages *stages);

// Advances the variables, but not the flow's step and time, and measures them. It fails if a
// formula does or, as diverged and with the flow's trouble set, if a value is not finite.
Status stages_advance(Stages *stages, Step step, Extremes *extremes, Error *error);

// The same in parts that grow, for a step in which a boundary layer begins.
Status stages_advance_in_parts(Stages *stages, Step step, Extremes *extremes, Error *error);
