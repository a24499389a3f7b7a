// The pressure correction's equation: div(mobility grad(p)) = defect, with no flux through walls.
#pragma once

#include "kernels/physics/access.h"

typedef struct {
  Field mobility[AXES]; // on the faces
  Field defect;
  Field correction;
} PressureEquation;

INLINE Real pressure_link(const PressureEquation *equation, Cell cell, int axis, int side) {
  return load(equation->mobility[axis], moved(cell, axis, side)) *
         metric(side == SIDE_LOW ? COUPLE_BELOW : COUPLE_ABOVE, cell, axis);
}

INLINE Real pressure_diagonal(const PressureEquation *equation, Cell cell) {
  Real diagonal = 0;
  FOR_EACH_AXIS(axis)
    diagonal += pressure_link(equation, cell, axis, SIDE_LOW) +
                pressure_link(equation, cell, axis, SIDE_HIGH);
  return diagonal;
}

// defect - div(mobility grad(p))
INLINE Real pressure_imbalance(const PressureEquation *equation, Cell cell) {
  const Real own = load(equation->correction, cell);
  Real imbalance = load(equation->defect, cell);
  FOR_EACH_AXIS(axis) {
    const Real low = load(equation->correction, below(cell, axis));
    const Real high = load(equation->correction, above(cell, axis));
    imbalance -= pressure_link(equation, cell, axis, SIDE_LOW) * (low - own) +
                 pressure_link(equation, cell, axis, SIDE_HIGH) * (high - own);
  }
  return imbalance;
}

// The change of p that removes an imbalance; none in a cell that is linked to nothing.
INLINE Real pressure_change(const PressureEquation *equation, Cell cell, Real imbalance) {
  const Real diagonal = pressure_diagonal(equation, cell);
  return (diagonal > 0 ? -imbalance : 0) / (diagonal > 0 ? diagonal : 1);
}

typedef struct {
  PressureEquation equation;
  double over_relaxation;
} PressureRelax;

// PRESSURE_FROM_ZERO runs over both colours: it is the red half-sweep for a correction of zero.
enum { PRESSURE_HALF_SWEEP, PRESSURE_FROM_ZERO, PRESSURE_VARIANTS };

INLINE void pressure_relax_cell(const PressureRelax *args, Cell cell, int variant) {
  const PressureEquation *equation = &args->equation;
  const Real weight = (Real)args->over_relaxation;
  if (variant == PRESSURE_FROM_ZERO) {
    const Real change = pressure_change(equation, cell, load(equation->defect, cell));
    store(equation->correction, cell, (cell.is_red ? weight : 0) * change);
  } else {
    const Real change = pressure_change(equation, cell, pressure_imbalance(equation, cell));
    store(equation->correction, cell, load(equation->correction, cell) + weight * change);
  }
}

typedef struct {
  PressureEquation equation;
  Field residual;
} PressureResidual;

INLINE void pressure_residual_cell(const PressureResidual *args, Cell cell, int variant) {
  (void)variant;
  store(args->residual, cell, pressure_imbalance(&args->equation, cell));
}
