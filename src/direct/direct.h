// A direct solver for lap(p) = defect on a level without solids, in single precision, by fast
// diagonalisation (Lynch, Rice & Thomas 1964). The Laplacian is a sum of one operator for each
// axis, whatever the spacing. In their modes (modes.h) it is diagonal:
//
//   p = Bx By Bz (Fz Fy Fx defect) / (lambda_x + lambda_y + lambda_z)
//
// F and B are the forward and backward transforms. A rank transforms whole lines, which transposes
// bring to it. In a closed domain the mean of the defect is ignored, and p has a mean of zero.
#pragma once

#include "grid/level.h"

typedef struct DirectSolver DirectSolver;

// The multiply-adds of a solve for each cell, or INFINITY if the level does not allow one.
double direct_solver_work(const Level *level);

// Not collective.
Status direct_solver_create(DirectSolver **solver, const Level *level, Arena *arena, Error *error);

// It neither reads nor writes halos and ghost cells. Collective.
void direct_solve(const DirectSolver *solver, Field defect, Field solution);
