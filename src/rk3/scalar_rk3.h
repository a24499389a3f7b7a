// Advances the scalars through the stages of a time step. It uses Wray's scheme in the form without
// negative weights (wray.h), so that implicit terms and cell merging keep the values bounded:
//
//   phi_1 = phi_0 + (8/15) dt F(phi_0)
//   phi_2 = phi_0 + (15/32) (phi_1 - phi_0) + (5/12) dt F(phi_1)
//   phi_3 = phi_0 + (15/32) (phi_1 - phi_0) + (3/4) dt F(phi_2)
#pragma once

#include "grid/storage.h"
#include "multigrid/scalar_mg.h"
#include "scalar/cell_merging.h"
#include "timestep/timestep.h"

typedef struct {
  Scalars *scalars;
  Workspace *workspace;
  // With a model, one of these is the eddy viscosity. With wall functions it is part of the
  // conductances, and diffusion is always implicit.
  Field explicit_eddies, implicit_eddies;
  double largest_eddy_viscosity; // of the implicit ones, in this step
  Merging merging;
  Step step; // the one under way

  // For each scalar:
  ScalarLevels *levels;
  const Field *first; // phi_1, borrowed during a step
  Field *second;      // phi_2
  Field *current;     // the result of the latest stage
  Field *stage_start; // `current` when the present stage began
  double *theta;      // of diffusion in this step; see Step

  // For each surface, and within it for each scalar:
  Reduction *flow_sums; // this rank's part of the flow out of the fluid
  double *mean_flows;   // over the last step within the time of the statistics
} ScalarRk3;

// Also allocates the workspace's SCRATCH_SCALARS. Not collective.
Status scalar_rk3_create(ScalarRk3 *rk3, Scalars *scalars, Field eddy_viscosity,
                         const Hierarchy *hierarchy, Storage *storage, Error *error);

// Computes the coarse coefficients. Call it once after scalars_start. Collective.
void scalar_rk3_start(ScalarRk3 *rk3);

// These two enclose the stages of a step. The first is collective.
void scalar_rk3_begin_step(ScalarRk3 *rk3, Step step);
void scalar_rk3_end_step(ScalarRk3 *rk3);

// Takes one stage, in the velocity of the stage's start. It fails if a formula does. If a value is
// not finite, it returns STATUS_DIVERGED without a message, and `current` shows the value until the
// workspace lends SCRATCH_VELOCITY again. Collective, and all ranks get the same status.
Status scalar_rk3_advance(ScalarRk3 *rk3, int stage, double end_time, const Field velocity[AXES],
                          Error *error);

// Raises the convective and the explicit rate to those of the cut cells. Collective.
void scalar_rk3_raise_rates(const ScalarRk3 *rk3, const Field velocity[AXES], Rates *rates);
