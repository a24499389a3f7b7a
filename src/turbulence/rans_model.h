// What defines a RANS model. Each has a file in this folder, and its kernels in kernels/turbulence.
#pragma once

#include "kernels/device.h"
#include "kernels/turbulence/types.h"

typedef void RansKernel(Device *device, Sweep sweep, const RansFields *fields);

// A state of turbulence in terms that all models share.
typedef struct {
  double kinetic_energy, eddy_viscosity;
} TurbulenceLevel;

typedef struct {
  const char *name; // in checkpoints and outputs
  // Its value in turbulence of that level, for the molecular viscosity.
  double (*value_for)(TurbulenceLevel level, double viscosity);
  RansKernel *terms; // fills the RansTerms
  // One of these two runs over the wall layer. It sets the variable there, or its source and sink.
  RansKernel *wall_values, *wall_sources;
  RansKernel *buoyancy;      // adds to the RansTerms in a buoyant flow; may be NULL
  bool is_singular_at_walls; // see rans_conductance_cell
} RansVariable;

typedef struct {
  int count;
  RansVariable variables[MOST_RANS_VARIABLES]; // solved for in this order
  RansKernel *viscosity;
  bool has_kinetic_energy; // as its first variable
  bool uses_vorticity;     // in place of the strain rate
} RansModel;

extern const RansModel SST_MODEL, SPALART_ALLMARAS_MODEL, K_EPSILON_MODEL;
