// The velocity and the pressure among immersed solids.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

// In a cell that is all solid, the mass source equals the divergence of the solid's velocity.
typedef struct {
  Field velocity[AXES], solid_fraction, mass_source;
} SolidMassSource;

INLINE void solid_mass_source_cell(const SolidMassSource *args, Cell cell, int variant) {
  (void)variant;
  const Real outflow = divergence(args->velocity, cell),
             mass_source = load(args->mass_source, cell);
  store(args->mass_source, cell,
        load_single(args->solid_fraction, cell) == 1 ? outflow : mass_source);
}

typedef struct {
  const int64_t *elements;
  const double *wall_velocity; // for each element
  Field wall_coeff;            // in single precision
  double viscosity;
  Field source;
} WallShearSource;

// source += nu wall_coeff u_wall, on a list of the faces of one axis.
INLINE void wall_shear_source_cell(const WallShearSource *args, Cell entry, int variant) {
  (void)variant;
  const int64_t element = args->elements[entry.index];
  const double wall_coeff = load_single_element(args->wall_coeff, element);
  const Real shear = (Real)(args->viscosity * (wall_coeff * args->wall_velocity[entry.index]));
  store_element(args->source, element, shear + load_element(args->source, element));
}

typedef struct {
  Field velocity;
  Field aperture; // in single precision
  double shift;
} ByAperture;

// velocity += shift aperture
INLINE void add_by_aperture_cell(const ByAperture *args, Cell cell, int variant) {
  (void)variant;
  const Real aperture = load_single(args->aperture, cell);
  store(args->velocity, cell, load(args->velocity, cell) + (Real)args->shift * aperture);
}

// velocity *= aperture
INLINE void scale_by_aperture_cell(const ByAperture *args, Cell cell, int variant) {
  (void)variant;
  const Real aperture = load_single(args->aperture, cell);
  store(args->velocity, cell, load(args->velocity, cell) * aperture);
}

// velocity = 0 where the aperture is
INLINE void clear_closed_faces_cell(const ByAperture *args, Cell cell, int variant) {
  (void)variant;
  const Real velocity = load(args->velocity, cell);
  store(args->velocity, cell, load_single(args->aperture, cell) > 0 ? velocity : 0);
}

// This describes one connected region of fluid. All fields but the pressure are in single
// precision.
typedef struct {
  Field region, solid_fraction;
  float number;
  Field pressure, rate;
  double pressure_shift, rate_shift;
} RegionPressure;

enum { REGION_VOLUME, REGION_PRESSURE, REGION_RATE, REGION_SUMS };

// These two kernels use `rate` only WITH_PRESSURE_RATE.
INLINE void region_means_cell(const RegionPressure *args, Cell cell, int variant, Terms *terms) {
  const double fluid =
      (double)control_volume(cell, NO_AXIS) * (1 - (double)load_single(args->solid_fraction, cell));
  const double volume = load_single(args->region, cell) == args->number ? fluid : 0;
  terms->sums[REGION_VOLUME] = volume;
  terms->sums[REGION_PRESSURE] = volume * (double)load(args->pressure, cell);
  terms->sums[REGION_RATE] =
      variant & WITH_PRESSURE_RATE ? volume * (double)load_single(args->rate, cell) : 0;
}

// Shifts the region's pressure, and sets it to zero in the cells that are in no region.
INLINE void region_shift_cell(const RegionPressure *args, Cell cell, int variant) {
  const float region = load_single(args->region, cell);
  const Real fraction = region == args->number ? 1 : 0;
  const Real pressure = load(args->pressure, cell) + fraction * (Real)args->pressure_shift;
  store(args->pressure, cell, region < 0 ? 0 : pressure);
  if (!(variant & WITH_PRESSURE_RATE)) return;
  const float rate = load_single(args->rate, cell) + (float)fraction * (float)args->rate_shift;
  store_single(args->rate, cell, region < 0 ? 0 : rate);
}
