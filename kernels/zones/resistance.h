// The zones' stiffness k in the steady solver's equations, for one velocity component on one level.
// All fields but the source and the velocity are in single precision.
//
// A face with the aperture a passes the flux u = -a grad(p) / k. Beside the rate k_0 at which free
// fluid resists on that level, its openness is
//
//   o = k_0 / (k + k_0),   and 0 if it is closed.
#pragma once

#include "kernels/access.h"

typedef struct {
  Field aperture, stiffness, openness;
  Field from, to;
  double free_rate; // k_0
  double viscosity;
  int axis;
  bool is_cut_form; // whether the wall coefficient acts on the fluid's own velocity
} Resistance;

INLINE void face_openness_cell(const Resistance *args, Cell cell, int variant) {
  (void)variant;
  const Real rate = (Real)args->free_rate;
  const Real aperture = load(args->aperture, cell) * metric(FREE, cell, args->axis);
  store(args->openness, cell, aperture > 0 ? rate / (load(args->stiffness, cell) + rate) : 0);
}

// to = openness from
INLINE void face_product_cell(const Resistance *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->openness, cell) * load(args->from, cell));
}

// On a coarse level, `from` is the mean of a o over a face's children.
INLINE void coarse_stiffness_cell(const Resistance *args, Cell cell, int variant) {
  (void)variant;
  const Real mean = load(args->from, cell);
  const Real excess = larger(load(args->aperture, cell) - mean, 0);
  store(args->stiffness, cell, mean > 0 ? (Real)args->free_rate * excess / mean : 0);
}

// On a coarse level: to = to / o, for the finer level's k_0.
INLINE void divide_by_openness_cell(const Resistance *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell,
        load(args->to, cell) * (1 + load(args->stiffness, cell) / (Real)args->free_rate));
}

// Adds the stiffness to the wall coefficient, `to`.
INLINE void add_stiffness_cell(const Resistance *args, Cell cell, int variant) {
  (void)variant;
  const Real aperture = load(args->aperture, cell);
  if (aperture == 0) return;
  const Real coeff = load(args->stiffness, cell) / (Real)args->viscosity;
  store(args->to, cell,
        load(args->to, cell) + (args->is_cut_form ? coeff * aperture : coeff / aperture));
}

typedef struct {
  Field wall_coeff, total_coeff, aperture; // single; without and with the stiffness
  Field velocity, source;
  double viscosity;
  bool is_cut_form;
} HeldDrag;

// The source gets back what the stiffness takes from the present velocity. So the stiffness acts
// only on changes, and its rounding does not reach the solution.
INLINE void return_held_drag_cell(const HeldDrag *args, Cell cell, int variant) {
  (void)variant;
  const Real aperture = load_single(args->aperture, cell);
  const Real added =
      (Real)load_single(args->total_coeff, cell) - (Real)load_single(args->wall_coeff, cell);
  if (aperture == 0 || added == 0) return;
  const Real drag = (Real)args->viscosity * added * load(args->velocity, cell);
  store(args->source, cell, load(args->source, cell) + drag / (args->is_cut_form ? aperture : 1));
}
