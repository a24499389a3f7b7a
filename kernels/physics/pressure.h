// The pressure correction's equation: div(mobility grad(p)) = defect, with no flux through walls,
// and p = 0 on open faces.
#pragma once

#include "kernels/physics/access.h"
#include "kernels/tally.h"

typedef struct {
  Field mobility[AXES]; // single; it is 1 in the variants without PRESSURE_WITH_MOBILITY
  Field defect;
  Field correction;
} PressureEquation;

// Bits of a variant. PRESSURE_FROM_ZERO runs over both colours: it is the red half-sweep for a
// correction of zero.
enum { PRESSURE_WITH_MOBILITY = 1, PRESSURE_FROM_ZERO = 2, PRESSURE_VARIANTS = 4 };

INLINE Real pressure_link(const PressureEquation *equation, Cell cell, int axis, int side,
                          int variant) {
  const Real coupling = metric(side == SIDE_LOW ? COUPLE_BELOW : COUPLE_ABOVE, cell, axis);
  if (!(variant & PRESSURE_WITH_MOBILITY)) return coupling;
  return (Real)load_single(equation->mobility[axis], moved(cell, axis, side)) * coupling;
}

// div(mobility grad(p))
INLINE Real pressure_operator(const PressureEquation *equation, Cell cell, int variant) {
  const Real own = load(equation->correction, cell);
  Real along[AXES];
  FOR_EACH_AXIS(axis) {
    const Real low = load(equation->correction, below(cell, axis));
    const Real high = load(equation->correction, above(cell, axis));
    along[axis] = pressure_link(equation, cell, axis, SIDE_LOW, variant) * (low - own) +
                  pressure_link(equation, cell, axis, SIDE_HIGH, variant) * (high - own);
  }
  return along[0] + (along[1] + along[2]);
}

INLINE Real pressure_imbalance(const PressureEquation *equation, Cell cell, int variant) {
  return load(equation->defect, cell) - pressure_operator(equation, cell, variant);
}

// The change of p that removes an imbalance; none in a cell that is linked to nothing.
INLINE Real pressure_change(const PressureEquation *equation, Cell cell, Real imbalance,
                            int variant) {
  Real along[AXES];
  FOR_EACH_AXIS(axis) {
    along[axis] = pressure_link(equation, cell, axis, SIDE_LOW, variant) +
                  pressure_link(equation, cell, axis, SIDE_HIGH, variant);
  }
  const Real diagonal = along[0] + (along[1] + along[2]);
  return (diagonal > 0 ? -imbalance : 0) / (diagonal > 0 ? diagonal : 1);
}

typedef struct {
  PressureEquation equation;
  double over_relaxation;
} PressureRelax;

INLINE void pressure_relax_cell(const PressureRelax *args, Cell cell, int variant) {
  const PressureEquation *equation = &args->equation;
  const Real weight = (Real)args->over_relaxation;
  if (variant & PRESSURE_FROM_ZERO) {
    const Real change = pressure_change(equation, cell, load(equation->defect, cell), variant);
    store(equation->correction, cell, (cell.is_red ? weight : 0) * change);
  } else {
    const Real imbalance = pressure_imbalance(equation, cell, variant);
    const Real change = pressure_change(equation, cell, imbalance, variant);
    store(equation->correction, cell, load(equation->correction, cell) + weight * change);
  }
}

typedef struct {
  PressureEquation equation;
  Field residual; // single
} PressureResidual;

INLINE void pressure_residual_cell(const PressureResidual *args, Cell cell, int variant) {
  store_single(args->residual, cell, (float)pressure_imbalance(&args->equation, cell, variant));
}

INLINE void pressure_worst_cell(const PressureEquation *args, Cell cell, int variant,
                                Terms *terms) {
  terms->maxima[0] = pressure_imbalance(args, cell, variant);
}

typedef struct {
  PressureEquation equation;
  Field test;
} PressureProducts;

// The volume integrals of the test field times: the operator on the correction, the defect, and 1.
enum { PRODUCT_OPERATOR, PRODUCT_DEFECT, PRODUCT_ONE, PRODUCT_SUMS };

INLINE void pressure_products_cell(const PressureProducts *args, Cell cell, int variant,
                                   Terms *terms) {
  const double test = (double)control_volume(cell, NO_AXIS) * (double)load(args->test, cell);
  terms->sums[PRODUCT_OPERATOR] = test * (double)pressure_operator(&args->equation, cell, variant);
  terms->sums[PRODUCT_DEFECT] = test * (double)load(args->equation.defect, cell);
  terms->sums[PRODUCT_ONE] = test;
}
