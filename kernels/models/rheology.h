// The viscosity of a fluid that follows the law of kernels/models/viscosity_curve.h.
//
// Near a yield surface the viscosity changes by orders of magnitude from cell to cell, and a mean
// of it would widen the plug. So each stress has the viscosity of its own place: normal stresses
// that of the cell's centre, and shear stresses that of their edge.
#pragma once

#include "kernels/models/viscosity_curve.h"
#include "kernels/viscous/coefficients.h"
#include "kernels/viscous/kinematics.h"

typedef struct {
  ViscosityCurve curve;
  LawFields law;
  Field fluid_velocity[AXES];
  Viscosities viscosities;
  // In single precision, for each axis: a cell's shear rate without the shear between that axis and
  // the next.
  Field other_rates[AXES];
  double density;
  Field dynamic_viscosity; // for the outputs
} ShearViscosity;

// No gradient on the grid shows the shear in a slit. A cell beside a slit's face has at least the
// rate at the walls of a parabolic profile, as in Metzner & Reed's (1955) apparent viscosity.
typedef struct {
  Field fluid_velocity[AXES];
  Field per_speed[AXES], strain_rate; // single; the first is that rate over a face's speed, or 0
} SlitShearRate;

INLINE void slit_shear_rate_cell(const SlitShearRate *args, Cell cell, int variant) {
  (void)variant;
  Real squares = 0;
  FOR_EACH_AXIS(axis) {
    Real rate = 0;
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      rate = larger(rate, (Real)load_single(args->per_speed[axis], face) *
                              magnitude(load(args->fluid_velocity[axis], face)));
    }
    squares += rate * rate;
  }
  const Real own = load_single(args->strain_rate, cell);
  store_single(args->strain_rate, cell, (float)larger(own, square_root(squares)));
}

// The parts of the shear rate are scaled to add up to the stored one, which may be the layer's.
INLINE void centre_shear_viscosity_cell(const ShearViscosity *args, Cell cell, int variant) {
  (void)variant;
  const Gradient gradient = fluid_gradient(args->fluid_velocity, &args->viscosities, cell);
  Real normal = 0, shears[AXES];
  FOR_EACH_AXIS(axis) {
    const int next = (axis + 1) % AXES;
    const Real shear = gradient.of[axis][next] + gradient.of[next][axis];
    shears[axis] = shear * shear;
    normal += 2 * gradient.of[axis][axis] * gradient.of[axis][axis];
  }
  const Real rate = load_single(args->law.strain_rate, cell);
  const Real total = normal + shears[0] + shears[1] + shears[2];
  FOR_EACH_AXIS(axis) {
    const Real others = normal + shears[(axis + 1) % AXES] + shears[(axis + 2) % AXES];
    store_single(args->other_rates[axis], cell,
                 (float)(rate * square_root(others / (total > 0 ? total : 1))));
  }
  const double fluid = load_single(args->law.layer.distance, cell) > 0 ? 1 : 0;
  const double viscosity = fluid * curve_viscosity(&args->curve, (double)rate);
  store_single(args->law.viscosity, cell, (float)viscosity);
  store(args->dynamic_viscosity, cell, (Real)(args->density * viscosity));
}

// These are interpolated to an edge from those of its four cells that hold fluid, with the weights
// of edge_viscosity.
typedef struct {
  Real other_rate, depth;
  Real layer_rate, layer_share; // the mean rate of the cells in the wall layer, and their weight
} EdgeMeans;

INLINE EdgeMeans edge_means(const ShearViscosity *args, int axis, int next, Cell cell) {
  EdgeMeans sums = {0, 0, 0, 0};
  Real weights = 0;
  UNROLLED for (int corner = 0; corner < 4; corner++) {
    const Cell around = moved(moved(cell, axis, -(corner / 2)), next, -(corner % 2));
    const Real linear = metric(corner / 2 ? FRACTION_ABOVE : FRACTION_BELOW, cell, axis) *
                        metric(corner % 2 ? FRACTION_ABOVE : FRACTION_BELOW, cell, next);
    const Real weight =
        load_single(args->law.layer.distance, around) > 0 ? larger(linear, (Real)1e-6) : 0;
    const Real in_layer = is_in_layer(args->law.layer.depth, around) ? weight : 0;
    weights += weight;
    sums.other_rate += weight * (Real)load_single(args->other_rates[axis], around);
    sums.depth += weight * (Real)load_single(args->law.layer.depth, around);
    sums.layer_rate += in_layer * (Real)load_single(args->law.strain_rate, around);
    sums.layer_share += in_layer;
  }
  const Real scale = 1 / (weights > 0 ? weights : 1);
  const EdgeMeans means = {scale * sums.other_rate, scale * sums.depth,
                           sums.layer_rate / (sums.layer_share > 0 ? sums.layer_share : 1),
                           scale * sums.layer_share};
  return means;
}

// This replaces the viscosity on the edge between the variant's axis and the next, wherever it
// couples two velocities.
INLINE void edge_shear_viscosity_cell(const ShearViscosity *args, Cell cell, int variant) {
  const int axis = variant_axis(variant), next = (axis + 1) % AXES;
  const Field(*faces)[AXES] = args->viscosities.faces;
  const bool first = load_single(faces[axis][next], cell) > 0;
  const bool second = load_single(faces[next][axis], cell) > 0;
  const Real of_first = face_slope(args->fluid_velocity[axis], axis, cell, next);
  const Real of_second = face_slope(args->fluid_velocity[next], next, cell, axis);
  const Real shear = (first ? of_first : 0) + (second ? of_second : 0);
  const EdgeMeans means = edge_means(args, axis, next, cell);
  const Real own = square_root(shear * shear + means.other_rate * means.other_rate);
  const Real inside = means.layer_share > 0 ? smaller(larger(means.depth + HALF, 0), 1) : 0;
  const float viscosity =
      (float)curve_viscosity(&args->curve, (double)(own + inside * (means.layer_rate - own)));
  store_single(faces[axis][next], cell, first ? viscosity : 0);
  store_single(faces[next][axis], cell, second ? viscosity : 0);
}
