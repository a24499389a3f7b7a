// Headers in src/ hold these types of the kernels for parts that are thinner than a cell.
#pragma once

#include "kernels/wires/types.h"

// A velocity face whose viscous stencil a sheet cuts.
typedef struct {
  int32_t at[AXES];
  double coeffs[AXES][SIDES]; // the part of the Laplacian's coefficient that is cut off
} PartedFace;

// A drag that depends on the speed: of a wire if its link has a length, or else an inertial loss.
typedef struct {
  WireLink link;
  double loss_coeff;     // the force per volume is this times |u| u
  int32_t surface, part; // the rows of its loads; the second is negative if it has no named part
} RenewedDrag;

// A face with such drags, from `first` to before `end`.
typedef struct {
  int32_t at[AXES];
  int64_t first, end;
  int64_t entry;      // of the face in its component's WallFriction
  double fixed_coeff; // the wall coefficient of everything else
} RenewedFace;
