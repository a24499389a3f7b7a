// Headers in src/ hold these types of the multigrid kernels. They are apart from the formulas, so
// that editing a formula recompiles only the sources that launch it.
#pragma once

#include "kernels/deep_halo.h"

// For y and z, this counts the rows at each end of the rank's fields in which d is 1 on every face.
// A back end may run the PLAIN variant there, which gives the same bits and reads less than half as
// much.
typedef struct {
  int32_t rows[AXES - 1][SIDES];
} RegularRows;

typedef struct {
  Field d_coeff[AXES]; // single; it is 1 in the variants without WITH_FACE_COEFFS
  Field defect;
  Field correction;
  RegularRows regular_rows;
  Field sink; // single, and read only WITH_OUTLET_CELLS
} PressureEquation;

typedef struct {
  PressureEquation equation;
  double over_relaxation;
} PressureRelax;

// The relaxation factor of each half-sweep in a pass of the smoother, which begins with red cells.
typedef struct {
  float of[HALF_SWEEPS];
} Factors;

enum { MAX_TAPS = 3 };

// For each slot of the target along one axis, this holds the source's slots and their weights. Tap
// n of a slot is entry n * length + slot.
typedef struct {
  const int32_t *slots;
  Field weights;
  int64_t length;
} Taps;

// The kernel runs over the target level.
typedef struct {
  Field from, to;
  int64_t from_stride[AXES], from_half_row;
  Taps taps[AXES];
  double scale; // with ACCUMULATE, to = base + scale * the interpolated value
  Field weight; // single; a further factor of that value, if WEIGHTED
  Field base;   // may be `to`
} Transfer;

typedef struct {
  Sweep sweep;
  Transfer args;
} TransferSweep;

// The fused smoother has one of these for each cell along an axis, from DEEP_HALO_DEPTH before the
// rank's first cell to as many after its last.
typedef struct {
  float a_nb[SIDES];
  float fraction; // 1, or 0 beyond the domain's boundary, where p is 0
  int32_t home;   // the cell with its value: itself, its periodic image in this rank, or 0
} AxisCell;

// The fused smoother runs over all of the rank's cells.
typedef struct {
  DeepHalo deep_halo;
  const AxisCell *along[AXES];
  Field defect, defect_deep_halo;
  Field from, from_deep_halo; // not for SMOOTH_FROM_ZERO
  Field to;
  Field residual; // only for SMOOTH_FROM_ZERO
  Factors factors;
} Smoothing;

enum { SMALL_CELLS = 4096, MOST_SMALL_LEVELS = 16 };

typedef struct {
  Sweep sweep; // its variant says whether the level has face coefficients
  PressureEquation equation;
  Field residual;
  bool periodic[AXES];

  TransferSweep down, up; // to the next level and from it, if there is one
} SmallLevel;
