// The scalar kernels' types that headers in src/ hold. They are apart from the formulas, so that a
// change of those recompiles only the sources that launch them.
#pragma once

#include "kernels/sweep.h"

// On a face of the box, a conductance above 0 also says that there is a value beyond it. This one
// is for outlets, where that value is carried in but does not diffuse.
#define CONVECTED_ONLY 1e-20
#define CONDUCTING 1e-14 // and any above this is a true one

// All in single precision.
typedef struct {
  Field conductance[AXES];
  Field wall_coeff, solid_fraction;
} ScalarCoefficients;

typedef struct {
  Field value, velocity[AXES];
  ScalarCoefficients coeffs;
  Field node_conductance[AXES]; // by slot; without WITH_FACE_COEFFS it replaces the medium
  double diffusivity;
  double central; // for SCHEME_BLENDED
  Field eddy_viscosity;
  double inverse_prandtl; // 1 / the turbulent Prandtl number
} Transport;

typedef struct {
  Field solution, rhs;
  Field residual; // single
  ScalarCoefficients coeffs;
  Field velocity[AXES]; // with WITH_CONVECTION
  double inertia, nu_dt, wall_coeff_weight;
  Field region; // single; for system_region_sums and system_shift, if it has data
  float number;
  double shift;
  double excess; // adds this share of the convective links to the inertia
} ScalarSystem;

// Where a surface touches a cell. Out of the fluid passes
//
//   (what is carried) + link (phi - value) - supply
typedef struct {
  int32_t at[AXES];
  int8_t axis, side; // of the face, if fluid can pass a face of the box; or else NO_AXIS
  bool is_given;     // whether what enters there has the value
  bool is_permeable; // whether the cell's divergence is a flow through a solid's surface
  bool
      of_small_cell; // whether the link is a sliver's own, which it has only while it is not merged
  int64_t master;    // the element of that one's master
  double coeff, value, flux;
} ScalarBoundaryFace;

typedef struct {
  Sweep grid;
  const ScalarBoundaryFace *list;
  Field value, velocity[AXES];
  double weight, wall_weight, small_cell_weight;
  Field next, solid_fraction; // for scalar_transpiration, and the second for small_cell_wall_flux
  double reference;
  double offset; // for scalar_flows: what the values are counted from
} ScalarBoundary;
