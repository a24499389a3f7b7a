// Trial cycles among obstacles, which coarse grids may misjudge.
#pragma once

#include "multigrid/pressure.h"

// Chooses the sweeps of the solver's last level, and gives the share of a smooth error that a cycle
// then leaves. The solver's fields must be zero, and are left so. Collective.
Status autotune_pressure_solver(PressureSolver *solver, double *left, Error *error);
