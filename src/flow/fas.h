// Nonlinear multigrid (the full approximation scheme) for steady flow, smoothed by SIMPLEC.
#pragma once

#include "flow/simplec.h"
#include "scalar/settling.h"

// How boldly a cycle goes.
typedef struct {
  double relaxation;     // of the momentum equations
  double coarse_central; // the share of central convection on the coarse levels
  double correction;     // the share of a coarse level's correction that is taken
  int levels_left_out;   // from the coarse end
  double damping_rate;   // 1 / the pseudo time step, in units of speed / length; 0 for none
} Tactics;

typedef struct {
  Flow *flow;
  Hierarchy hierarchy;
  Blockage blockage; // if the flow has obstacles
  PressureSolver pressure;
  int count; // of the levels that can carry the flow; the others serve only the pressure
  Simplec *levels;
  Settling settling;
  Field handed_down[MAX_LEVELS][AXES]; // each coarse level's velocity before it was corrected
  int bottom;                          // under the present tactics
  double correction;
} Fas;

// Takes the memory. Not collective.
Status fas_create(Fas *fas, Flow *flow, Error *error);

// Gives the coarse levels their boundaries and obstacles. Collective, and all ranks get the same
// status.
Status fas_start(Fas *fas, Error *error);

// `speed` is a typical one of the flow, or 0 for no pseudo time step.
void fas_set_tactics(Fas *fas, const Tactics *tactics, double speed);

// Replaces the flow by the solution of the next coarser level, which is found in the same way from
// the coarsest upward (full multigrid). Call it straight after simplec_balance_force. Collective.
void fas_guess(Fas *fas);

// Collective.
void fas_cycle(Fas *fas);
