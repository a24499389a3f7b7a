// The coefficients of a user's scalar in turbulent flow, for kernels/scalar/transport.h. Its
// diffusivity is D + nu_t / Pr_t. In the wall layer the profile is a straight line, as the
// velocity's is (kernels/viscous/wall_layer.h), which meets the law of the wall at the layer's
// edge. So a wall with a value is a Robin condition.
#pragma once

#include "kernels/turbulence/thermal_law.h"
#include "kernels/turbulence/transport.h"

typedef struct {
  Field eddy;
  LayerFields layer;
  double molecular, inverse_prandtl; // D and 1 / Pr_t
  bool resolves_eddies;              // as a large-eddy simulation does, in the wall layer too
} Diffusivity;

INLINE Real diffusivity_at(const Diffusivity *diffusivity, Cell cell) {
  return (Real)diffusivity->molecular +
         (Real)diffusivity->inverse_prandtl * load(diffusivity->eddy, cell);
}

typedef struct {
  Diffusivity diffusivity;
  Field aperture[AXES], centroid_shift; // single
  Field conductance[AXES];
} EddyConductance;

// A cut cell holds the value at its fluid's centroid, which lies further from the wall than its
// centre. So a profile that is linear in the wall distance differs less between two cells than
// between their centres. This returns the factor that makes up for it.
INLINE Real centroid_factor(const EddyConductance *args, Cell cell, Cell before) {
  const Field distance = args->diffusivity.layer.distance;
  const Real rise = (Real)load_single(distance, cell) - (Real)load_single(distance, before);
  const Real lost = (Real)load_single(args->centroid_shift, before) -
                    (Real)load_single(args->centroid_shift, cell);
  const Real least_rise = (Real)1e-3 * magnitude(lost);
  const bool applies = magnitude(rise) > least_rise;
  return 1 + (applies ? smaller(larger(lost / (applies ? rise : 1), 0), 3) : 0);
}

// conductance = aperture diffusivity / D. Those on the box's boundary stay as they are.
INLINE void eddy_conductance_cell(const EddyConductance *args, Cell cell, int variant) {
  (void)variant;
  const Diffusivity *diffusivity = &args->diffusivity;
  FOR_EACH_AXIS(axis) {
    const Cell before = below(cell, axis);
    const Real own = metric(FRACTION_BELOW, cell, axis), other = 1 - own;
    const Real at_face =
        own * diffusivity_at(diffusivity, cell) + other * diffusivity_at(diffusivity, before);
    const Real inside = (Real)load_single(args->aperture[axis], cell) * at_face *
                        centroid_factor(args, cell, before) * (Real)(1 / diffusivity->molecular);
    const Real kept = load_single(args->conductance[axis], cell);
    // A blend by weights would keep the NaN of a cycle that was undone.
    store_single(args->conductance[axis], cell,
                 (float)(metric(INSIDE, cell, axis) > 0 ? inside : kept));
  }
}

// This kernel runs over the cells that touch a surface with a value. Cell n has the links from
// firsts[n] up to firsts[n + 1], and element n of the last two arrays.
typedef struct {
  Sweep grid;
  const int64_t *firsts;
  const WallLink *links;
  ScalarBoundaryFace *contacts;
  Diffusivity diffusivity;
  const LayerCell *cells;
  const WallState *states;
  double viscosity;
  double buoyancy[AXES]; // the acceleration per unit of the scalar
  Field value, solid_fraction;
  double *wall_coeffs, *wall_sources; // as in ScalarBC
} WallTransfer;

// Resolved eddies do not keep to the straight line. So their flux comes from the value at the
// sample point. This returns the factor on the line's resistance that gives it, kept between 1/2
// and 2. `on_line` is the part of the drop to the layer's edge that the line has between wall and
// cell.
INLINE double sampled_factor(const WallTransfer *args, const WallLink *link, Cell cell,
                             double on_line) {
  const LayerCell *entry = &args->cells[link->layer_cell];
  const double at_wall = args->contacts[link->contact].value;
  double drop = 0;
  for (int corner = 0; corner < 1 << AXES; corner++) {
    if (entry->weights[corner] == 0) continue;
    Cell sampled = sweep_cell_at(&args->grid, entry->corner);
    FOR_EACH_AXIS(axis) sampled = moved(sampled, axis, corner >> axis & 1);
    drop += (double)entry->weights[corner] * (at_wall - (double)load(args->value, sampled));
  }
  if (drop == 0) return 1;
  return fmin(fmax((at_wall - (double)load(args->value, cell)) / (on_line * drop), 0.5), 2.);
}

// Returns (phi_wall - phi) / flux, for a cell at that distance from the wall.
INLINE double wall_resistance(const WallTransfer *args, const WallLink *link, Cell cell) {
  const Diffusivity *diffusivity = &args->diffusivity;
  const double molecular = diffusivity->molecular, nu = args->viscosity;
  const double distance =
      link->distance > 0 ? link->distance : (double)load_single(diffusivity->layer.distance, cell);
  if (link->layer_cell < 0) return distance / (double)diffusivity_at(diffusivity, cell);
  const WallState state = args->states[link->layer_cell];
  const double thickness = args->cells[link->layer_cell].thickness, scale = state.velocity_scale;
  const double to_edge =
      thermal_law(scale * thickness / nu, scale * link->roughness / nu, nu / molecular) / scale;
  const double eddy = diffusivity->inverse_prandtl * state.eddy_viscosity;
  const double resistivity = 1 / (molecular + eddy);
  const double slip = fmax(to_edge - thickness * resistivity, 0.);
  const double to_cell = slip + (to_edge - slip) * distance / thickness;
  if (!diffusivity->resolves_eddies) return to_cell;
  const double turbulent = eddy * resistivity;
  return to_cell * (1 + turbulent * (sampled_factor(args, link, cell, to_cell / to_edge) - 1));
}

// A cell that is thicker than the wall's buoyant jet misses the jet, and the law of the wall then
// gives far too little heat. So a wall passes at least that of natural convection, which this
// returns. In thin cells conduction passes more. Buoyancy towards the wall drives nothing.
INLINE double least_transfer(const WallTransfer *args, const WallLink *link, Cell cell) {
  if (link->layer_cell < 0) return 0;
  const double excess = args->contacts[link->contact].value - (double)load(args->value, cell);
  double squared = 0, away = 0;
  FOR_EACH_AXIS(axis) {
    const double buoyancy = excess * args->buoyancy[axis];
    squared += buoyancy * buoyancy;
    away += buoyancy * (double)args->cells[link->layer_cell].normal[axis];
  }
  if (away < 0) squared -= away * away;
  if (!(squared > 0)) return 0;
  return natural_transfer(sqrt(squared), args->viscosity, args->diffusivity.molecular);
}

INLINE double fluid_coeff(const WallTransfer *args, const WallLink *link, Cell cell) {
  return fmax(link->area / wall_resistance(args, link, cell),
              link->area * least_transfer(args, link, cell));
}

// Behind a resistance the wall's own value is unknown, and the fluid's coefficient depends on it.
// It does so weakly, so a few substitutions find both.
INLINE double series_coeff(const WallTransfer *args, const WallLink *link, Cell cell) {
  ScalarBoundaryFace *contact = &args->contacts[link->contact];
  const double given = contact->value, own = load(args->value, cell);
  double coeff = 0;
  for (int round = 0; round < 4; round++) {
    const double of_fluid = fluid_coeff(args, link, cell);
    const double share = 1 / (1 + of_fluid * link->resistance);
    coeff = share * of_fluid;
    contact->value = own + share * (given - own);
  }
  contact->value = given;
  return coeff;
}

// The cell's wall coefficient is stored in single precision. The links' coefficients are scaled to
// add up to exactly that value, so that the flows through the surfaces balance.
INLINE void wall_transfer_cell(const WallTransfer *args, Cell place, int variant) {
  (void)variant;
  const WallLink *first = args->links + args->firsts[place.index],
                 *end = args->links + args->firsts[place.index + 1];
  if (first == end) return; // the cell has only wires
  const Cell cell = sweep_cell_at(&args->grid, args->contacts[first->contact].at);
  const double volume = control_volume(cell, NO_AXIS);
  double diffusive = 0, blown = 0, source = 0;
  for (const WallLink *link = first; link < end; link++) {
    ScalarBoundaryFace *contact = &args->contacts[link->contact];
    if (link->area > 0)
      contact->coeff =
          link->resistance > 0 ? series_coeff(args, link, cell) : fluid_coeff(args, link, cell);
    *(link->area > 0 ? &diffusive : &blown) += contact->coeff;
  }
  const double wall_coeff = (double)(float)((diffusive + blown) / volume);
  for (const WallLink *link = first; link < end; link++) {
    ScalarBoundaryFace *contact = &args->contacts[link->contact];
    if (link->area > 0) contact->coeff *= (wall_coeff * volume - blown) / diffusive;
    if (!contact->is_conjugate) source += contact->coeff * contact->value;
  }
  args->wall_coeffs[place.index] = wall_coeff;
  args->wall_sources[place.index] =
      source / (volume * (double)fluid_fraction(args->solid_fraction, cell));
}

typedef struct {
  Diffusivity diffusivity;
  Field value, aperture[AXES];
  double buoyancy[AXES]; // the acceleration per unit of the scalar
  Field stratification;  // single
} Stratification;

// stratification += N^2 / Pr_t, for the buoyancy frequency N.
INLINE void add_stratification_cell(const Stratification *args, Cell cell, int variant) {
  (void)variant;
  const Diffusivity *diffusivity = &args->diffusivity;
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    sum += (Real)args->buoyancy[axis] * open_slope(args->value, args->aperture[axis], cell, axis);
  }
  store_single(args->stratification, cell,
               load_single(args->stratification, cell) +
                   (float)((Real)diffusivity->inverse_prandtl * sum));
}
