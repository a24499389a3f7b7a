// Advances the scalars through the stages of a time step. This is Wray's rule, as for the flow, in
// a form without negative weights, so that implicit terms and merging keep the values bounded:
//
//   first  = start + (8/15) dt F(start)
//   second = start + (15/32) (first - start) + (5/12) dt F(first)
//   end    = start + (15/32) (first - start) + (3/4) dt F(second)
//
// All but the first function are collective.
#pragma once

#include "multigrid/scalar_mg.h"
#include "scalar/cell_merging.h"

typedef struct {
  Scalars *scalars;
  const LinearFields *scratch; // single, on every level
  Field spare;                 // double; free when a stage begins
  Field eddy_viscosity;        // with a model
  ScalarLevels *scalar_levels; // for each scalar, as are the next five
  Field *first, *second;       // free between steps, but must stay finite
  Field *present;              // the values that the last stage left
  Field *stage_start;          // the values from which the present stage began
  double *implicitness;        // of diffusion in the coming step; 0 or from 0.5 to 1
  Reduction *passed;           // for each surface and then each scalar, as is the next
  double *mean_flows;          // over the last step that counted them
  Merging merging;
} ScalarRk3;

// It comes with its first four members set.
Status scalar_rk3_create(ScalarRk3 *scalar_rk3, const Hierarchy *hierarchy, Arena *arena,
                         Error *error);

// Call once after scalars_start.
void scalar_rk3_start(const ScalarRk3 *scalar_rk3);

typedef struct {
  int stage;
  double dt, until; // of the step, and of the stage
  bool counts_flows;
  RateWeights rate_weights;
  double
      natural_dt; // decides what merges, so that a step which is fitted to an end changes nothing
} ScalarRk3Stage;

// `velocity` is that of the stage's start. It fails if a formula does or, as diverged and without a
// message, if a value in `present` is not finite. All ranks get the same status.
Status scalar_rk3_advance(const ScalarRk3 *scalar_rk3, ScalarRk3Stage stage,
                          const Field velocity[AXES], Error *error);

// Raises the rates of stage_rates to those of the cells at solids.
void scalar_rk3_raise_rates(const ScalarRk3 *scalar_rk3, const Field velocity[AXES],
                            RateWeights weights, double *convection, double *explicit);
