// Nonlinear multigrid (the full approximation scheme) for steady flow, smoothed by SIMPLEC.
#pragma once

#include "fas/scalar_fas.h"
#include "fas/simplec.h"
#include "multigrid/coarse_grids.h"

// How boldly a cycle goes.
typedef struct {
  double relaxation;     // of the momentum equations
  double coarse_central; // the share of central convection on the coarse levels
  double correction;     // the share of a coarse level's correction that is taken
  bool uses_coarse_levels;
  bool solves_pressure; // in every step, where otherwise it is only smoothed
} CycleSettings;

typedef struct {
  Flow *flow;
  CoarseGrids grids;
  PressureSolver pressure;
  int count; // of the levels that can carry the flow; the others serve only the pressure
  Simplec *levels;
  ScalarFas scalar_fas;
  Field restricted[MAX_LEVELS][AXES]; // each coarse level's velocity before it was corrected
  int bottom;                         // under the present tactics
  double correction;
  bool solves_pressure;
} Fas;

// Takes the memory. Not collective.
Status fas_create(Fas *fas, Flow *flow, Storage *storage, Error *error);

// Gives the coarse levels their boundaries and obstacles. Collective, and all ranks get the same
// status.
Status fas_start(Fas *fas, Error *error);

// Call once the flow has been put back after a cycle that went wrong. Kernels multiply what lies in
// solids and beyond walls by zero, so a NaN that was left there would spoil every later cycle.
// Collective.
void fas_clear(Fas *fas);

// `speed` is a typical one of the flow, or 0 for no pseudo time step.
void fas_configure(Fas *fas, const CycleSettings *settings, double speed);

// Makes the equations those of an implicit step in pseudo time, from the `old` values of the flow's
// variables. An `inverse_step` of 0 gives the steady ones again.
void fas_set_inertia(Fas *fas, const Field *old, double inverse_step);

// Replaces the flow by the solution of the next coarser level, which is found in the same way from
// the coarsest upward (full multigrid). Call it straight after simplec_balance_force. Collective.
void fas_guess(Fas *fas);

// For the flow and its buoyant scalars. Collective, as the rest are.
void fas_cycle(Fas *fas);

// The second is a cycle for a passive scalar, in the velocity that the first gave to all levels.
void fas_restrict_velocity(Fas *fas);
void fas_cycle_scalar(Fas *fas, int scalar, const CycleSettings *settings);
