// The terms that zones add to the equations. Most of these kernels run over one zone's list.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"
#include "kernels/zones/types.h"

typedef struct {
  Sweep grid;
  const ZoneCell *cells;
  Field flux[AXES];
  Field aperture[AXES];               // single, if they have data
  Field force[AXES], stiffness[AXES]; // the second is single
  double darcy[AXES], inertial[AXES]; // nu / permeability, and inertial_resistance / 2
  double push[AXES], fan_rate[AXES];  // a fan's acceleration, and how fast it falls with speed
  double least_speed;                 // at which the stiffness is taken
} ZoneForce;

INLINE Real zone_aperture(Field aperture, Cell cell) {
  return aperture.data ? (Real)load_single(aperture, cell) : 1;
}

// Returns the square of the speed across a face's own component.
INLINE Real speed_across_squared(const Field flux[AXES], int component, Cell cell) {
  Real squares = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis == component) continue;
    const Real mean = HALF * (face_velocity(flux, component, cell, axis) +
                              face_velocity(flux, component, above(cell, axis), axis));
    squares += mean * mean;
  }
  return squares;
}

// The law of Darcy and Forchheimer, per unit mass of fluid:
//
//   force += cover (push - (darcy + inertial |v|) v),   stiffness += -d force / dv
INLINE void zone_force_cell(const ZoneForce *args, Cell place, int variant) {
  (void)variant;
  const ZoneCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  for (int axis = 0; axis < AXES; axis++) {
    const Real cover = entry->faces[axis], aperture = zone_aperture(args->aperture[axis], cell);
    if (cover == 0 || aperture == 0) continue;
    const Real own = load(args->flux[axis], cell) / aperture, inertial = (Real)args->inertial[axis];
    const Real speed =
        inertial > 0 ? square_root(own * own + speed_across_squared(args->flux, axis, cell)) : 0;
    const Real rate = (Real)args->darcy[axis] + inertial * speed;
    const Real slope = rate + (speed > 0 ? inertial * own * (own / speed) : 0) +
                       (Real)args->fan_rate[axis] +
                       2 * inertial * larger((Real)args->least_speed - speed, 0);
    store(args->force[axis], cell,
          load(args->force[axis], cell) + cover * ((Real)args->push[axis] - rate * own));
    store_single(args->stiffness[axis], cell,
                 load_single(args->stiffness[axis], cell) + (float)(cover * slope));
  }
}

// The sums are the integrals of the flux over the zone.
INLINE void zone_flux_cell(const ZoneForce *args, Cell place, int variant, Terms *terms) {
  (void)variant;
  const ZoneCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  for (int axis = 0; axis < AXES; axis++)
    terms->sums[axis] = (double)entry->faces[axis] * (double)control_volume(cell, axis) *
                        (double)load(args->flux[axis], cell);
}

typedef struct {
  Sweep grid;
  const ZoneCell *cells;
  Field solid_fraction; // single, if it has data
  double amount;
  Field to;
} ZoneSpread;

// to += amount cover
INLINE void zone_spread_cell(const ZoneSpread *args, Cell place, int variant) {
  (void)variant;
  const ZoneCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  if (entry->cover > 0)
    store(args->to, cell, load(args->to, cell) + (Real)args->amount * (Real)entry->cover);
}

// Stores the fraction of the cell that is not the zone's fluid, in single precision.
INLINE void zone_outside_cell(const ZoneSpread *args, Cell place, int variant) {
  (void)variant;
  const ZoneCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  const float solid = args->solid_fraction.data ? load_single(args->solid_fraction, cell) : 0;
  store_single(args->to, cell, 1 - entry->cover * (1 - solid));
}

typedef struct {
  Sweep grid;
  const FrameCell *cells;
  Field aperture[AXES]; // single
  Field velocity[AXES], flux[AXES];
} FrameFaces;

// Adds the frame's velocity w, and its flux, aperture w.
INLINE void frame_faces_cell(const FrameFaces *args, Cell place, int variant) {
  (void)variant;
  const FrameCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  for (int axis = 0; axis < AXES; axis++) {
    const Real own = (Real)entry->velocity[axis];
    store(args->velocity[axis], cell, load(args->velocity[axis], cell) + own);
    store(args->flux[axis], cell,
          load(args->flux[axis], cell) + own * (Real)load_single(args->aperture[axis], cell));
  }
}

typedef struct {
  Field velocity[AXES];
  Field spin[AXES]; // single; the frame's angular velocity in each cell
  double weight;
  Field force;
} FrameForce;

INLINE Real spin_cross_velocity(const FrameForce *args, Cell cell, int axis) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  const Field *u = args->velocity;
  return HALF * ((Real)load_single(args->spin[next], cell) *
                     (load(u[last], cell) + load(u[last], above(cell, last))) -
                 (Real)load_single(args->spin[last], cell) *
                     (load(u[next], cell) + load(u[next], above(cell, next))));
}

// force -= weight spin x u, over the grid. It is formed in the cells, so it does no work.
INLINE void frame_force_cell(const FrameForce *args, Cell cell, int variant) {
  const int axis = variant_axis(variant);
  const Real mean =
      metric(FRACTION_BELOW, cell, axis) * spin_cross_velocity(args, below(cell, axis), axis) +
      metric(FRACTION_ABOVE, cell, axis) * spin_cross_velocity(args, cell, axis);
  store(args->force, cell, load(args->force, cell) - (Real)args->weight * mean);
}
