// The solvers and the stored fields of the Runge-Kutta projection method. rk3_step.c states the
// method.
#pragma once

#include "multigrid/coarse_grids.h"
#include "rk3/bulk_forcing.h"
#include "rk3/cut_stage.h"
#include "rk3/pressure_coupling.h"
#include "rk3/scalar_rk3.h"
#include "rk3/slit_mobility.h"
#include "zones/implicit_drag.h"

typedef struct {
  Flow *flow;
  Workspace *workspace;
  TransientTuning tuning;
  SlitMobility mobility;
  ImplicitDrag drag;
  CoarseGrids grids;
  Projection projection;
  BulkForcing bulk_forcing;
  PressureCoupling coupling;
  CutStages *cut; // only with a variable viscosity
  ScalarRk3 scalars;
  double *substep_flows; // the weighted sum of ScalarRk3.mean_flows over the substeps of a step

  // Checkpoint state:
  Field pressure_rate;              // dp/dt, in single precision
  int64_t is_pressure_rate_unknown; // as after a Poisson solve for p
} Rk3;

// Allocates the solvers and the workspace's sets for a transient run, and registers the checkpoint
// state. Not collective.
Status rk3_create(Rk3 *rk3, Flow *flow, Storage *storage, Error *error);

// Computes the coefficients. Call it once after flow_start. Collective, and all ranks get the same
// status.
Status rk3_start(Rk3 *rk3, Error *error);

// Fits the projections that follow to a wall friction and a zones' drag that are implicit over
// these times; see slit_mobility.h and zones/implicit_drag.h. No scratch fields may be borrowed
// but, with stiff zones, SCRATCH_VECTOR. Collective.
void rk3_fit_projection(Rk3 *rk3, ImplicitTimes times);

// The global figures that the choice and the checks of a time step need.
typedef struct {
  Rates rates; // without Rates.forcing
  double max_divergence, max_speed;
  double kinetic_energy; // the mean over the fluid
} FlowMeasures;

// Also updates the eddy viscosity, which then stays fixed during the next step. Collective.
FlowMeasures rk3_measure(Rk3 *rk3);
