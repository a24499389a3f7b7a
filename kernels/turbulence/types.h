// Headers in src/ hold these types of the RANS kernels.
#pragma once

#include "kernels/sweep.h"
#include "kernels/viscous/types.h"

enum { MOST_RANS_VARIABLES = 2 };

// The terms of one variable's transport equation, per unit of whole volume:
//
//   u . grad(phi) = div(aperture diffusivity grad(phi)) + source - sink phi,   source, sink >= 0
typedef struct {
  Field diffusivity, source, sink; // in single precision
} RansTerms;

// All kernels of the models take these arguments.
typedef struct {
  LawFields law;
  Field values[MOST_RANS_VARIABLES]; // positive, also in solids and outside the box
  Field aperture[AXES], solid_fraction;
  Field fluid_velocity[AXES];
  Viscosities viscosities;
  RansTerms terms;
  Field stratification; // single; N^2 / Pr_t, in a buoyant flow

  // For the kernels that run over the wall layer's list:
  Sweep grid;
  const LayerCell *cells;
  const WallState *states;
} RansFields;

// The diffusion between a cell and a surface that gives a user's scalar a value.
typedef struct {
  int64_t contact;    // its index among the scalar's ScalarBoundaryFaces
  int64_t layer_cell; // the cell's index in the wall layer, or -1 if no wall function applies
  double area;        // 0 if the contact only blows fluid in
  double distance;    // of the cell from the surface, or 0 for its wall distance
  double roughness;
  double resistance; // in series with the fluid's, as in ScalarBCFace
} WallLink;
