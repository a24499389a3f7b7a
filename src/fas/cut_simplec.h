// The parts of a SIMPLEC step that differ for the cut-cell form of momentum, on one level.
// kernels/viscous/momentum.h has their equations. All functions are collective.
#pragma once

#include "multigrid/coarse_ib.h"
#include "viscous/variable_viscosity.h"

typedef struct {
  const Level *level;
  VariableViscosity *finest; // NULL on a coarse level, whose `args` has the fluid velocity's fields
  const Field *frame_velocity; // of a coarse level, or NULL
  CutSimplec args;             // with the stored velocity in place of the flux
} CutLevel;

// Computes the residuals, the coefficient d and a Jacobi estimate of dv.
void cut_simplec_start(CutLevel cut, Scheme scheme);

// Sets a coarse level's FAS source, which must hold zeros.
void cut_simplec_set_source(CutLevel cut, const Field source[AXES]);

// The coarse levels carry only the fluid's flux, without the motion of solids. This gives them the
// mass source that goes with it. `scratch` is a field of the finest level, in the flow's precision.
void cut_simplec_coarsen_mass_source(VariableViscosity *finest, const Field velocity[AXES],
                                     const IBHierarchy *ib_levels, Field scratch);

// Improves dv, and turns it into du, with its halo.
void cut_simplec_relax(CutLevel cut, int half_sweeps);
