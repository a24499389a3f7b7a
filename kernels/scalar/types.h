// Headers in src/ hold these types of the scalar kernels. They are apart from the formulas, so that
// editing a formula recompiles only the sources that launch it.
#pragma once

#include "kernels/sweep.h"

// On the domain's boundary, a conductance above 0 also says that the ghost cell has a Dirichlet
// value. Outlets have CONVECTED_ONLY: backflow convects that value, but it does not diffuse.
#define CONVECTED_ONLY 1e-20
#define CONDUCTING 1e-14 // Any conductance above this is a physical one.

// All of these fields are in single precision.
typedef struct {
  Field conductance[AXES];
  Field wall_coeff, solid_fraction;
} ScalarCoefficients;

typedef struct {
  Field value, velocity[AXES];
  ScalarCoefficients coeffs;
  Field node_conductance[AXES]; // by slot; it replaces `coeffs` without WITH_FACE_COEFFS
  double diffusivity;
  double central; // for SCHEME_BLENDED
  Field eddy_viscosity;
  double inverse_prandtl; // 1 / the turbulent Prandtl number
} Transport;

typedef struct {
  Field solution, rhs;
  Field residual; // in single precision
  ScalarCoefficients coeffs;
  Field velocity[AXES]; // with WITH_CONVECTION
  double inertia, nu_dt, wall_coeff_weight;
  Field region; // single; for system_region_sums and system_shift, if it has data
  float number;
  double shift;
  double excess;        // under-relaxation: this times the convective a_nb is added to the diagonal
  double sweep_damping; // the same in the sweeps alone, so that the equation stays as it is
} ScalarSystem;

// This is the part of a surface that touches one cell. The flux out of the fluid is
//
//   (the convective flux) + coeff (phi - value) - flux
typedef struct {
  int32_t at[AXES];
  int8_t axis, side;   // of a permeable face on the domain's boundary; or else NO_AXIS
  bool is_given;       // whether inflow has the Dirichlet value
  bool is_permeable;   // whether the cell's divergence is a flow through a solid's surface
  bool of_small_cell;  // whether `coeff` applies only while this small cell is not merged
  bool is_conjugate;   // whether `value` is that of a conducting solid
  int8_t crossed_face; // that leads to that solid: axis * SIDES + side, or -1 within the cell
  int64_t master;      // the element of that cell's master
  double coeff, value, flux;
  double outflow; // through a solid, besides any divergence; it divides that among a cell's patches
} ScalarBoundaryFace;

// A fraction of the flow through one face of a list.
typedef struct {
  int64_t face;
  double fraction;
} ScalarFaceShare;

typedef struct {
  Sweep grid;
  const ScalarBoundaryFace *list;
  const ScalarFaceShare *shares; // if it is not NULL, scalar_flows runs over these
  Field value, velocity[AXES];
  double weight, wall_weight, small_cell_weight;
  Field next, solid_fraction; // for scalar_transpiration and small_cell_wall_flux
  double reference;
  double offset; // for scalar_flows: the stored values are relative to it
} ScalarBoundary;
