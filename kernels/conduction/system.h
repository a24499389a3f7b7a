// The linear equations of a fluid's value x and a conducting solid's value s, for each of them
//
//   inertia capacity x + u . grad(x) - diffusivity div(conductance grad(x))
//     + links (sink x + sum(link (x - s))) = rhs
//
// Convection is upwind, and only the fluid has it. A medium that a cell lacks keeps its value.
#pragma once

#include "kernels/conduction/types.h"
#include "kernels/fluxes.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

typedef struct {
  ConjugateCoeffs coeffs;
  ConjugateWeights weights;
  Field velocity[AXES]; // single; with WITH_CONVECTION
  MediaFields solution, rhs, result;
  double rhs_weight;
  double shift[MEDIA];
  Sweep grid; // for the kernels that run over `cells`
  const SolidCell *cells;
} ConjugateSystem;

// The coefficients of one medium in one cell. They leave out the link within the cell.
typedef struct {
  Real rate;    // minus the left-hand side
  Real inner;   // sum(a_nb) over the same medium's cells
  Real crossed; // and over the other medium's
  Real held;    // the rest of the diagonal, with the boundary's a_nb
} MediumRow;

INLINE Real diffusion_coeff(const ConjugateCoeffs *coeffs, Cell cell, int medium, int axis,
                            int side) {
  const Cell face = moved(cell, axis, side);
  return (Real)load_single(coeffs->conductance[medium][axis], face) * metric(INV_GAP, face, axis) *
         metric(INV_WIDTH, cell, axis);
}

INLINE Real cross_coeff(const ConjugateCoeffs *coeffs, Cell cell, int medium, int axis, int side) {
  if (medium == IN_FLUID) return load(coeffs->cross[axis][side], cell);
  const Cell next = moved(cell, axis, outward(side));
  return load(coeffs->cross[axis][1 - side], next) * metric(WIDTH, next, axis) *
         metric(INV_WIDTH, cell, axis);
}

// A face of the box without a value lets in the cell's own.
INLINE Real inflow_coeff(const ConjugateSystem *args, Cell cell, int axis, int side) {
  const Cell face = moved(cell, axis, side);
  const Real speed = (Real)load_single(args->velocity[axis], face);
  const Real carries = metric(INSIDE, face, axis) +
                       (Real)load_single(args->coeffs.conductance[IN_FLUID][axis], face);
  const Real inflow = larger(side == SIDE_LOW ? speed : -speed, 0) * metric(INV_WIDTH, cell, axis);
  return carries * fluid_fraction(args->coeffs.solid_fraction, cell) > 0 ? inflow : 0;
}

INLINE MediumRow medium_row(const ConjugateSystem *args, Cell cell, int medium, int variant) {
  const ConjugateCoeffs *coeffs = &args->coeffs;
  const Real own = load(args->solution.of[medium], cell), links = (Real)args->weights.links;
  const Real capacity = medium == IN_FLUID ? fluid_fraction(coeffs->solid_fraction, cell)
                                           : load(coeffs->capacity, cell);
  const Real held =
      (Real)args->weights.inertia[medium] * capacity + links * load(coeffs->sink[medium], cell);
  MediumRow row = {-held * own, 0, 0, held};
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell next = moved(cell, axis, outward(side));
      Real coeff = (Real)args->weights.diffusivity[medium] *
                   diffusion_coeff(coeffs, cell, medium, axis, side);
      if (medium == IN_FLUID && variant & WITH_CONVECTION)
        coeff += inflow_coeff(args, cell, axis, side);
      const Real cross = links * cross_coeff(coeffs, cell, medium, axis, side);
      const Real inside = metric(INSIDE, moved(cell, axis, side), axis);
      row.rate += coeff * (load(args->solution.of[medium], next) - own) +
                  cross * (load(args->solution.of[1 - medium], next) - own);
      row.inner += inside * coeff;
      row.held += (1 - inside) * coeff;
      row.crossed += cross;
    }
  }
  return row;
}

typedef struct {
  MediumRow fluid, solid; // whose rates are the whole residuals
  Real link;
} ConjugateRows;

INLINE ConjugateRows conjugate_rows(const ConjugateSystem *args, Cell cell, int variant) {
  ConjugateRows rows = {medium_row(args, cell, IN_FLUID, variant),
                        medium_row(args, cell, IN_SOLID, variant),
                        (Real)args->weights.links * load(args->coeffs.link, cell)};
  const Real into_fluid = rows.link * (load(args->solution.of[IN_SOLID], cell) -
                                       load(args->solution.of[IN_FLUID], cell));
  rows.fluid.rate += into_fluid + (Real)args->rhs_weight * load(args->rhs.of[IN_FLUID], cell);
  rows.solid.rate += (Real)args->rhs_weight * load(args->rhs.of[IN_SOLID], cell) - into_fluid;
  return rows;
}

// result = rhs_weight rhs - A solution. `result` may be `rhs`.
INLINE void conjugate_residual_cell(const ConjugateSystem *args, Cell cell, int variant) {
  const ConjugateRows rows = conjugate_rows(args, cell, variant);
  store(args->result.of[IN_FLUID], cell, rows.fluid.rate);
  store(args->result.of[IN_SOLID], cell, rows.solid.rate);
}

// A half-sweep of red-black Gauss-Seidel, which solves for both values of a cell together.
INLINE void conjugate_relax_cell(const ConjugateSystem *args, Cell cell, int variant) {
  const ConjugateRows rows = conjugate_rows(args, cell, variant);
  const Real link = rows.link;
  const Real of_fluid = rows.fluid.inner + rows.fluid.crossed + rows.fluid.held;
  const Real of_solid = rows.solid.inner + rows.solid.crossed + rows.solid.held;
  const Real fluid = of_fluid + link > 0 ? of_fluid : 1, solid = of_solid + link > 0 ? of_solid : 1;
  const Real to_fluid = of_fluid + link > 0 ? rows.fluid.rate : 0;
  const Real to_solid = of_solid + link > 0 ? rows.solid.rate : 0;
  const Real inverse = 1 / (fluid * solid + link * (fluid + solid));
  const Real shared = link * (to_fluid + to_solid);
  store(args->solution.of[IN_FLUID], cell,
        load(args->solution.of[IN_FLUID], cell) + (solid * to_fluid + shared) * inverse);
  store(args->solution.of[IN_SOLID], cell,
        load(args->solution.of[IN_SOLID], cell) + (fluid * to_solid + shared) * inverse);
}

// Volume integrals of the residuals, and of their decrease when a medium is raised by 1.
enum { TOTAL_RESIDUAL, TOTAL_HELD = MEDIA, TOTAL_LINKS = 2 * MEDIA, CONJUGATE_TOTALS };

INLINE void conjugate_totals_cell(const ConjugateSystem *args, Cell cell, int variant,
                                  Terms *terms) {
  const ConjugateRows rows = conjugate_rows(args, cell, variant);
  const double volume = control_volume(cell, NO_AXIS);
  terms->sums[TOTAL_RESIDUAL + IN_FLUID] = volume * (double)rows.fluid.rate;
  terms->sums[TOTAL_RESIDUAL + IN_SOLID] = volume * (double)rows.solid.rate;
  terms->sums[TOTAL_HELD + IN_FLUID] = volume * (double)rows.fluid.held;
  terms->sums[TOTAL_HELD + IN_SOLID] = volume * (double)rows.solid.held;
  terms->sums[TOTAL_LINKS] = volume * (double)(rows.link + rows.fluid.crossed);
}

// Raises each medium by its shift, where the cell has any of it.
INLINE void conjugate_shift_cell(const ConjugateSystem *args, Cell cell, int variant) {
  (void)variant;
  if (fluid_fraction(args->coeffs.solid_fraction, cell) > 0)
    store(args->solution.of[IN_FLUID], cell,
          load(args->solution.of[IN_FLUID], cell) + (Real)args->shift[IN_FLUID]);
  if (load(args->coeffs.capacity, cell) > 0)
    store(args->solution.of[IN_SOLID], cell,
          load(args->solution.of[IN_SOLID], cell) + (Real)args->shift[IN_SOLID]);
}

// The same two integrals over a group of the solid's cells. A cell's weight is its sum of
// conductance area / gap over the faces that lead to other groups.
INLINE void group_totals_cell(const ConjugateSystem *args, Cell entry, int variant, Terms *terms) {
  const SolidCell listed = args->cells[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, listed.at);
  const ConjugateRows rows = conjugate_rows(args, cell, variant);
  const double volume = control_volume(cell, NO_AXIS);
  terms->sums[0] = volume * (double)rows.solid.rate;
  terms->sums[1] = volume * (double)(rows.solid.held + rows.solid.crossed + rows.link) +
                   args->weights.diffusivity[IN_SOLID] * listed.weight;
}

INLINE void group_shift_cell(const ConjugateSystem *args, Cell entry, int variant) {
  (void)variant;
  const Cell cell = sweep_cell_at(&args->grid, args->cells[entry.index].at);
  store(args->solution.of[IN_SOLID], cell,
        load(args->solution.of[IN_SOLID], cell) + (Real)args->shift[IN_SOLID]);
}

typedef struct {
  MediaFields one, other;
} MediaProducts;

// The sums are (one, other) and (one, one), and the maximum is that of |other|.
INLINE void media_products_cell(const MediaProducts *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const double one[MEDIA] = {load(args->one.of[IN_FLUID], cell),
                             load(args->one.of[IN_SOLID], cell)};
  const double other[MEDIA] = {load(args->other.of[IN_FLUID], cell),
                               load(args->other.of[IN_SOLID], cell)};
  terms->sums[0] = one[IN_FLUID] * other[IN_FLUID] + one[IN_SOLID] * other[IN_SOLID];
  terms->sums[1] = one[IN_FLUID] * one[IN_FLUID] + one[IN_SOLID] * one[IN_SOLID];
  terms->maxima[0] =
      fabs(other[IN_FLUID]) > fabs(other[IN_SOLID]) ? other[IN_FLUID] : other[IN_SOLID];
}

// These two kernels run over the finer of two levels.
typedef struct {
  const int32_t *parents[AXES]; // entry n + 1 is the coarse index of cell n
  Sweep coarse;
  MediaFields from, to;
  ConjugateCoeffs coeffs;
  int axis, side;
} ConjugateTransfer;

// to += the parent's value, in the media that the cell has.
INLINE void conjugate_prolong_cell(const ConjugateTransfer *args, Cell cell, int variant) {
  (void)variant;
  const int32_t at[AXES] = {args->parents[0][cell.at[0] + 1], args->parents[1][cell.at[1] + 1],
                            args->parents[2][cell.at[2] + 1]};
  const Cell parent = sweep_cell_at(&args->coarse, at);
  if (fluid_fraction(args->coeffs.solid_fraction, cell) > 0)
    store(args->to.of[IN_FLUID], cell,
          load(args->to.of[IN_FLUID], cell) + load(args->from.of[IN_FLUID], parent));
  if (load(args->coeffs.capacity, cell) > 0)
    store(args->to.of[IN_SOLID], cell,
          load(args->to.of[IN_SOLID], cell) + load(args->from.of[IN_SOLID], parent));
}

// Sets the first of `to` to a cross link if that leaves the parent, and else adds it to the second.
INLINE void sort_cross_link_cell(const ConjugateTransfer *args, Cell cell, int variant) {
  (void)variant;
  const int32_t *parent = args->parents[args->axis] + cell.at[args->axis] + 1;
  const bool leaves = parent[outward(args->side)] != parent[0];
  const Real cross = load(args->coeffs.cross[args->axis][args->side], cell);
  store(args->to.of[0], cell, leaves ? cross : 0);
  store(args->to.of[1], cell, load(args->to.of[1], cell) + (leaves ? 0 : cross));
}
