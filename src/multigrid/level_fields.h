// The work fields of a linear multigrid solver, one set for each level.
#pragma once

#include "multigrid/hierarchy.h"

typedef struct {
  Field rhs, solution;
  Field residual; // in single precision
} LinearFields;

// Allocates fields of zeros. The solvers rely on zeros in the ghost cells beyond the domain, which
// their sweeps read but never write.
LinearFields linear_fields(const Level *level, Precision precision);

// Sets the fields of all levels to zero, ghost cells included. Not collective.
void linear_clear(const Hierarchy *hierarchy, const LinearFields *fields);
