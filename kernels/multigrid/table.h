// The kernels of multigrid and of the pressure equation. kernels/table.h explains the rows.
#pragma once

#include "kernels/multigrid/coarse_ib.h"
#include "kernels/multigrid/coarse_scalar.h"
#include "kernels/multigrid/pressure.h"
#include "kernels/multigrid/sheets.h"
#include "kernels/multigrid/transfer.h"
#include "kernels/table.h"

SWEEP(transfer, Transfer, TUNED, PLAIN, ACCUMULATE, ACCUMULATE | WEIGHTED,
      DOUBLE_ONLY | FROM_SINGLE, EACH_AXIS(PLAIN));
SWEEP(copy_to_layout, LayoutCopy, HOT, SINGLE_ONLY);

#define WITH_SINK (WITH_FACE_COEFFS | WITH_OUTLET_CELLS)
SWEEP(pressure_relax, PressureRelax, HOT, PLAIN, WITH_FACE_COEFFS, ZERO_GUESS,
      ZERO_GUESS | WITH_FACE_COEFFS, WITH_SINK, ZERO_GUESS | WITH_SINK);
SWEEP(pressure_residual, PressureResidual, HOT, PLAIN, WITH_FACE_COEFFS, WITH_SINK);
REDUCTION(pressure_max_residual, PressureEquation, PADDED, 0, 1, PLAIN, WITH_FACE_COEFFS,
          WITH_SINK);
REDUCTION(pressure_products, PressureProducts, PADDED, PRODUCT_SUMS, 0, PLAIN, WITH_FACE_COEFFS,
          WITH_SINK);
REDUCTION(irregular_range, IrregularRange, COLD, 0, IRREGULAR_MAXIMA, SINGLE_ONLY);
SWEEP(round_to_one, RoundToOne, HOT, SINGLE_ONLY);

SWEEP(coarsen_sink, CoarseSink, HOT, SINGLE_ONLY);
SWEEP(mark_outlet_cells, CoarseSink, COLD, SINGLE_ONLY);
SWEEP(mark_active, ActiveCells, COLD, SINGLE_ONLY);
SWEEP(invert_active, ActiveCells, COLD, SINGLE_ONLY);
SWEEP(mark_outlet, MarkOutlet, COLD, SINGLE_ONLY);
SWEEP(widen_outlet, WidenOutlet, COLD, SINGLE_ONLY);
SWEEP(find_thin_walls, ThinWalls, COLD, SINGLE_ONLY);
SWEEP(thicken_thin_walls, ThinWalls, COLD, SINGLE_ONLY);
SWEEP(fit_wall_coeff, FitWallCoeff, COLD, SINGLE_ONLY);

SWEEP(find_members, SheetCoarsening, COLD, SINGLE_ONLY);
SWEEP(find_owners, SheetCoarsening, COLD, SINGLE_ONLY);
SWEEP(move_conductance, SheetCoarsening, COLD, SINGLE_ONLY);
SWEEP(widen_openings, WidenOpenings, COLD, SINGLE_ONLY);
SWEEP(adopt_residuals, SheetCoarsening, COLD, PLAIN);
SWEEP(clear_orphans, SheetCoarsening, HOT, PLAIN);
SWEEP(prolong_visible, Transfer, COLD, PLAIN);

SWEEP(mark_fluid, ScalarCoarsening, COLD, SINGLE_ONLY);
SWEEP(mark_dirichlet, MarkDirichlet, COLD, SINGLE_ONLY);
SWEEP(invert_in_fluid, ScalarCoarsening, COLD, SINGLE_ONLY);
SWEEP(profile_times_sink, ScalarCoarsening, COLD, SINGLE_ONLY);
SWEEP(profile_times_fluid, ScalarCoarsening, COLD, SINGLE_ONLY);
SWEEP(sink_over_profile, ScalarCoarsening, COLD, SINGLE_ONLY);
SWEEP(flux_magnitude, SubgridMixing, HOT, SINGLE_ONLY);
SWEEP(subgrid_mixing, SubgridMixing, HOT, EACH_AXIS(SINGLE_ONLY));
