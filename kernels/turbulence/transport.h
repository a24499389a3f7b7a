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
  store(args->terms.source, cell, fluid * source);
  store_single(args->terms.sink, cell, (float)(fluid * sink));
}

INLINE void store_terms(const RansFields *args, Cell cell, Real diffusivity, Real source,
                        Real sink) {
  store_single(args->terms.diffusivity, cell, (float)diffusivity);
  store_sources(args, cell, source, sink);
}

INLINE void add_sources(const RansFields *args, Cell cell, Real source, Real sink) {
  const Real fluid = fluid_fraction(args->solid_fraction, cell);
  store(args->terms.source, cell, load(args->terms.source, cell) + fluid * source);
  store_single(args->terms.sink, cell, load_single(args->terms.sink, cell) + (float)(fluid * sink));
}

// Buoyancy produces k, the first variable, at the rate G = -nu_t N^2 / Pr_t (Rodi 1987).
INLINE void k_buoyancy_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const Real loss = load(args->law.eddy, cell) * (Real)load_single(args->stratification, cell);
  add_sources(args, cell, larger(-loss, 0), larger(loss, 0) / load(args->values[0], cell));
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
  double molecular;
} RansConductance;

// conductance = aperture diffusivity / nu. Through the box's boundary, values are only convected.
INLINE void rans_conductance_cell(const RansConductance *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Real mean =
        metric(FRACTION_BELOW, cell, axis) * load(args->diffusivity, cell) +
        metric(FRACTION_ABOVE, cell, axis) * load(args->diffusivity, below(cell, axis));
    const Real inside = load(args->aperture[axis], cell) * mean * (Real)(1 / args->molecular);
    store(args->conductance[axis], cell,
          metric(INSIDE, cell, axis) > 0 ? inside : (Real)CONVECTED_ONLY);
  }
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
