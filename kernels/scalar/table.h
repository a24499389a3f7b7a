// The kernels of a scalar's transport equation. kernels/table.h explains the rows.
#pragma once

#include "kernels/scalar/backflow.h"
#include "kernels/scalar/boundaries.h"
#include "kernels/scalar/cell_merging.h"
#include "kernels/scalar/dissipation.h"
#include "kernels/scalar/extrema.h"
#include "kernels/scalar/linear_system.h"
#include "kernels/scalar/transport.h"
#include "kernels/scalar/wires.h"
#include "kernels/table.h"

SWEEP(scalar_stage, ScalarStage, TUNED, EACH_SCHEME(PLAIN), EACH_SCHEME(WITH_FACE_COEFFS),
      EACH_SCHEME(WITH_EDDY_VISCOSITY), EACH_SCHEME(WITH_FACE_COEFFS | WITH_EDDY_VISCOSITY));
SWEEP(scalar_residual, ScalarResidual, TUNED, EACH_SCHEME(PLAIN));
SWEEP(scalar_coarse_source, ScalarResidual, HOT, PLAIN);
SWEEP(scalar_inertia, ScalarInertia, HOT, PLAIN);
SWEEP(scalar_shift, ScalarRegion, HOT, PLAIN);
REDUCTION(scalar_totals, ScalarRegion, PADDED, SCALAR_SUMS, 0, PLAIN);
REDUCTION(scalar_range, ScalarRange, PADDED, 0, 2, PLAIN, WITH_SOLIDS);
REDUCTION(scalar_dissipation, Dissipation, COLD, DISSIPATION_SUMS, 0, PLAIN);
SWEEP(fill_depressions, DepressionFilling, HOT, PLAIN);

SWEEP(wire_transfer, WireTransfer, COLD, PLAIN);

SWEEP(mask_solids, ByFluid, HOT, PLAIN);
SWEEP(times_fluid, ByFluid, HOT, PLAIN);
SWEEP(times_fluid_to_single, ByFluid, HOT, PLAIN);
SWEEP(over_fluid, ByFluid, HOT, PLAIN);

SWEEP(system_residual, ScalarSystem, HOT, PLAIN, WITH_CONVECTION);
SWEEP(system_relax, ScalarSystem, HOT, SINGLE_ONLY, SINGLE_ONLY | WITH_CONVECTION,
      SINGLE_ONLY | ZERO_GUESS, SINGLE_ONLY | ZERO_GUESS | WITH_CONVECTION);
SWEEP(system_explicit_diffusion, ScalarSystem, HOT, PLAIN);
SWEEP(system_shift, ScalarSystem, HOT, PLAIN);
REDUCTION(system_region_sums, ScalarSystem, PADDED, 2, 0, PLAIN, WITH_CONVECTION);
REDUCTION(system_norms, ScalarSystem, PADDED, 1, 1, SINGLE_ONLY);

REDUCTION(scalar_flows, ScalarBoundary, COLD, 1, 0, PLAIN);
SWEEP(scalar_transpiration, ScalarBoundary, COLD, PLAIN);
SWEEP(small_cell_wall_flux, ScalarBoundary, COLD, PLAIN);
REDUCTION(outlet_scalar_flows, OutletBackflow, COLD, OUTLET_FLOW_SUMS, 1, PLAIN);
SWEEP(set_backflow, OutletBackflow, COLD, PLAIN);

REDUCTION(small_cell_rates, SmallCells, COLD, 0, 2, PLAIN);
SWEEP(small_cell_check, SmallCells, COLD, PLAIN);
SWEEP(merge, Clusters, COLD, PLAIN);
SWEEP(cluster_divergence, Clusters, COLD, PLAIN);
