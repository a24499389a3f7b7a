// The fields that multigrid keeps on every level: work fields and prolongation weights.
#pragma once

#include "grid/workspace.h"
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

// workspace_adopt, workspace_borrow and workspace_return for SCRATCH_MULTIGRID.
INLINE void linear_share(Workspace *workspace, const LinearFields *fields) {
  workspace_adopt(workspace, SCRATCH_MULTIGRID, (const Field *)fields);
}
INLINE const LinearFields *linear_borrow(Workspace *workspace, const char *user) {
  return (const LinearFields *)workspace_borrow(workspace, SCRATCH_MULTIGRID, user);
}
INLINE void linear_return(Workspace *workspace, const char *user) {
  workspace_return(workspace, SCRATCH_MULTIGRID, user);
}

// Next to solids, a prolongation P must use only the active coarse cells, since the others hold
// zero. Its result is therefore multiplied by the weight
//
//   w = 1 / P(mask) in active fine cells, and 0 elsewhere,
//
// where the mask is 1 in active coarse cells and in ghost cells with a Dirichlet condition. This
// function allocates w, in single precision, on every level but the coarsest.
void prolongation_weights_create(const Hierarchy *hierarchy, Field weights[MAX_LEVELS]);

// A coarse wall coefficient is fitted to a test profile: a field of ones after this many sweeps of
// the fine operator. They spread its boundary layer over about one coarse cell.
enum { PROFILE_SWEEPS = 4 };
