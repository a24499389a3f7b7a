// The multigrid kernels' types that headers in src/ hold. They are apart from the formulas, so that
// a change of those recompiles only the sources that launch them.
#pragma once

#include "kernels/deep_halo.h"

// For y and z: how many rows at each end of the rank's fields have no mobility but 1. A back end
// may give those the plain variant, which has the same bits and reads less than half as much.
typedef struct {
  int32_t rows[AXES - 1][SIDES];
} RegularRows;

typedef struct {
  Field d_coeff[AXES]; // single; it is 1 in the variants without WITH_FACE_COEFFS
  Field defect;
  Field correction;
  RegularRows regular_rows;
} PressureEquation;

typedef struct {
  PressureEquation equation;
  double over_relaxation;
} PressureRelax;

enum { MAX_TAPS = 3 };

// For each slot of the target along one axis, the source's slots and their weights. Tap n of a
// slot is entry n * length + slot.
typedef struct {
  const int32_t *slots;
  Field weights;
  int64_t length;
} Taps;

// Runs over the target.
typedef struct {
  Field from, to;
  int64_t from_stride[AXES], from_half_row;
  Taps taps[AXES];
  double scale; // of what is added
  Field weight; // single; a further factor of it, for WEIGHTED
  Field base;   // what it is added to, which may be `to`
} Transfer;

typedef struct {
  Sweep sweep;
  Transfer args;
} TransferSweep;

// A cell along one axis, from DEEP_HALO_DEPTH before the rank's first to as many after its last.
typedef struct {
  float a_nb[SIDES];
  float fraction; // 1, or 0 beyond the box's faces, where p is 0
  int32_t
      home; // the cell that holds its value: itself, unless the rank wraps around by itself; or 0
} AxisCell;

// Runs over all of the rank's cells.
typedef struct {
  DeepHalo deep_halo;
  const AxisCell *along[AXES];
  Field defect, defect_deep_halo;
  Field from, from_deep_halo; // not for SMOOTH_FROM_ZERO
  Field to;
  Field residual; // only for SMOOTH_FROM_ZERO
  double over_relaxation;
} Smoothing;

enum { SMALL_CELLS = 4096, MOST_SMALL_LEVELS = 16 };

typedef struct {
  Sweep sweep; // with WITH_FACE_COEFFS, if that applies
  PressureRelax relax;
  Field residual;
  bool periodic[AXES];

  TransferSweep down, up; // to the next level and from it, if there is one
} SmallLevel;
