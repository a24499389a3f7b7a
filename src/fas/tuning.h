// The steady solver's numerical choices that depend on the kind of case. They are made once, at
// set-up, from the case's boundaries and solids, and never from which fields happen to exist.
#pragma once

#include "case/case.h"

typedef struct {
  double max_coarse_central; // the largest fraction of central differences on a coarse level
  bool scales_bottom_steps;  // whether the coarsest level of a long channel takes more steps

  bool tries_porous_step; // whether the first method is that of fas/porous.h

  // The initial guess:
  bool projects_initial_velocity;
  bool is_fmg_upwind;      // whether full multigrid uses pure upwind convection
  int fmg_coarsest_cycles; // the cycles of full multigrid on each of its two coarsest levels

  // Whether Anderson acceleration waits until the cycles change the flow only a little. Until then
  // eddies may be on their way out of the domain, and acceleration would hold them back.
  bool delays_acceleration;

  double max_speed_up; // the factor by which a nozzle or a narrow outlet may speed the flow up
} SolverTuning;

// Not collective.
SolverTuning solver_tuning_choose(const Case *config);
