// The kernels of the RANS models. kernels/table.h explains the rows.
#pragma once

#include "kernels/table.h"
#include "kernels/turbulence/eddy_diffusion.h"
#include "kernels/turbulence/k_epsilon.h"
#include "kernels/turbulence/spalart_allmaras.h"
#include "kernels/turbulence/sst.h"

SWEEP(rans_conductance, RansConductance, HOT, PLAIN);
SWEEP(rans_inflow, RansInflow, COLD, PLAIN);
SWEEP(rans_residual, RansResidual, TUNED, PLAIN);
SWEEP(fix_layer, FixedCells, COLD, SINGLE_ONLY);
SWEEP(correction_weight, CorrectionWeights, HOT, SINGLE_ONLY);
SWEEP(rans_update, RansUpdate, HOT, PLAIN);
SWEEP(rans_to_logarithm, RansUpdate, HOT, PLAIN);
SWEEP(rans_from_logarithm, RansUpdate, HOT, PLAIN);

SWEEP(eddy_conductance, EddyConductance, HOT, PLAIN);
SWEEP(wall_transfer, WallTransfer, COLD, PLAIN);
SWEEP(add_stratification, Stratification, HOT, PLAIN);
SWEEP(k_buoyancy, RansFields, HOT, PLAIN);

SWEEP(sst_viscosity, RansFields, HOT, PLAIN);
SWEEP(sst_k_terms, RansFields, TUNED, PLAIN);
SWEEP(sst_omega_terms, RansFields, TUNED, PLAIN);
SWEEP(sst_omega_buoyancy, RansFields, HOT, PLAIN);
SWEEP(sst_wall_values, RansFields, COLD, PLAIN);
SWEEP(sst_wall_sources, RansFields, COLD, PLAIN);

SWEEP(sa_viscosity, RansFields, HOT, PLAIN);
SWEEP(sa_terms, RansFields, TUNED, PLAIN);
SWEEP(sa_wall_values, RansFields, COLD, PLAIN);

SWEEP(ke_viscosity, RansFields, HOT, PLAIN);
SWEEP(ke_k_terms, RansFields, TUNED, PLAIN);
SWEEP(ke_epsilon_terms, RansFields, TUNED, PLAIN);
SWEEP(ke_epsilon_buoyancy, RansFields, HOT, PLAIN);
SWEEP(ke_wall_values, RansFields, COLD, PLAIN);
SWEEP(ke_wall_sources, RansFields, COLD, PLAIN);
