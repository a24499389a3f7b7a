// Renews the coefficients of the user's scalars in turbulent flow, on the finest level: their
// conductances, and the wall functions of the surfaces that give them a value.
// kernels/turbulence/eddy_diffusion.h has the method.
#pragma once

#include "kernels/turbulence/types.h"
#include "scalar/scalars.h"
#include "viscous/variable_viscosity.h"

// What one scalar needs, on the device.
typedef struct {
  const int64_t *firsts; // for each entry of its wall coefficients, the first link; then the count
  const WallLink *links;
  // From a cut cell's centre to its fluid's centroid, along the wall's normal. It is zero at walls
  // that the scalar cannot cross, where it has no gradient along the normal.
  Field centroid_shift;
} ScalarWalls;

typedef struct {
  const Scalars *scalars;
  const VariableViscosity *viscosity;
  ScalarWalls *walls; // for each scalar
} EddyDiffusion;

// It also gives the scalars their wall functions. Not collective.
Status eddy_diffusion_create(EddyDiffusion *diffusion, Scalars *scalars,
                             const VariableViscosity *viscosity, Arena *arena, Error *error);

// Fills the halos of the fields that do not change. Collective.
void eddy_diffusion_start(const EddyDiffusion *diffusion);

// Renews all coefficients from the present eddy viscosity and wall layer. The scalars' halos must
// be current. Collective.
void eddy_diffusion_update(const EddyDiffusion *diffusion);

// Sets a single-precision field to the sum of N^2 / Pr_t over the buoyant scalars, for the buoyancy
// frequency N. Their halos must be current. Not collective.
void eddy_diffusion_find_stratification(const EddyDiffusion *diffusion, Field stratification);
