// The momentum kernels' types that headers in src/ hold. They are apart from the formulas, so that
// a change of those recompiles only the sources that launch them.
#pragma once

#include "kernels/field.h"
#include "kernels/scheme.h"

// Solids, and patches that differ from their face of the box. A face's velocity is the mean over
// its whole area, solid included, so the fluxes are those of an open box:
//
//   du/dt = aperture (-u . grad(u) + nu lap(u) + nu drag (target - u) - grad(p) + f)
//   div(u) = supply
//
// The target is the velocity of the wall, and the supply is zero unless that of a solid diverges.
typedef struct {
  Field aperture[AXES];   // single; the open share of a face, and 0 where the velocity is given
  Field wall_coeff[AXES]; // single
  Field mass_source;
} IBFields;

typedef struct {
  Field velocity[AXES], pressure;
  Field source[AXES]; // read only WITH_SOURCE
  double force[AXES]; // the part of the acceleration that is the same everywhere
  double viscosity;
  Central central;
  IBFields ib; // read only WITH_IB
} Momentum;

typedef struct {
  Field velocity[AXES], pressure;
  Field solid_fraction, mass_source; // WITH_SOLIDS (single) and WITH_MASS_SOURCE
} FlowFields;

// p += p_from_rate dp/dt + p_from_potential phi
// dp/dt = rate_kept dp/dt + rate_from_potential phi
typedef struct {
  double p_from_rate, p_from_potential, rate_kept, rate_from_potential;
} PressureUpdate;

// All in single precision.
typedef struct {
  Field frozen[AXES]; // the velocity at the start of the step
  Field residual[AXES];
  Field change[AXES];  // du
  Field d_coeff[AXES]; // d, and zero where the velocity is given
  Field defect;        // div(u), and later div(u + du)
  Field correction;    // p'
} SimplecFields;

typedef struct {
  double excess;       // 1 / relaxation - 1
  double inverse_time; // 1 / tau; above zero
} Damping;

// The results of simplec_norms.
enum { NORM_CONTINUITY = AXES, NORM_SUMS };

enum { NORM_JACOBI_STEP, NORM_SPEED, NORM_MAXIMA };

typedef struct {
  int64_t face, ghost; // elements
  double outward_area;
  int axis;
} OutletFace;

// These two run over the list of one outlet.
typedef struct {
  const OutletFace *faces;
  Field velocity[AXES], pressure;
  double given_pressure, backflow_loss;
} Outlet;
