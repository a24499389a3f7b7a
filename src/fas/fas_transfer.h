// Restriction and prolongation of the flow and its buoyant scalars between the levels of FAS. `n`
// is the finer of the two levels. All functions are collective.
#pragma once

#include "fas/fas.h"

// Restricts the solution, and the momentum residual in `work.residual`. The buoyant scalars also
// get their FAS sources; the caller sets the source of the momentum equation.
void fas_restrict(Fas *fas, int n);

// x += weight P (x_coarse - R x), with the prolongation P and the restriction R. Faces with a
// Dirichlet value keep it.
void fas_prolong_correction(Fas *fas, int n, double weight);

// Replaces the velocity by the prolonged coarse one, and corrects the other variables in full. It
// does not respect an immersed boundary.
void fas_prolong_solution(Fas *fas, int n);

// Restricts the velocity to all levels, and makes it the one that advects the scalars.
void fas_restrict_advecting_velocity(Fas *fas);
