// The zones' force in a Runge-Kutta stage that takes it implicitly, for one velocity component.
// src/zones/implicit_drag.h has the equations.
#pragma once

#include "kernels/access.h"

// All fields are in single precision.
typedef struct {
  Field stiffness, aperture, free_coeff; // the last is the walls' own coefficient
  Field damping, mobility, wall_coeff;
  double tau, viscosity;
  double nu_dt, least_inertia; // of the walls' friction, and of the cut-cell form
  int axis;
  bool is_cut_form;
} FitDrag;

// The transfers of jumps.h need a mobility of 0 on the walls of the box too.
INLINE void fit_drag_cell(const FitDrag *args, Cell cell, int variant) {
  (void)variant;
  const Real open = metric(FREE, cell, args->axis) * load(args->aperture, cell);
  const Real aperture = open > 0 ? open : 1, walls = load(args->free_coeff, cell);
  const Real z = open > 0 ? (Real)args->tau * load(args->stiffness, cell) : 0;
  const Real damping = z * ((1 + z) / (2 + z)), friction = (Real)args->nu_dt * walls;
  const Real held = args->is_cut_form
                        ? (larger(aperture, (Real)args->least_inertia) + friction) / aperture
                        : 1 + aperture * friction;
  const Real coeff =
      damping > 0 && args->viscosity > 0 ? damping / (Real)(args->tau * args->viscosity) : 0;
  store(args->damping, cell, damping);
  store(args->mobility, cell, open / (held + damping));
  store(args->wall_coeff, cell, walls + (args->is_cut_form ? coeff * aperture : coeff / aperture));
}

typedef struct {
  Field force, predicted;
  Field kept;     // the stage's explicit rate, if it has data
  Field aperture; // single; in the cut-cell form only
  double before;  // zeta dt
  int axis;
} HoldDrag;

// The predictor gave the force the weight gamma dt. It gets the rest of the stage, and no part in
// the next one.
INLINE void hold_drag_cell(const HoldDrag *args, Cell cell, int variant) {
  (void)variant;
  const Real force = metric(FREE, cell, args->axis) * load(args->force, cell);
  const Real share = args->aperture.data ? (Real)load_single(args->aperture, cell) : 1;
  store(args->predicted, cell, load(args->predicted, cell) + (Real)args->before * force);
  if (args->kept.data) store(args->kept, cell, load(args->kept, cell) - share * force);
}

typedef struct {
  Field velocity, predicted;
  Field damping, aperture, free_coeff; // single
  double own;                          // 1, or 0 if `predicted` is a change of the velocity
  double nu_dt;
} DampChange;

// Adds the damping to the denominator of ib_forcing.
INLINE void damp_change_cell(const DampChange *args, Cell cell, int variant) {
  (void)variant;
  const Real damping = load_single(args->damping, cell);
  if (damping == 0) return;
  const Real held = 1 + (Real)args->nu_dt * (Real)load_single(args->aperture, cell) *
                            (Real)load_single(args->free_coeff, cell);
  const Real kept = (Real)args->own * load(args->velocity, cell);
  store(args->predicted, cell,
        kept + (load(args->predicted, cell) - kept) * (held / (held + damping)));
}
