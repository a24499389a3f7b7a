// What the transport equations of all RANS models share.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/scalar/types.h"
#include "kernels/turbulence/types.h"
#include "kernels/variant.h"
#include "kernels/viscous/viscosity_law.h"

// Solids have no wall distance, and get one that keeps the formulas finite.
INLINE Real wall_distance_of(const RansFields *args, Cell cell) {
  const Real distance = load_single(args->law.layer.distance, cell);
  return distance > 0 ? distance : 1;
}

// The mean of the slopes across those of a cell's two faces that are open and inside the box.
INLINE Real open_slope(Field value, Field aperture, Cell cell, int axis) {
  Real sum = 0, weights = 0;
  UNROLLED for (int side = 0; side < SIDES; side++) {
    const Cell face = moved(cell, axis, side);
    const Real weight = metric(INSIDE, face, axis) * (Real)load_single(aperture, face);
    sum += weight * face_slope(value, NO_AXIS, face, axis);
    weights += weight;
  }
  return sum / (weights > 0 ? weights : 1);
}

INLINE Real variable_slope(const RansFields *args, int variable, Cell cell, int axis) {
  return open_slope(args->values[variable], args->aperture[axis], cell, axis);
}

INLINE Real gradient_product(const RansFields *args, int one, int other, Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    sum += variable_slope(args, one, cell, axis) * variable_slope(args, other, cell, axis);
  }
  return sum;
}

// The source and the sink are given per unit volume of fluid.
INLINE void store_sources(const RansFields *args, Cell cell, Real source, Real sink) {
  const Real fluid = fluid_fraction(args->solid_fraction, cell);
  store_single(args->terms.source, cell, (float)(fluid * source));
  store_single(args->terms.sink, cell, (float)(fluid * sink));
}

INLINE void store_terms(const RansFields *args, Cell cell, Real diffusivity, Real source,
                        Real sink) {
  store_single(args->terms.diffusivity, cell, (float)diffusivity);
  store_sources(args, cell, source, sink);
}

INLINE void add_sources(const RansFields *args, Cell cell, Real source, Real sink) {
  const Real fluid = fluid_fraction(args->solid_fraction, cell);
  store_single(args->terms.source, cell,
               load_single(args->terms.source, cell) + (float)(fluid * source));
  store_single(args->terms.sink, cell, load_single(args->terms.sink, cell) + (float)(fluid * sink));
}

// Buoyancy produces k, the first variable, at the rate G = -nu_t N^2 / Pr_t (Rodi 1987).
INLINE void k_buoyancy_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const Real loss = load(args->law.eddy, cell) * (Real)load_single(args->stratification, cell);
  add_sources(args, cell, larger(-loss, 0), larger(loss, 0) / load(args->values[0], cell));
}

typedef struct {
  const int64_t *elements;
  const double *values; // for each element
  Field mass_source;
  RansTerms terms;
} RansInflow;

INLINE void add_to_single_element(Field field, int64_t element, float term) {
  ((float *)field.data)[checked_element(field, element, PRECISION_SINGLE)] += term;
}

// Fluid that enters through a solid at the rate q per volume adds q (phi_in - phi). This kernel
// runs over a list of such cells.
INLINE void rans_inflow_cell(const RansInflow *args, Cell entry, int variant) {
  (void)variant;
  const int64_t element = args->elements[entry.index];
  const float inflow = (float)larger(load_element(args->mass_source, element), 0);
  add_to_single_element(args->terms.source, element,
                        (float)((double)inflow * args->values[entry.index]));
  add_to_single_element(args->terms.sink, element, inflow);
}

// A cell of the wall layer's list.
typedef struct {
  Cell cell;
  bool is_inside; // the list also has the cells next to the layer
  double distance, thickness;
  WallState state;
} WallCellView;

INLINE WallCellView wall_cell_of(const RansFields *args, Cell place) {
  const LayerCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  const WallCellView view = {cell, is_in_layer(args->law.layer.depth, cell),
                             (double)load_single(args->law.layer.distance, cell),
                             (double)entry->thickness, args->states[place.index]};
  return view;
}

// The rest is the linear system of a correction; see turbulence/rans_solver.h.
typedef struct {
  Field diffusivity, aperture[AXES];
  Field conductance[AXES];
  Field value;
  double molecular, least_factor;
} RansConductance;

// conductance = aperture diffusivity / nu. Through the box's boundary, values are only convected.
//
// Near a wall, omega falls as 1 / d^2 and then as 1 / d, and central differences overstate its
// diffusion. The ratio of the harmonic to the arithmetic mean of the two values cancels the leading
// error. It multiplies the conductance, but is at least `least_factor`.
INLINE void rans_conductance_cell(const RansConductance *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Cell before = below(cell, axis);
    const Real mean =
        metric(FRACTION_BELOW, cell, axis) * (Real)load_single(args->diffusivity, cell) +
        metric(FRACTION_ABOVE, cell, axis) * (Real)load_single(args->diffusivity, before);
    const Real high = load(args->value, cell), low = load(args->value, before);
    const Real contrast = (high - low) / (high + low);
    const Real inside = (Real)load_single(args->aperture[axis], cell) * mean *
                        (Real)(1 / args->molecular) *
                        larger(1 - contrast * contrast, (Real)args->least_factor);
    store_single(args->conductance[axis], cell,
                 (float)(metric(INSIDE, cell, axis) > 0 ? inside : (Real)CONVECTED_ONLY));
  }
}

typedef struct {
  Field value, flux[AXES];
  Field conductance[AXES]; // single
  RansTerms terms;
  double molecular;
  Field residual; // single
} RansResidual;

// Returns phi(face) - phi(below), or zero across a closed face or the box's boundary.
INLINE Real open_difference(const RansResidual *args, Cell face, int axis) {
  const Real difference = load(args->value, face) - load(args->value, below(face, axis));
  return load_single(args->conductance[axis], face) > (float)CONDUCTING ? difference : 0;
}

// Returns the flux of phi - phi_P through one side, along the axis. Van Leer's limiter shifts the
// steep profile of omega at a slanted wall, so this has the third-order limiter HCUS (Waterson &
// Deconinck 2007), for the differences a upstream of the face and b across it:
//
//   phi_f = phi_U + 3/2 max(a b, 0) / (2 a + b)
INLINE Real rans_flux(const RansResidual *args, Cell cell, int axis, int side) {
  const Cell face = moved(cell, axis, side);
  const Real speed = load(args->flux[axis], face), across = open_difference(args, face, axis);
  const Real low = open_difference(args, below(face, axis), axis);
  const Real high = open_difference(args, above(face, axis), axis);
  const Real behind = speed > 0 ? low : high, product = behind * across;
  const Real limited = (Real)1.5 * larger(product, 0) / (product > 0 ? 2 * behind + across : 1);
  const Real rise = load(args->value, moved(cell, axis, outward(side))) - load(args->value, cell);
  const Real diffusivity = (Real)args->molecular * (Real)load_single(args->conductance[axis], face);
  return (side == SIDE_LOW ? larger(speed, 0) : smaller(speed, 0)) * rise +
         magnitude(speed) * limited - diffusivity * metric(INV_GAP, face, axis) * across;
}

INLINE void rans_residual_cell(const RansResidual *args, Cell cell, int variant) {
  (void)variant;
  Real residual = (Real)load_single(args->terms.source, cell) -
                  (Real)load_single(args->terms.sink, cell) * load(args->value, cell);
  FOR_EACH_AXIS(axis) {
    residual += (rans_flux(args, cell, axis, SIDE_LOW) - rans_flux(args, cell, axis, SIDE_HIGH)) *
                metric(INV_WIDTH, cell, axis);
  }
  store_single(args->residual, cell, (float)residual);
}

typedef struct {
  Sweep grid;
  const LayerCell *cells;
  Field depth, diffusivity, sink, residual;
  double stiffness;
} FixedCells;

// A cell with a prescribed value gets no residual, and a sink of `stiffness` times its diffusion.
INLINE void fix_layer_cell(const FixedCells *args, Cell place, int variant) {
  (void)variant;
  const Cell cell = sweep_cell_at(&args->grid, args->cells[place.index].at);
  if (!is_in_layer(args->depth, cell)) return;
  Real rate = 0;
  FOR_EACH_AXIS(axis) rate += metric(INV_WIDTH, cell, axis) * metric(INV_WIDTH, cell, axis);
  store(args->sink, cell, (Real)args->stiffness * rate * load(args->diffusivity, cell));
  store(args->residual, cell, 0);
}

typedef struct {
  Field content, solid_fraction; // phi times the fluid fraction
  Field weight;                  // holds the prolonged coarse phi on entry
} CorrectionWeights;

// Next to the box's boundary, a prolongation has only this part of its weight inside.
#define WEIGHT_INSIDE 0.75

// weight = phi / P(phi_coarse), so that a coarse correction is shared in proportion to phi. The
// values span many decades, and a correction that suits one cell would swamp its neighbour.
INLINE void correction_weight_cell(const CorrectionWeights *args, Cell cell, int variant) {
  (void)variant;
  const Real own = load(args->content, cell);
  const Real around = fluid_fraction(args->solid_fraction, cell) * load(args->weight, cell);
  const Real divisor = larger(around, (Real)WEIGHT_INSIDE * own);
  store(args->weight, cell, own / (divisor > 0 ? divisor : 1));
}

typedef struct {
  Field value;
  Field change; // in single precision
  double weight, least;
} RansUpdate;

// A variable grows by at most this factor in a step.
#define MOST_GROWTH 4

// phi (1 + x) for an increase x, and phi / (1 - x) for a decrease, which keeps phi positive
INLINE void rans_update_cell(const RansUpdate *args, Cell cell, int variant) {
  (void)variant;
  const Real value = load(args->value, cell);
  const Real relative = (Real)args->weight * (Real)load_single(args->change, cell) / value;
  const Real factor = 1 + smaller(magnitude(relative), MOST_GROWTH - 1);
  store(args->value, cell,
        larger(relative > 0 ? value * factor : value / factor, (Real)args->least));
}

INLINE void rans_to_logarithm_cell(const RansUpdate *args, Cell cell, int variant) {
  (void)variant;
  store(args->value, cell, (Real)logarithm((double)load(args->value, cell)));
}

INLINE void rans_from_logarithm_cell(const RansUpdate *args, Cell cell, int variant) {
  (void)variant;
  store(args->value, cell,
        larger((Real)exponential((double)load(args->value, cell)), (Real)args->least));
}
