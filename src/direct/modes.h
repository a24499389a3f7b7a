// The eigenvectors and eigenvalues of the pressure's Laplacian along one axis, on any spacing. They
// are the same on every rank and machine, since they come from + - * / and square roots alone.
//
// With the cells' widths W, the operator is W^-1 K for a symmetric K. So W^-1/2 K W^-1/2 = Q L Q^T
// with an orthogonal Q. The forward transform is Q^T W^1/2, and the backward one W^-1/2 Q.
//
// If the axis is its own mirror image, each mode is even or odd, and the two kinds are found and
// transformed apart. If its halves are too, as on a uniform periodic axis, there are four parts.
#pragma once

#include "grid/metrics.h"

typedef struct {
  int parts, size;
  float *forward, *backward; // as the `matrices` of a LineTransform
  double *eigenvalues;       // part by part; exactly 0 for a constant mode
} Modes;

// Returns 0 for an axis that has no transform: one that is too long, or periodic without symmetry.
int modes_count_parts(const GridAxis *axis, const AxisEnds *ends);

Status modes_find(Modes *modes, const GridAxis *axis, const AxisEnds *ends, Arena *arena,
                  Error *error);
