// The fluid's own velocity v = flux / aperture, and its gradient.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/variant.h"
#include "kernels/viscous/types.h"

typedef struct {
  Field flux[AXES], aperture[AXES];
  Field fluid_velocity[AXES];
  Sweep grid;                // for closed_velocity
  const DraggedFace *closed; // its list
  int axis;
  Field frame[AXES]; // if it has data: the velocity that `flux` is relative to
} FluidVelocity;

// Faces and ghost cells without an aperture keep their prescribed values.
INLINE void fluid_velocity_cell(const FluidVelocity *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Real aperture = load_single(args->aperture[axis], cell);
    store(args->fluid_velocity[axis], cell,
          load(args->flux[axis], cell) / (aperture > 0 ? aperture : 1));
  }
}

// Along a slanted wall, fluid crosses the control volumes of closed faces too. Such a face takes
// the mean velocity of what enters, so that it passes the momentum on. What comes from another
// closed face has the velocity of the open face across the cell. It must not have that of a face
// downstream, or the fluid would turn round an edge with no force.
INLINE void closed_velocity_cell(const FluidVelocity *args, Cell place, int variant) {
  (void)variant;
  const Cell cell = sweep_cell_at(&args->grid, args->closed[place.index].at);
  const int component = args->axis;
  Real inflow = 0, momentum = 0, from_closed = 0, aperture_across = 0, flux_across = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const Cell beside = moved(cell, axis, outward(side));
    const Real aperture = load_single(args->aperture[component], beside);
    const Real entering = upwind_coeff(component, args->flux, cell, axis, side, 0);
    if (aperture == 0) {
      from_closed += entering;
      continue;
    }
    // A trace of every open neighbour defines the mean where nothing else does.
    const Real flux = load(args->flux[component], beside);
    const Real weight =
        entering + (Real)1e-3 * magnitude(flux) * inverse_extent(component, cell, axis);
    inflow += weight;
    momentum += weight * flux / aperture;
    aperture_across += axis == component ? aperture : 0;
    flux_across += axis == component ? flux : 0;
    if (!args->frame[component].data) continue;
    const Real frame = load(args->frame[component], beside);
    momentum += weight * frame;
    flux_across += axis == component ? aperture * frame : 0;
  }
  if (aperture_across > 0) {
    inflow += from_closed;
    momentum += from_closed * flux_across / aperture_across;
  }
  store(args->fluid_velocity[component], cell, inflow > 0 ? momentum / inflow : 0);
}

typedef struct {
  Field velocity, flux, aperture;
  double most_speed;
  bool is_pointwise; // whether `velocity` holds the fluid's own, and not a mean over the whole face
} CutFaceStart;

// Changes the stored velocity of a cut face so that |v| <= most_speed.
INLINE void cut_face_start_cell(const CutFaceStart *args, Cell cell, int variant) {
  const Real aperture =
      metric(FREE, cell, variant_axis(variant)) * (Real)load_single(args->aperture, cell);
  if (aperture == 0 || aperture == 1) return;
  const Real stored = load(args->velocity, cell), flux = load(args->flux, cell);
  const Real wanted =
      clamped(args->is_pointwise ? aperture * stored : flux, aperture * (Real)args->most_speed);
  store(args->velocity, cell, stored + (wanted - flux));
}

typedef struct {
  Real of[AXES][AXES]; // d v_component / d x_axis
} Gradient;

// Returns the mean slope over the cell's edges, or for the component's own axis its centre, leaving
// out those that a wall parts. An edge on the box's boundary counts with the slope of its
// condition.
INLINE Real fluid_slope(const Field velocity[AXES], const Viscosities *viscosities, int component,
                        int axis, Cell cell) {
  const int places = component == axis ? 1 : 4;
  Real sum = 0, count = 0;
  UNROLLED for (int n = 0; n < places; n++) {
    const Cell face =
        component == axis ? above(cell, axis) : moved(moved(cell, component, n / 2), axis, n % 2);
    const Real viscosity = load_single(viscosities->faces[component][axis], face);
    const Real free_slip = (Real)(component != axis && metric(SHEAR_INV_GAP, face, axis) == 0);
    const Real weight = viscosity + free_slip > 0 ? 1 : 0;
    sum += weight * face_slope(velocity[component], component, face, axis);
    count += weight;
  }
  return sum / larger(count, 1);
}

INLINE Gradient fluid_gradient(const Field velocity[AXES], const Viscosities *viscosities,
                               Cell cell) {
  Gradient gradient;
  FOR_EACH_AXIS(component) {
    FOR_EACH_AXIS(axis) {
      gradient.of[component][axis] = fluid_slope(velocity, viscosities, component, axis, cell);
    }
  }
  return gradient;
}

// With `sign` 1 this is the strain rate sqrt(2 S:S), and with -1 the vorticity's magnitude.
INLINE Real gradient_invariant(const Gradient *gradient, Real sign) {
  Real sum = 0;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) {
      const Real twice = gradient->of[i][j] + sign * gradient->of[j][i];
      sum += twice * twice;
    }
  }
  return square_root(HALF * sum);
}

typedef struct {
  Field fluid_velocity[AXES], aperture[AXES];
  Viscosities viscosities;
  double sign;                      // see gradient_invariant
  Field strain_rate, centred[AXES]; // in single precision
} StrainRate;

INLINE void strain_rate_cell(const StrainRate *args, Cell cell, int variant) {
  (void)variant;
  const Gradient gradient = fluid_gradient(args->fluid_velocity, &args->viscosities, cell);
  Real centred[AXES];
  FOR_EACH_AXIS(axis) {
    Real sum = 0, weights = 0;
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      const Real inside = metric(INSIDE, face, axis);
      const Real weight = inside * (Real)load_single(args->aperture[axis], face) + (1 - inside);
      sum += weight * load(args->fluid_velocity[axis], face);
      weights += weight;
    }
    centred[axis] = sum / (weights > 0 ? weights : 1);
  }
  store_single(args->strain_rate, cell, (float)gradient_invariant(&gradient, (Real)args->sign));
  FOR_EACH_AXIS(axis) store_single(args->centred[axis], cell, (float)centred[axis]);
}

typedef struct {
  Field velocity[AXES], flux[AXES];
  Field mass_source, of_fluid;
} FluidMassSource;

// Continuity for the fluid's flux alone has the source mass_source + div(flux - u).
INLINE void fluid_mass_source_cell(const FluidMassSource *args, Cell cell, int variant) {
  (void)variant;
  store(args->of_fluid, cell,
        divergence(args->flux, cell) - mass_defect(args->velocity, args->mass_source, cell, true));
}
