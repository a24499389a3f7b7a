// The kernels of conjugate heat transfer. kernels/table.h explains the rows.
#pragma once

#include "kernels/conduction/coupling.h"
#include "kernels/conduction/shifts.h"
#include "kernels/conduction/system.h"
#include "kernels/table.h"

SWEEP(conjugate_residual, ConjugateSystem, HOT, PLAIN, WITH_CONVECTION);
SWEEP(conjugate_relax, ConjugateSystem, HOT, PLAIN, WITH_CONVECTION);
REDUCTION(conjugate_totals, ConjugateSystem, COLD, CONJUGATE_TOTALS, 0, PLAIN, WITH_CONVECTION);
SWEEP(conjugate_shift, ConjugateSystem, COLD, PLAIN);
REDUCTION(group_totals, ConjugateSystem, COLD, 2, 0, PLAIN);
SWEEP(group_shift, ConjugateSystem, COLD, PLAIN);
REDUCTION(media_products, MediaProducts, PADDED, 2, 1, PLAIN);
SWEEP(conjugate_prolong, ConjugateTransfer, COLD, PLAIN);
SWEEP(sort_cross_link, ConjugateTransfer, COLD, PLAIN);

SWEEP(find_shifts, FindShifts, COLD, PLAIN);
SWEEP(add_shifts, AddShifts, HOT, PLAIN);

SWEEP(set_contact_values, Coupling, COLD, PLAIN);
SWEEP(gather_links, Coupling, COLD, PLAIN);
SWEEP(find_wall_values, Coupling, COLD, PLAIN);
SWEEP(find_sinks, Coupling, COLD, PLAIN);
SWEEP(add_link_source, Coupling, HOT, PLAIN);
SWEEP(fill_absent, Coupling, HOT, PLAIN);
SWEEP(solid_content, SolidContent, HOT, PLAIN);
SWEEP(add_power, SolidCells, COLD, PLAIN);
REDUCTION(solid_moments, SolidCells, COLD, 2, 2, PLAIN);
