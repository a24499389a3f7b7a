// The kernels of the momentum equation. kernels/table.h explains the rows.
#pragma once

#include "kernels/momentum/diffusion.h"
#include "kernels/momentum/immersed.h"
#include "kernels/momentum/open_cells.h"
#include "kernels/momentum/outlets.h"
#include "kernels/momentum/rk3.h"
#include "kernels/momentum/simplec.h"
#include "kernels/momentum/thin_parts.h"
#include "kernels/momentum/totals.h"
#include "kernels/table.h"

SWEEP(stage_predict, StagePredict, TUNED, EACH_SCHEME(PLAIN), EACH_SCHEME(WITH_SOURCE),
      BY_SCHEME(SCHEME_CENTRAL), BY_SCHEME(SCHEME_CENTRAL) | WITH_SOURCE,
      BY_SCHEME(SCHEME_PLAIN_QUICK), BY_SCHEME(SCHEME_PLAIN_QUICK) | WITH_SOURCE);
SWEEP(ib_forcing, IBForcing, HOT, PLAIN);
SWEEP(ib_diffusion_rhs, IBForcing, HOT, PLAIN);
SWEEP(stage_defect, StageDefect, HOT, PLAIN, WITH_MASS_SOURCE, FULL_PRECISION,
      FULL_PRECISION | WITH_MASS_SOURCE);
#define CORRECTIONS(flags)                                                                         \
  UPDATE_PRESSURE | (flags), UPDATE_VELOCITY | (flags),                                            \
      UPDATE_VELOCITY | UPDATE_PRESSURE | (flags), FULL_PRECISION | UPDATE_VELOCITY | (flags),     \
      FULL_PRECISION | UPDATE_VELOCITY | UPDATE_PRESSURE | (flags)
SWEEP(stage_correct, StageCorrect, HOT, CORRECTIONS(PLAIN), CORRECTIONS(WITH_IB));
SWEEP(stage_correct_face, StageCorrectFace, COLD, PLAIN);
REDUCTION(stage_means, StageCorrect, PADDED, STAGE_SUMS, 0, PLAIN);
REDUCTION(stage_divergence_products, DivergenceProducts, PADDED, AXES, 0, PLAIN, WITH_MASS_SOURCE);
REDUCTION(stage_rates, StageRates, PADDED, 1, RATE_MAXIMA, PLAIN, WITH_SOLIDS,
          WITH_SOLIDS | WITH_MASS_SOURCE);
SWEEP(noise, Noise, COLD, PLAIN);

SWEEP(diffusion_add, Diffusion, HOT, EACH_AXIS(PLAIN));
SWEEP(diffusion_residual, Diffusion, HOT, EACH_AXIS(PLAIN), EACH_AXIS(WITH_IB));
SWEEP(diffusion_relax, Diffusion, HOT, EACH_AXIS(SINGLE_ONLY), EACH_AXIS(SINGLE_ONLY | WITH_IB),
      EACH_AXIS(SINGLE_ONLY | ZERO_GUESS), EACH_AXIS(SINGLE_ONLY | ZERO_GUESS | WITH_IB));

#define WITHOUT_SLACK(flags)                                                                       \
  BY_SCHEME(SCHEME_BLENDED) | (flags), BY_SCHEME(SCHEME_PLAIN_QUICK) | (flags),                    \
      BY_SCHEME(SCHEME_VAN_LEER) | (flags)
SWEEP(simplec_start, SimplecStart, TUNED, WITHOUT_SLACK(PLAIN), WITHOUT_SLACK(WITH_SOURCE),
      EACH_SCHEME(WITH_SOURCE | WITH_IB));
SWEEP(coarse_source, CoarseSource, HOT, PLAIN, WITH_IB);
SWEEP(simplec_inertia, SimplecInertia, HOT, PLAIN);
SWEEP(simplec_relax, SimplecRelax, HOT, SINGLE_ONLY, SINGLE_ONLY | WITH_IB);
SWEEP(simplec_drive, SimplecDrive, HOT, SINGLE_ONLY);
SWEEP(simplec_defect, SimplecDefect, HOT, SINGLE_ONLY);
SWEEP(simplec_correct, SimplecCorrect, HOT, PLAIN, WITH_EDDY_VISCOSITY);
REDUCTION(simplec_bulk, SimplecBulk, PADDED, BULK_SUMS, 0, PLAIN);
REDUCTION(simplec_norms, SimplecNorms, PADDED, NORM_SUMS, NORM_MAXIMA, SINGLE_ONLY);

SWEEP(outlet_ghosts, OutletGhosts, COLD, PLAIN);
SWEEP(outlet_pressure, Outlet, COLD, PLAIN);
REDUCTION(outlet_flows, Outlet, COLD, OUTLET_SUMS, 0, PLAIN);
SWEEP(outlet_cell_values, OpenCells, COLD, PLAIN);
REDUCTION(outlet_cell_flows, OpenCells, COLD, OUTLET_SUMS, 0, PLAIN);
REDUCTION(outlet_cell_net_flow, OpenCells, COLD, 1, 0, PLAIN);
REDUCTION(open_cell_integral, OpenCells, COLD, 1, 0, PLAIN);
SWEEP(clear_outlet_cells, OutletCellMask, HOT, PLAIN);

SWEEP(solid_mass_source, SolidMassSource, HOT, PLAIN);
SWEEP(wall_shear_source, WallShearSource, COLD, PLAIN);
SWEEP(add_by_aperture, ByAperture, HOT, PLAIN);
SWEEP(scale_by_aperture, ByAperture, COLD, PLAIN);
SWEEP(clear_closed_faces, ByAperture, HOT, PLAIN);
REDUCTION(region_means, RegionPressure, PADDED, REGION_SUMS, 0, PLAIN, WITH_PRESSURE_RATE);
SWEEP(region_shift, RegionPressure, HOT, PLAIN, WITH_PRESSURE_RATE);

SWEEP(part_stage, PartedLinks, COLD, PLAIN);
SWEEP(part_residual, PartedLinks, COLD, PLAIN);
SWEEP(renew_drag, RenewedDrags, COLD, PLAIN);
REDUCTION(renewed_loads, RenewedDrags, COLD, 2 * AXES, 0, PLAIN);

REDUCTION(flow_means, FlowFields, PADDED, AXES + 1, AXES + 1, PLAIN);
REDUCTION(flow_totals, FlowFields, PADDED, TOTAL_SUMS, 1, PLAIN, WITH_SOLIDS,
          WITH_SOLIDS | WITH_MASS_SOURCE);
