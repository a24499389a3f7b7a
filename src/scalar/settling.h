// The scalars' part of the steady solver's multigrid cycle. As for the flow, the residual of the
// real scheme is answered by a correction from the upwind operator, in single precision.
//
// A coarse level holds each scalar less its lowest value. `velocity` is always that of the level
// named, with its halo. All but the first function are collective.
#pragma once

#include "multigrid/media.h"
#include "scalar/budgets.h"

typedef struct {
  Scalars *scalars;
  const Hierarchy *hierarchy;
  Budgets budgets;
  Media *media;
  Field *values[MAX_LEVELS], *sources[MAX_LEVELS], *handed_down[MAX_LEVELS]; // each scalar's
  LinearFields work[MAX_LEVELS];
  Field frozen[MAX_LEVELS][AXES]; // the flux, in single precision

  // The present tactics:
  double relaxation, coarse_central;
  double inverse_time; // 1 / the pseudo time step of buoyant scalars
} Settling;

// For the first `levels` of the hierarchy.
Status settling_create(Settling *settling, Scalars *scalars, const Hierarchy *hierarchy, int levels,
                       Arena *arena, Error *error);

// Call once after scalars_start. All ranks get the same status.
Status settling_start(const Settling *settling, Error *error);

// Improves the initial values.
void settling_guess(const Settling *settling);

// A step that damps short waves or, if it `solves`, one that reaches across the whole box.
void settling_step(const Settling *settling, int level, const Field velocity[AXES], bool solves);

// Gives the next level the values, and the sources that leave it this one's residuals.
void settling_hand_down(const Settling *settling, int level, const Field velocity[AXES],
                        const Field coarse_velocity[AXES]);

void settling_take_correction(const Settling *settling, int level, double share);

typedef struct {
  double rms;         // of the residual
  double jacobi_step; // the largest change that it asks of a single value
} ScalarResiduals;

ScalarResiduals settling_measure(const Settling *settling, int scalar, const Field velocity[AXES]);
