// The pressure correction's equation: div(mobility grad(p)) = defect, with no flux through walls,
// and p = 0 on open faces.
#pragma once

#include "kernels/access.h"
#include "kernels/multigrid/types.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

INLINE Index rows_from_end(Cell cell, int axis, int side) {
  return side == SIDE_LOW
             ? slot_along(cell, axis)
             : (Index)(cell.sweep->layout.stored.hi[axis] - cell.sweep->layout.stored.lo[axis]) -
                   1 - slot_along(cell, axis);
}

INLINE bool regular_rows_has(const RegularRows *regular_rows, Cell cell) {
  bool is_clear = false;
  UNROLLED for (int n = 0; n < (AXES - 1) * SIDES; n++) is_clear |=
      rows_from_end(cell, 1 + n / SIDES, n % SIDES) < regular_rows->rows[n / SIDES][n % SIDES];
  return is_clear;
}

// defect - sum(link (neighbour - own))
INLINE Real imbalance_among(FaceValues links, FaceValues neighbours, Real own, Real defect) {
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) defect =
        multiply_add(links.beyond[axis][side], own - neighbours.beyond[axis][side], defect);
  }
  return defect;
}

INLINE Real sum_of_links(FaceValues links) {
  Real along[AXES];
  FOR_EACH_AXIS(axis) along[axis] = links.beyond[axis][SIDE_LOW] + links.beyond[axis][SIDE_HIGH];
  return along[0] + (along[1] + along[2]);
}

// How far p falls for each unit of imbalance; not at all in a cell that is linked to nothing.
INLINE Real relaxation_weight(FaceValues links, Real over_relaxation) {
  const Real diagonal = sum_of_links(links);
  return (diagonal > 0 ? over_relaxation : 0) * (1 / (diagonal > 0 ? diagonal : 1));
}

INLINE Real relaxed(Real own, Real weight, Real imbalance) {
  return multiply_add(-weight, imbalance, own);
}

INLINE FaceValues pressure_links(const PressureEquation *equation, Cell cell, int variant) {
  FaceValues links;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      links.beyond[axis][side] = metric(side == SIDE_LOW ? COUPLE_BELOW : COUPLE_ABOVE, cell, axis);
      if (variant & WITH_FACE_COEFFS)
        links.beyond[axis][side] *=
            (Real)load_single(equation->d_coeff[axis], moved(cell, axis, side));
    }
  }
  return links;
}

// defect - div(mobility grad(p))
INLINE Real imbalance_of(const PressureEquation *equation, Cell cell, Real defect, int variant) {
  FaceValues neighbours;
  FOR_EACH_AXIS(axis) {
    neighbours.beyond[axis][SIDE_LOW] = load(equation->correction, below(cell, axis));
    neighbours.beyond[axis][SIDE_HIGH] = load(equation->correction, above(cell, axis));
  }
  return imbalance_among(pressure_links(equation, cell, variant), neighbours,
                         load(equation->correction, cell), defect);
}

INLINE Real pressure_imbalance(const PressureEquation *equation, Cell cell, int variant) {
  return imbalance_of(equation, cell, load(equation->defect, cell), variant);
}

INLINE Real pressure_relaxed(const PressureRelax *args, Cell cell, int variant) {
  const PressureEquation *equation = &args->equation;
  const Real weight =
      relaxation_weight(pressure_links(equation, cell, variant), (Real)args->over_relaxation);
  if (variant & ZERO_GUESS)
    return relaxed(0, cell.is_red ? weight : 0, load(equation->defect, cell));
  return relaxed(load(equation->correction, cell), weight,
                 pressure_imbalance(equation, cell, variant));
}

// ZERO_GUESS runs over both colours: it is the red half-sweep for a correction of zero.
INLINE void pressure_relax_cell(const PressureRelax *args, Cell cell, int variant) {
  store(args->equation.correction, cell, pressure_relaxed(args, cell, variant));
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

// REGULAR_ROWS_LIMIT less each of a RegularRows's numbers.
enum { REGULAR_ROWS_MAXIMA = (AXES - 1) * SIDES, REGULAR_ROWS_LIMIT = INT32_MAX };

INLINE void pressure_regular_rows_cell(const PressureEquation *args, Cell cell, int variant,
                                       Terms *terms) {
  (void)variant;
  const FaceValues plain = pressure_links(args, cell, PLAIN),
                   links = pressure_links(args, cell, WITH_FACE_COEFFS);
  bool differs = false;
  UNROLLED for (int n = 0; n < AXES * SIDES; n++) differs |=
      links.beyond[n / SIDES][n % SIDES] != plain.beyond[n / SIDES][n % SIDES];
  UNROLLED for (int n = 0; n < REGULAR_ROWS_MAXIMA; n++) terms->maxima[n] =
      differs ? (double)(REGULAR_ROWS_LIMIT - rows_from_end(cell, 1 + n / SIDES, n % SIDES)) : 0;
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
  terms->sums[PRODUCT_OPERATOR] = -test * (double)imbalance_of(&args->equation, cell, 0, variant);
  terms->sums[PRODUCT_DEFECT] = test * (double)load(args->equation.defect, cell);
  terms->sums[PRODUCT_ONE] = test;
}
