// The wall treatment, which is the same for the box's walls and for solids. The stress comes from
// the law of the wall at a sample point, one layer's thickness d_s from the wall along its normal
// (Berger & Aftosmis 2012). No cut cell enters it, so it is smooth along a slanted wall.
//
// A second-order scheme cannot represent a logarithm. So below d_s the profile is the law's
// tangent, and the viscosity is that of d_s (Tamaki, Harada & Imamura 2017). The tangent meets the
// wall with a slip velocity, so the stress is a Robin condition:
//
//   tau = v(d) / (wall_resistance + d / (nu + nu_t))
#pragma once

#include "kernels/access.h"
#include "kernels/reduction.h"
#include "kernels/viscous/types.h"
#include "kernels/viscous/wall_law.h"

#define ROOT_OF_C_MU 0.3

// A cell on the layer's edge belongs to it, whatever the rounding.
INLINE bool is_in_layer(Field depth, Cell cell) { return load_single(depth, cell) > -0.01F; }

// The kernels of this file run over the list `cells`.
typedef struct {
  Sweep grid;
  const LayerCell *cells;
  WallState *states; // for each of `cells`
  LayerFields layer;
  Field centred[AXES]; // single; the fluid's velocity at the cell centres
  Field strain_rate;   // single
  Field eddy_viscosity;
  Field kinetic_energy; // if it has data
  double viscosity;
  int surface; // for wall_units
} WallLayerKernel;

INLINE Cell sample_cell(const WallLayerKernel *args, const LayerCell *entry, int corner) {
  Cell cell = sweep_cell_at(&args->grid, entry->corner);
  FOR_EACH_AXIS(axis) cell = moved(cell, axis, corner >> axis & 1);
  return cell;
}

// Returns the part of a velocity that runs along the wall, relative to the wall.
INLINE double tangential_speed(const LayerCell *entry, const double velocity[AXES]) {
  double normal = 0, squares = 0;
  FOR_EACH_AXIS(axis) {
    normal += (velocity[axis] - (double)entry->wall_velocity[axis]) * (double)entry->normal[axis];
  }
  FOR_EACH_AXIS(axis) {
    const double along =
        velocity[axis] - (double)entry->wall_velocity[axis] - normal * (double)entry->normal[axis];
    squares += along * along;
  }
  return sqrt(squares);
}

INLINE void sample_velocity(const WallLayerKernel *args, const LayerCell *entry,
                            double velocity[AXES]) {
  FOR_EACH_AXIS(axis) velocity[axis] = 0;
  for (int corner = 0; corner < 1 << AXES; corner++) {
    if (entry->weights[corner] == 0) continue;
    const Cell cell = sample_cell(args, entry, corner);
    FOR_EACH_AXIS(axis) {
      velocity[axis] +=
          (double)entry->weights[corner] * (double)load_single(args->centred[axis], cell);
    }
  }
}

INLINE double sampled_speed(const WallLayerKernel *args, const LayerCell *entry) {
  double velocity[AXES];
  sample_velocity(args, entry, velocity);
  return tangential_speed(entry, velocity);
}

INLINE double curvature_along(const LayerCell *entry, const double velocity[AXES]) {
  double sum = 0, squares = 0;
  FOR_EACH_AXIS(i) {
    squares += velocity[i] * velocity[i];
    FOR_EACH_AXIS(j) sum += velocity[i] * (double)entry->curvature[i][j] * velocity[j];
  }
  return squares > 0 ? sum / squares : 0;
}

// An interpolated velocity belongs to the mean of the cells' distances if the profile is linear,
// and to their geometric mean if it is logarithmic. The two laws cross at a Reynolds number of 120.
INLINE double sample_distance(const LayerCell *entry, double speed, double viscosity) {
  const double mean = entry->mean_distance, reynolds = speed * mean / viscosity;
  return mean + ((double)entry->geometric_distance - mean) * reynolds / (reynolds + 120);
}

// Where the flow separates or reattaches, u_tau vanishes but the turbulence does not. So the law is
// scaled by u* = max(u_tau, C_mu^(1/4) sqrt(k)), and tau = u* u / u+ (Launder & Spalding 1974).
INLINE void apply_wall_law_cell(const WallLayerKernel *args, Cell place, int variant) {
  (void)variant;
  const LayerCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  const double nu = args->viscosity, thickness = entry->thickness, roughness = entry->roughness;
  double velocity[AXES];
  sample_velocity(args, entry, velocity);
  const double speed = tangential_speed(entry, velocity);
  const double u_tau = friction_velocity(speed, sample_distance(entry, speed, nu), roughness, nu);
  const double energy = args->kinetic_energy.data ? (double)load(args->kinetic_energy, cell) : 0;
  const double scale = fmax(fmax(u_tau, sqrt(ROOT_OF_C_MU * energy)), 1e-6 * nu / thickness);
  const LawPoint law = wall_law_at(scale * thickness / nu, scale * roughness / nu);
  const double effective = nu * law.viscosity_ratio;
  store_single(args->layer.wall_resistance, cell,
               (float)fmax(law.u_plus / scale - thickness / effective, 0.));
  const WallState state = {u_tau, scale, law.origin_plus * nu / scale, effective - nu,
                           u_tau * scale / effective};
  args->states[place.index] = state;
  store_single(args->layer.resistivity, cell, (float)(1 / effective));
  store_single(args->layer.bending, cell, (float)(effective * curvature_along(entry, velocity)));
  if (!is_in_layer(args->layer.depth, cell)) return;
  store(args->eddy_viscosity, cell, (Real)state.eddy_viscosity);
  store_single(args->strain_rate, cell, (float)state.shear_rate);
}

// A laminar flow has no law of the wall. But differences through cut faces are not its profile's
// slope, so a cell in the layer has the mean slope between the wall and its sample. The layer is
// O(h) thick, so the velocity's error stays of second order.
INLINE void layer_shear_rate_cell(const WallLayerKernel *args, Cell place, int variant) {
  (void)variant;
  const LayerCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  if (!is_in_layer(args->layer.depth, cell)) return;
  store_single(args->strain_rate, cell,
               (float)(sampled_speed(args, entry) / (double)entry->mean_distance));
}

// The sums are a surface's area, and its integrals of y+, of the stress and of the stress squared.
// The maximum is that of y+, which is taken half a cell from the wall.
enum { WALL_AREA, WALL_Y_PLUS, WALL_STRESS, WALL_STRESS_SQUARED, WALL_SUMS };

INLINE void wall_units_cell(const WallLayerKernel *args, Cell place, int variant, Terms *terms) {
  (void)variant;
  const LayerCell *entry = &args->cells[place.index];
  const WallState state = args->states[place.index];
  const double area = entry->surface == args->surface ? (double)entry->area : 0;
  const double stress = state.friction_velocity * state.friction_velocity;
  const double y_plus = state.friction_velocity * (double)entry->half_cell / args->viscosity;
  terms->sums[WALL_AREA] = area;
  terms->sums[WALL_Y_PLUS] = area * y_plus;
  terms->sums[WALL_STRESS] = area * stress;
  terms->sums[WALL_STRESS_SQUARED] = area * stress * stress;
  terms->maxima[0] = area > 0 ? y_plus : 0;
}
