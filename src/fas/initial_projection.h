// The two projections that prepare the steady solver's initial guess on the finest level. Both are
// collective, and borrow SCRATCH_FIELD.
#pragma once

#include "fas/fas.h"

// Removes most of the velocity's divergence, and leaves the pressure as it is.
void fas_project_velocity(Fas *fas);

// Adds to the pressure all that it can balance of the body force f, by solving
//
//   lap(p') = div(f - grad(p))
//
// That part, such as the hydrostatic head, may dwarf the flow's own forces. Leaves the unbalanced
// force f - grad(p) in `work.residual`, and returns its largest component.
double fas_balance_body_force(Fas *fas);

// Moves the fall of that pressure into the porous zones, as Darcy's law does. In free fluid it
// would drive speeds that are larger than the flow's by as much as the zones are tight.
void fas_balance_porous_zones(Fas *fas);
