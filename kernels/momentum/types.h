// Headers in src/ hold these types of the momentum kernels. They are apart from the formulas, so
// that editing a formula recompiles only the sources that launch it.
#pragma once

#include "kernels/field.h"
#include "kernels/scheme.h"
#include "kernels/sweep.h"

// The immersed boundary represents solids, and patches whose type differs from that of their side
// of the domain. A face's velocity is the mean over its whole area, solid included, so the fluxes
// are those of a grid without solids:
//
//   du/dt = aperture (-u . grad(u) + nu lap(u) + nu wall_coeff (u_wall - u) - grad(p) + f)
//   div(u) = mass_source
//
// The mass source is zero unless a solid's velocity has a divergence, or fluid passes a patch on
// it.
typedef struct {
  Field aperture[AXES];   // single; a face's open fraction, and 0 where u is prescribed
  Field wall_coeff[AXES]; // in single precision
  Field mass_source;
  Field
      outlet_cells; // single, if a solid has an outlet: -1 where the pressure is given, and else 0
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

// All of these fields are in single precision.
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

// These are the sums and maxima of simplec_norms.
enum { NORM_CONTINUITY = AXES, NORM_SUMS };

enum { NORM_JACOBI_STEP, NORM_SPEED, NORM_MAXIMA };

typedef struct {
  int64_t face, ghost; // elements
  double outward_area;
  int axis;
} OutletFace;

// The kernels outlet_flows and outlet_pressure run over the faces of one outlet.
typedef struct {
  const OutletFace *faces;
  Field velocity[AXES], pressure;
  double given_pressure, backflow_loss;
} Outlet;

// The piece of an inlet or an outlet of a solid that lies in one cell.
typedef struct OpenCell {
  int32_t at[AXES], inner[AXES];
  double distance; // of its centre from the patch; positive in the fluid
  double reach;    // the distance of its centre from the patch, over that of the inner cell's
  double area, normal[AXES]; // the unit normal points out of the fluid
  bool is_main;              // whether it stands for the cell
} OpenCell;

// The kernels of open_cells.h run over the cells of one patch.
typedef struct {
  Sweep grid;
  const OpenCell *cells;
  const double *values; // for each cell
  Field velocity[AXES], pressure, mass_source, scalar;
  Field aperture[AXES]; // single
  double backflow_loss;
  bool is_outlet;
} OpenCells;
