// What multigrid and the pressure need to know of the obstacles in momentum.h.
#pragma once

#include "kernels/physics/diffusion.h"
#include "kernels/reduction.h"

typedef struct {
  Field aperture[AXES], to;
} MarkLive;

// A cell is live if the pressure equation links it to another. Variant 0 marks those with 1, and
// variant 1 inverts what they hold; the others get 0.
INLINE void mark_live_cell(const MarkLive *args, Cell cell, int variant) {
  Real links = 0;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      links +=
          load(args->aperture[axis], face) * metric(FREE, face, axis) * metric(INV_GAP, face, axis);
    }
  }
  const Real held = variant ? load(args->to, cell) : 1;
  store(args->to, cell, (links > 0 && held > 0 ? (Real)1 : 0) / (held > 0 ? held : 1));
}

// Runs over an open face of the box, and marks the cells beyond its outlets.
typedef struct {
  Field aperture, to;
  int axis, side;
} MarkOutlet;

INLINE void mark_outlet_cell(const MarkOutlet *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, moved(cell, args->axis, args->side - 1), load(args->aperture, cell) > 0 ? 1 : 0);
}

// Runs over an open face of the box too. Flow converges on an outlet that is smaller than a cell,
// so its conductance goes with its width and not with its area:
//
//   conductance = sqrt(aperture max(aperture, that of the cell's other face))
typedef struct {
  Field aperture, conductance;
  int axis, side;
} WidenOutlet;

INLINE void widen_outlet_cell(const WidenOutlet *args, Cell cell, int variant) {
  (void)variant;
  const Real outer = load(args->aperture, cell);
  const Real inner = load(args->aperture, moved(cell, args->axis, 1 - 2 * args->side));
  store(args->conductance, cell, square_root(outer * larger(outer, inner)));
}

// A wall that closes a single face lies inside a coarse cell half of the time. Variants from 0 find
// how much less a face conducts than both its neighbours along the axis, and variants from AXES
// take a share of that from those neighbours, which are then the coarse faces.
typedef struct {
  Field conductance, lack, to;
  double fraction;
} SpreadWalls;

INLINE void spread_walls_cell(const SpreadWalls *args, Cell cell, int variant) {
  const int axis = variant % AXES;
  const Field beside = variant < AXES ? args->conductance : args->lack;
  const Real low = load(beside, below(cell, axis)), high = load(beside, above(cell, axis));
  const Real own = load(args->conductance, cell);
  store(args->to, cell,
        variant < AXES ? larger(smaller(low, high) - own, 0)
                       : own - (Real)args->fraction * larger(low, high));
}

// The drag that makes lap(profile) - drag profile equal `wanted` / `scale`, but no less than 0.
typedef struct {
  Field profile, wanted, wall_coeff;
  double scale;
} FitWallCoeff;

INLINE void fit_wall_coeff_cell(const FitWallCoeff *args, Cell cell, int variant) {
  const Real excess =
      laplacian(args->profile, variant, cell) - load(args->wanted, cell) / (Real)args->scale;
  store(args->wall_coeff, cell, larger(excess, 0) / larger(load(args->profile, cell), (Real)1e-6));
}

// The supply that leaves no divergence in cells that are all solid.
typedef struct {
  Field velocity[AXES], solid_fraction, mass_source;
} SupplySolid;

INLINE void supply_solid_cell(const SupplySolid *args, Cell cell, int variant) {
  (void)variant;
  const Real outflow = divergence(args->velocity, cell),
             mass_source = load(args->mass_source, cell);
  store(args->mass_source, cell,
        load_single(args->solid_fraction, cell) == 1 ? outflow : mass_source);
}

// velocity += shift aperture or, in variant 1, velocity *= aperture
typedef struct {
  Field velocity, aperture;
  double shift;
} ShiftOpen;

INLINE void shift_open_cell(const ShiftOpen *args, Cell cell, int variant) {
  const Real aperture = load_single(args->aperture, cell), velocity = load(args->velocity, cell);
  store(args->velocity, cell,
        variant ? velocity * aperture : velocity + (Real)args->shift * aperture);
}

// One region of fluid. All fields but the pressure are single.
typedef struct {
  Field region, solid_fraction;
  float number;
  Field pressure, rate;
  double pressure_shift, rate_shift;
} RegionPressure;

enum { REGION_VOLUME, REGION_PRESSURE, REGION_RATE, REGION_SUMS };

// Variant 1 of these two has a rate.
INLINE void region_means_cell(const RegionPressure *args, Cell cell, int variant, Terms *terms) {
  const double fluid =
      (double)control_volume(cell, NO_AXIS) * (1 - (double)load_single(args->solid_fraction, cell));
  const double volume = load_single(args->region, cell) == args->number ? fluid : 0;
  terms->sums[REGION_VOLUME] = volume;
  terms->sums[REGION_PRESSURE] = volume * (double)load(args->pressure, cell);
  terms->sums[REGION_RATE] = variant ? volume * (double)load_single(args->rate, cell) : 0;
}

// It also clears the cells that are in no region.
INLINE void region_shift_cell(const RegionPressure *args, Cell cell, int variant) {
  const float region = load_single(args->region, cell);
  const Real fraction = region == args->number ? 1 : 0;
  const Real pressure = load(args->pressure, cell) + fraction * (Real)args->pressure_shift;
  store(args->pressure, cell, region < 0 ? 0 : pressure);
  if (!variant) return;
  const float rate = load_single(args->rate, cell) + (float)fraction * (float)args->rate_shift;
  store_single(args->rate, cell, region < 0 ? 0 : rate);
}
