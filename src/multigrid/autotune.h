// Tunes the pressure solver by trial V-cycles, for cases with an immersed boundary, which coarse
// grids may represent badly.
#pragma once

#include "multigrid/pressure.h"

// Chooses the bottom level and the number of sweeps on it, and returns in `factor` the convergence
// factor of a cycle for a smooth error. The solver's fields must be zero, and are left zero.
// Collective.
Status autotune_pressure_solver(PressureSolver *solver, double *factor, Error *error);
