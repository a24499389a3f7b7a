// The pressure-correction equation, and its relaxation by red-black SOR (Yavneh 1996):
//
//   div(d grad(p)) = defect
//
// Walls have a zero gradient, and outlets have p = 0. An outlet inside the box is a set of cells,
// which a negative `sink` marks. Coarser levels cannot hold its place, and have the term -sink p.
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
  bool is_regular = false;
  UNROLLED for (int n = 0; n < (AXES - 1) * SIDES; n++) is_regular |=
      rows_from_end(cell, 1 + n / SIDES, n % SIDES) < regular_rows->rows[n / SIDES][n % SIDES];
  return is_regular;
}

// Returns defect - sum(a_nb (p_nb - p)).
INLINE Real stencil_residual(FaceValues a_nb, FaceValues neighbours, Real own, Real defect) {
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) defect =
        multiply_add(a_nb.beyond[axis][side], own - neighbours.beyond[axis][side], defect);
  }
  return defect;
}

INLINE Real sum_of_coeffs(FaceValues a_nb) {
  Real along[AXES];
  FOR_EACH_AXIS(axis) along[axis] = a_nb.beyond[axis][SIDE_LOW] + a_nb.beyond[axis][SIDE_HIGH];
  return along[0] + (along[1] + along[2]);
}

// Returns over_relaxation / a_P, or 0 in a cell that is coupled to nothing.
INLINE Real relaxation_weight(FaceValues a_nb, Real over_relaxation) {
  const Real diagonal = sum_of_coeffs(a_nb);
  return (diagonal > 0 ? over_relaxation : 0) * (1 / (diagonal > 0 ? diagonal : 1));
}

INLINE Real relaxed(Real own, Real weight, Real residual) {
  return multiply_add(-weight, residual, own);
}

INLINE FaceValues pressure_coeffs(const PressureEquation *equation, Cell cell, int variant) {
  FaceValues a_nb;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      a_nb.beyond[axis][side] = metric(side == SIDE_LOW ? COUPLE_BELOW : COUPLE_ABOVE, cell, axis);
      if (variant & WITH_FACE_COEFFS)
        a_nb.beyond[axis][side] *=
            (Real)load_single(equation->d_coeff[axis], moved(cell, axis, side));
    }
  }
  return a_nb;
}

// Returns defect - div(d grad(p)).
INLINE Real residual_with(const PressureEquation *equation, Cell cell, Real defect, int variant) {
  FaceValues neighbours;
  FOR_EACH_AXIS(axis) {
    neighbours.beyond[axis][SIDE_LOW] = load(equation->correction, below(cell, axis));
    neighbours.beyond[axis][SIDE_HIGH] = load(equation->correction, above(cell, axis));
  }
  const Real own = load(equation->correction, cell);
  const Real residual =
      stencil_residual(pressure_coeffs(equation, cell, variant), neighbours, own, defect);
  if (!(variant & WITH_OUTLET_CELLS)) return residual;
  const Real sink = load_single(equation->sink, cell);
  return sink < 0 ? 0 : multiply_add(sink, own, residual);
}

INLINE Real pressure_residual_at(const PressureEquation *equation, Cell cell, int variant) {
  return residual_with(equation, cell, load(equation->defect, cell), variant);
}

INLINE Real pressure_relaxed(const PressureRelax *args, Cell cell, int variant) {
  const PressureEquation *equation = &args->equation;
  const Real sink = variant & WITH_OUTLET_CELLS ? (Real)load_single(equation->sink, cell) : 0;
  FaceValues a_nb = pressure_coeffs(equation, cell, variant);
  if (variant & WITH_OUTLET_CELLS) a_nb.beyond[0][SIDE_LOW] += sink; // Only their sum is used.
  const Real weight = relaxation_weight(a_nb, (Real)args->over_relaxation);
  const Real value = variant & ZERO_GUESS
                         ? relaxed(0, cell.is_red ? weight : 0, load(equation->defect, cell))
                         : relaxed(load(equation->correction, cell), weight,
                                   pressure_residual_at(equation, cell, variant));
  return sink < 0 ? 0 : value;
}

// ZERO_GUESS runs over both colours: it is the red half-sweep for a correction of zero.
INLINE void pressure_relax_cell(const PressureRelax *args, Cell cell, int variant) {
  store(args->equation.correction, cell, pressure_relaxed(args, cell, variant));
}

typedef struct {
  PressureEquation equation;
  Field residual; // in single precision
} PressureResidual;

INLINE void pressure_residual_cell(const PressureResidual *args, Cell cell, int variant) {
  store_single(args->residual, cell, (float)pressure_residual_at(&args->equation, cell, variant));
}

INLINE void pressure_max_residual_cell(const PressureEquation *args, Cell cell, int variant,
                                       Terms *terms) {
  terms->maxima[0] = pressure_residual_at(args, cell, variant);
}

typedef struct {
  PressureEquation equation; // its sink holds the restriction of the finer level's
  double factor;             // the 4 below
  Field passed; // if it has data, it takes the part of a correction that the sink lets a cell have
} CoarseSink;

// The fluid between a coarse cell's centre and the finer level's sink s resists in series. If the
// finer level has the outlet's cells themselves, they fill the fraction f of the coarse one:
//
//   1 / sink = 1 / s + 1 / (4 a_P),   or   sink = 4 f a_P
//
// With half of that factor, corrections overshoot and a projection needs up to three times the
// cycles.
INLINE void coarsen_sink_cell(const CoarseSink *args, Cell cell, int variant) {
  (void)variant;
  const Real most =
      (Real)args->factor * sum_of_coeffs(pressure_coeffs(&args->equation, cell, WITH_FACE_COEFFS));
  const Real finer = load(args->equation.sink, cell);
  const Real share = finer > 0 ? finer / (finer > 0 ? finer + most : 1) : -finer;
  store(args->equation.sink, cell, share * most);
  if (args->passed.data)
    store(args->passed, cell, most > 0 && finer >= 0 ? most / (finer + most) : 0);
}

// A coarse cell is an outlet's if any of its children is.
INLINE void mark_outlet_cells_cell(const CoarseSink *args, Cell cell, int variant) {
  (void)variant;
  store(args->equation.sink, cell, load(args->equation.sink, cell) < 0 ? -1 : 0);
}

// Restriction leaves a coefficient of 1 a few roundings away from it.
typedef struct {
  Field coeff;
} RoundToOne;

INLINE void round_to_one_cell(const RoundToOne *args, Cell cell, int variant) {
  (void)variant;
  const Real value = load(args->coeff, cell);
  store(args->coeff, cell, magnitude(value - 1) < (Real)1e-5 ? 1 : value);
}

// A cell is irregular if d is not 1 on a face that couples it. For y and z, or with `of_x` for x
// and z, the maxima are IRREGULAR_LIMIT minus the first index of such a cell, and the last plus 1.
typedef struct {
  PressureEquation equation;
  bool of_x;
} IrregularRange;

enum { IRREGULAR_MAXIMA = 2 * SIDES, IRREGULAR_LIMIT = INT32_MAX };

INLINE void irregular_range_cell(const IrregularRange *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const FaceValues plain = pressure_coeffs(&args->equation, cell, PLAIN),
                   a_nb = pressure_coeffs(&args->equation, cell, WITH_FACE_COEFFS);
  bool differs = false;
  UNROLLED for (int n = 0; n < AXES * SIDES; n++) differs |=
      a_nb.beyond[n / SIDES][n % SIDES] != plain.beyond[n / SIDES][n % SIDES];
  const int64_t at[2] = {args->of_x ? cell.at[0] : cell.at[1], cell.at[2]};
  UNROLLED for (int n = 0; n < IRREGULAR_MAXIMA; n++) terms->maxima[n] =
      differs
          ? (double)(n % SIDES == SIDE_LOW ? IRREGULAR_LIMIT - at[n / SIDES] : at[n / SIDES] + 1)
          : 0;
}

typedef struct {
  PressureEquation equation;
  Field test;
} PressureProducts;

// Conjugate gradients need the volume integrals of a test field times three things: the operator
// applied to the correction, the defect, and 1.
enum { PRODUCT_OPERATOR, PRODUCT_DEFECT, PRODUCT_ONE, PRODUCT_SUMS };

INLINE void pressure_products_cell(const PressureProducts *args, Cell cell, int variant,
                                   Terms *terms) {
  const double test = (double)control_volume(cell, NO_AXIS) * (double)load(args->test, cell);
  terms->sums[PRODUCT_OPERATOR] = -test * (double)residual_with(&args->equation, cell, 0, variant);
  terms->sums[PRODUCT_DEFECT] = test * (double)load(args->equation.defect, cell);
  terms->sums[PRODUCT_ONE] = test;
}
