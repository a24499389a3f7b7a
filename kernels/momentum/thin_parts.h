// The momentum equation at sheets, wires and slits. All kernels run over lists of the faces of one
// component.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/momentum/thin_types.h"
#include "kernels/momentum/types.h"
#include "kernels/reduction.h"
#include "kernels/wires/law.h"

// The Laplacian couples the velocities on the two sides of a sheet. These kernels take that back:
//
//   rate -= nu sum(coeff (u_nb - u))
typedef struct {
  Sweep grid;
  const PartedFace *faces;
  Field velocity;
  double viscosity;
  Field predicted, kept;           // of a stage; `kept` takes the rate if it has data
  double weight;                   // of the rate in `predicted`
  Field residual, change, d_coeff; // of a SIMPLEC step
  double jacobi_fraction;          // of d, that the first Jacobi step takes of the residual
} PartedLinks;

INLINE Real parted_rate(const PartedLinks *args, const PartedFace *face, Cell cell) {
  const Real own = load(args->velocity, cell);
  Real sum = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const Real coeff = (Real)face->coeffs[n / SIDES][n % SIDES];
    if (coeff > 0)
      sum += coeff * (own - load(args->velocity, moved(cell, n / SIDES, outward(n % SIDES))));
  }
  return (Real)args->viscosity * sum;
}

INLINE void part_stage_cell(const PartedLinks *args, Cell place, int variant) {
  (void)variant;
  const Cell cell = sweep_cell_at(&args->grid, args->faces[place.index].at);
  const Real rate = parted_rate(args, &args->faces[place.index], cell);
  store(args->predicted, cell, load(args->predicted, cell) + (Real)args->weight * rate);
  if (args->kept.data) store(args->kept, cell, load(args->kept, cell) + rate);
}

// As simplec_inertia does, it replaces the Jacobi step by a smaller one.
INLINE void part_residual_cell(const PartedLinks *args, Cell place, int variant) {
  (void)variant;
  const Cell cell = sweep_cell_at(&args->grid, args->faces[place.index].at);
  const float residual =
      load_single(args->residual, cell) + (float)parted_rate(args, &args->faces[place.index], cell);
  store_single(args->residual, cell, residual);
  store_single(args->change, cell,
               (float)args->jacobi_fraction * load_single(args->d_coeff, cell) * residual);
}

typedef struct RenewedDrags {
  Sweep grid;
  const RenewedFace *faces;
  const RenewedDrag *drags;
  int axis;
  Field velocity[AXES];
  Field aperture, wall_coeff; // in single precision
  double viscosity;
  Field viscosities;           // single; at the centres, if the viscosity depends on the shear rate
  float *friction;             // of the cut-cell form, or NULL; see wall_drag_cell
  const double *wall_velocity; // for renewed_loads
  int row;                     // likewise
} RenewedDrags;

INLINE double renewed_coeff(const RenewedDrags *args, const RenewedDrag *drag, Cell cell) {
  const int own = args->axis;
  if (drag->link.length == 0)
    return drag->loss_coeff * fabs((double)load(args->velocity[own], cell)) / args->viscosity;
  double velocity[AXES], viscosity = args->viscosity;
  for (int axis = 0; axis < AXES; axis++)
    velocity[axis] =
        axis == own ? (double)load(args->velocity[own], cell)
                    : 0.5 * (double)(face_velocity(args->velocity, own, cell, axis) +
                                     face_velocity(args->velocity, own, above(cell, axis), axis));
  if (args->viscosities.data)
    viscosity = fmax((double)load_single(args->viscosities, cell),
                     (double)load_single(args->viscosities, below(cell, own)));
  return 2 * M_PI * drag->link.length * wire_drag(&drag->link, velocity, viscosity, own) *
         (viscosity / args->viscosity) / (double)control_volume(cell, own);
}

// In the cut-cell form, wall_drag must just have set the walls' part of the coefficient.
INLINE void renew_drag_cell(const RenewedDrags *args, Cell place, int variant) {
  (void)variant;
  const RenewedFace face = args->faces[place.index];
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  double sum = 0;
  for (int64_t n = face.first; n < face.end; n++) sum += renewed_coeff(args, &args->drags[n], cell);
  const double fixed =
      args->friction ? (double)load_single(args->wall_coeff, cell) : face.fixed_coeff;
  store_single(args->wall_coeff, cell, (float)(fixed + sum));
  if (args->friction) args->friction[face.entry] += (float)sum;
}

// The sums are the force on one surface or part, and then its torque, per unit density.
INLINE void renewed_loads_cell(const RenewedDrags *args, Cell place, int variant, Terms *terms) {
  (void)variant;
  const RenewedFace face = args->faces[place.index];
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  double coeff = 0;
  for (int64_t n = face.first; n < face.end; n++)
    if (args->drags[n].surface == args->row || args->drags[n].part == args->row)
      coeff += renewed_coeff(args, &args->drags[n], cell);
  const double force =
      (double)control_volume(cell, args->axis) * (double)load_single(args->aperture, cell) *
      args->viscosity * coeff *
      ((double)load(args->velocity[args->axis], cell) - args->wall_velocity[face.entry]);
  FOR_EACH_AXIS(axis) {
    const int lever = AXES - axis - args->axis;
    terms->sums[axis] = axis == args->axis ? force : 0;
    terms->sums[AXES + axis] = 0;
    if (axis == args->axis) continue;
    const double arm = (double)metric(NODE, cell, lever) + 0.5 * (double)metric(WIDTH, cell, lever);
    terms->sums[AXES + axis] = (lever == (axis + 1) % AXES ? arm : -arm) * force;
  }
}
