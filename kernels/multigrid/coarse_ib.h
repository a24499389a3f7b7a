// The immersed-boundary coefficients (IBFields) of the coarse levels.
#pragma once

#include "kernels/fluxes.h"

typedef struct {
  Field aperture[AXES], to;
} ActiveCells;

// A cell is active if the pressure equation couples it to another.
INLINE bool is_active(const ActiveCells *args, Cell cell) {
  Real a_nb = 0;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      a_nb +=
          load(args->aperture[axis], face) * metric(FREE, face, axis) * metric(INV_GAP, face, axis);
    }
  }
  return a_nb > 0;
}

INLINE void mark_active_cell(const ActiveCells *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, is_active(args, cell) ? 1 : 0);
}

// to = 1 / to in active cells, and 0 elsewhere
INLINE void invert_active_cell(const ActiveCells *args, Cell cell, int variant) {
  (void)variant;
  const Real held = load(args->to, cell);
  store(args->to, cell, is_active(args, cell) && held > 0 ? 1 / held : 0);
}

// This kernel runs over an open boundary, and marks the ghost cells of its outlets.
typedef struct {
  Field aperture, to;
  int axis, side;
} MarkOutlet;

INLINE void mark_outlet_cell(const MarkOutlet *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, moved(cell, args->axis, args->side - 1), load(args->aperture, cell) > 0 ? 1 : 0);
}

// This kernel runs over an open boundary too. Flow converges on an outlet that is smaller than a
// cell, so its conductance is proportional to its width and not to its area:
//
//   conductance = sqrt(aperture max(aperture, the aperture of the cell's opposite face))
typedef struct {
  Field aperture, conductance;
  int axis, side;
} WidenOutlet;

INLINE void widen_outlet_cell(const WidenOutlet *args, Cell cell, int variant) {
  (void)variant;
  const Real outer = load(args->aperture, cell);
  const Real inner = load(args->aperture, moved(cell, args->axis, 1 - 2 * args->side));
  store(args->conductance, cell, square_root(outer * larger(outer, inner)));
}

// A wall that closes a single face lies inside a coarse cell half of the time, where restriction
// would lose it. So its two neighbours along the axis take over a part of its resistance.
typedef struct {
  Field conductance, deficit, to;
  double fraction;
  int axis;
} ThinWalls;

// The deficit is how much less a face conducts than both of its neighbours.
INLINE void find_thin_walls_cell(const ThinWalls *args, Cell cell, int variant) {
  (void)variant;
  const Real low = load(args->conductance, below(cell, args->axis));
  const Real high = load(args->conductance, above(cell, args->axis));
  store(args->deficit, cell, larger(smaller(low, high) - load(args->conductance, cell), 0));
}

// to = conductance - fraction max(the neighbours' deficits)
INLINE void thicken_thin_walls_cell(const ThinWalls *args, Cell cell, int variant) {
  (void)variant;
  const Real low = load(args->deficit, below(cell, args->axis));
  const Real high = load(args->deficit, above(cell, args->axis));
  store(args->to, cell, load(args->conductance, cell) - (Real)args->fraction * larger(low, high));
}

// A coarse level's wall coefficient makes its operator act on a wall profile as the finer one does:
//
//   lap(profile) - wall_coeff profile = wanted / scale,   with wall_coeff >= 0
typedef struct {
  Field profile, wanted, wall_coeff;
  double scale;
  int axis;
} FitWallCoeff;

INLINE void fit_wall_coeff_cell(const FitWallCoeff *args, Cell cell, int variant) {
  (void)variant;
  const Real excess =
      laplacian(args->profile, args->axis, cell) - load(args->wanted, cell) / (Real)args->scale;
  store(args->wall_coeff, cell, larger(excess, 0) / larger(load(args->profile, cell), (Real)1e-6));
}
