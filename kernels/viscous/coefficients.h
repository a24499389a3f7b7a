// The coefficients of kernels/viscous/momentum.h, from the viscosity at the cell centres.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/variant.h"
#include "kernels/viscous/wall_layer.h"

typedef struct {
  Viscosities viscosities;
  Field aperture[AXES];
  double molecular;
} FaceViscosities;

INLINE bool is_open(const Field aperture[AXES], int axis, Cell cell) {
  return load_single(aperture[axis], cell) > 0;
}

// Returns the viscosity on the edge where the cell's low faces on two axes meet. It is interpolated
// between those of the four cells that hold fluid. On a face of the box only the ghost cells have a
// linear weight, so the others keep a small one.
INLINE Real edge_viscosity(const FaceViscosities *args, int one, int other, Cell cell) {
  Real weights = 0, viscosity = 0;
  UNROLLED for (int corner = 0; corner < 4; corner++) {
    const Cell around = moved(moved(cell, one, -(corner / 2)), other, -(corner % 2));
    const Real own = load_single(args->viscosities.centres, around);
    const Real linear = metric(corner / 2 ? FRACTION_ABOVE : FRACTION_BELOW, cell, one) *
                        metric(corner % 2 ? FRACTION_ABOVE : FRACTION_BELOW, cell, other);
    const Real weight = own > 0 ? larger(linear, (Real)1e-6) : 0;
    weights += weight;
    viscosity += weight * own;
  }
  return (weights > 0 ? viscosity : (Real)args->molecular) / (weights > 0 ? weights : 1);
}

// Two velocities side by side are coupled if both faces are open, and no thin wall parts them.
INLINE bool couples_across(const Field aperture[AXES], int component, int axis, Cell cell) {
  return is_open(aperture, component, cell) & is_open(aperture, component, below(cell, axis)) &
         (is_open(aperture, axis, cell) | is_open(aperture, axis, below(cell, component))) &
         (metric(INSIDE, cell, axis) > 0);
}

// A prescribed velocity on the box's boundary counts as open.
INLINE bool couples_along(const Field aperture[AXES], int axis, Cell cell) {
  const Cell before = below(cell, axis);
  return (is_open(aperture, axis, cell) | (metric(INSIDE, cell, axis) == 0)) &
         (is_open(aperture, axis, before) | (metric(INSIDE, before, axis) == 0));
}

INLINE void face_viscosities_cell(const FaceViscosities *args, Cell cell, int variant) {
  const int axis = variant_axis(variant), next = (axis + 1) % AXES;
  const Field(*faces)[AXES] = args->viscosities.faces;
  const Real edge = edge_viscosity(args, axis, next, cell);
  const Real centre = load_single(args->viscosities.centres, below(cell, axis));
  const bool is_coupled = couples_along(args->aperture, axis, cell) & (centre > 0);
  const bool first = couples_across(args->aperture, axis, next, cell);
  const bool second = couples_across(args->aperture, next, axis, cell);
  store_single(faces[axis][axis], cell, is_coupled ? (float)centre : 0);
  store_single(faces[axis][next], cell, first ? (float)edge : 0);
  store_single(faces[next][axis], cell, second ? (float)edge : 0);
}

typedef struct {
  Sweep grid;
  const DraggedFace *faces;
  int axis;
  Field viscosity; // at the centres
  LayerFields layer;
  Field wall_coeff;
  float *friction; // for each face
  double molecular;
} WallDrag;

// The wall's shear stress is friction (v - v_wall), as the mean of the face's two cells:
//
//   friction = area / (wall_resistance + distance resistivity)
//
// On a curved wall that stress is nu (dv/dn - curvature v), but the faces carry only nu dv/dn. So
// the drag K = nu wall_coeff is friction + area nu curvature. Without that, a convex wall would
// drive the fluid that slips along it.
INLINE void wall_drag_cell(const WallDrag *args, Cell place, int variant) {
  (void)variant;
  const DraggedFace face = args->faces[place.index];
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  double conductance = 0, bending = 0, cells = 0;
  for (int by = -1; by <= 0; by++) {
    const Cell beside = moved(cell, args->axis, by);
    const double viscosity = load_single(args->viscosity, beside);
    if (viscosity == 0) continue;
    const double resistivity = load_single(args->layer.resistivity, beside);
    conductance += 1 / ((double)load_single(args->layer.wall_resistance, beside) +
                        (double)face.distance * (resistivity > 0 ? resistivity : 1 / viscosity));
    bending += (double)load_single(args->layer.bending, beside);
    cells++;
  }
  const double scale = (double)face.area / (fmax(cells, 1.) * args->molecular);
  args->friction[place.index] = (float)(scale * conductance);
  store_single(args->wall_coeff, cell,
               (float)(scale * fmax(conductance + bending, 0.01 * conductance)));
}

typedef struct {
  Field thinnest; // the square of the cell's least width
  Field viscosity, wall_coeff[AXES];
  double molecular;
} CoarseDrag;

INLINE Real squared_least_width(Cell cell) {
  Real inverse = 0;
  FOR_EACH_AXIS(axis) inverse = larger(inverse, metric(INV_WIDTH, cell, axis));
  return inverse > 0 ? 1 / (inverse * inverse) : 0;
}

INLINE void least_widths_cell(const CoarseDrag *args, Cell cell, int variant) {
  (void)variant;
  store(args->thinnest, cell, squared_least_width(cell));
}

// A coarse face lies further from the wall than its children, and the fluid in between resists in
// series. For the restricted drag K, and the least widths H of the cell and h of its children:
//
//   1 / K_coarse = 1 / K + (H^2 - h^2) / (3 nu)
INLINE void coarsen_drag_cell(const CoarseDrag *args, Cell cell, int variant) {
  (void)variant;
  const Real added = larger(squared_least_width(cell) - load(args->thinnest, cell), 0) / 3;
  FOR_EACH_AXIS(axis) {
    const Real viscosity =
        larger(load(args->viscosity, cell), load(args->viscosity, below(cell, axis)));
    const Real coeff = load(args->wall_coeff[axis], cell), molecular = (Real)args->molecular;
    const Real ratio = molecular / (viscosity > 0 ? viscosity : molecular);
    store(args->wall_coeff[axis], cell, coeff / (1 + coeff * added * ratio));
  }
}

typedef struct {
  Field strain_rate, aperture[AXES], wall_coeff[AXES];
  double molecular;
} EdgeDamping;

// Whether no face beside this one is narrower. Along a wall that goes on, one is.
INLINE bool is_clear_of_walls(Field aperture, int component, Cell cell) {
  bool is_clear = metric(INSIDE, cell, component) > 0;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      is_clear &= (axis == component) | (metric(INSIDE, moved(cell, axis, side), axis) == 0) |
                  (load(aperture, moved(cell, axis, outward(side))) >= load(aperture, cell));
    }
  }
  return is_clear;
}

// Behind an edge, a coarse face averages a jet with dead water. The coarse equation takes that for
// a diffuser, which is unstable, and its corrections then overshoot or have the wrong sign. This
// drag on the correction offsets the growth. For the strain rate S, and the aperture a of the face
// and a_nb of the narrower open one before or behind it:
//
//   K += S max(a - a_nb, 0)
INLINE void damp_edges_cell(const EdgeDamping *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Field aperture = args->aperture[axis];
    const Real own = load(aperture, cell);
    const Real low = load(aperture, below(cell, axis)), high = load(aperture, above(cell, axis));
    const Real widening = larger(larger(low > 0 ? own - low : 0, high > 0 ? own - high : 0), 0);
    const Real rate =
        larger(load(args->strain_rate, cell), load(args->strain_rate, below(cell, axis)));
    const Real drag =
        is_clear_of_walls(aperture, axis, cell) ? widening * rate / (Real)args->molecular : 0;
    store(args->wall_coeff[axis], cell, load(args->wall_coeff[axis], cell) + drag);
  }
}
