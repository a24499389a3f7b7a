// The transport equation of a scalar phi, per unit volume of a whole cell:
//
//   fluid dphi/dt = -div(u phi) + div(diffusivity conductance grad(phi)) - wall_coeff phi
//                   + fluid source
//
// `fluid` is the cell's fluid fraction, and u is the fluid's volume flux over a face's whole area.
// A Dirichlet value on the domain's boundary lies in a ghost cell of no width. The source includes
// the Neumann fluxes, and wall_coeff times the Dirichlet values of solids.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/reduction.h"
#include "kernels/scalar/types.h"
#include "kernels/variant.h"

// Without WITH_FACE_COEFFS, a tuned loop may set these bits. That saves loads and changes no
// result.
INLINE bool is_interior_along(int axis, int variant) { return variant & (INTERIOR_X << axis); }

INLINE Real face_conductance(const Transport *transport, Cell face, int axis, int variant) {
  if (is_interior_along(axis, variant)) return 1;
  return variant & WITH_FACE_COEFFS
             ? (Real)load_single(transport->coeffs.conductance[axis], face)
             : load_constant(transport->node_conductance[axis], slot_along(face, axis));
}

// No slope is taken across a face that does not conduct.
INLINE Real slope_weight(const Transport *transport, Cell face, int axis, int variant) {
  const Real conductance = face_conductance(transport, face, axis, variant);
  return !(variant & WITH_FACE_COEFFS) ? conductance : conductance > (Real)CONDUCTING ? 1 : 0;
}

INLINE Real difference_across(Field field, Cell face, int axis) {
  return load(field, face) - load(field, below(face, axis));
}

// A flux is known + numerator / denominator. A GPU's division has branches, across which no load
// can be started early. So a cell finds these parts for all of its faces before it divides.
typedef struct {
  Real known, numerator, denominator;
} Flux;

INLINE Real flux_value(Flux flux, int variant) {
  if (variant_scheme(variant) != SCHEME_VAN_LEER) return flux.known + flux.numerator;
  return flux.known + (flux.numerator > 0 ? flux.numerator / flux.denominator : 0);
}

INLINE Real quick_flux(const Transport *transport, Cell face, int axis, Real speed, int variant) {
  FaceSide low = face_side(transport->value, NO_AXIS, face, axis, SIDE_LOW);
  FaceSide high = face_side(transport->value, NO_AXIS, face, axis, SIDE_HIGH);
  low.slope *= slope_weight(transport, below(face, axis), axis, variant);
  high.slope *= slope_weight(transport, above(face, axis), axis, variant);
  const Real across = face_slope(transport->value, NO_AXIS, face, axis);
  const Real from_low = quick_rise(low, high, across), from_high = quick_rise(high, low, across);
  return speed * (speed > 0 ? from_low : from_high);
}

// Van Leer's (1974) limiter, for the differences a upstream of the face and b across it:
//
//   phi_f = phi_U + max(a b, 0) / (a + b)
//
// Momentum's form limits slopes instead. With differences, the face value is no further from the
// upstream value than either neighbour is, on any spacing and at boundaries too, so a step stays
// bounded.
INLINE Flux van_leer_flux(const Transport *transport, Cell face, int axis, Real speed,
                          int variant) {
  const Cell before = below(face, axis), after = above(face, axis);
  const Real low = difference_across(transport->value, before, axis) *
                   slope_weight(transport, before, axis, variant);
  const Real high = difference_across(transport->value, after, axis) *
                    slope_weight(transport, after, axis, variant);
  const Real behind = speed > 0 ? low : high,
             across = difference_across(transport->value, face, axis);
  const Flux flux = {0, magnitude(speed) * (behind * across), behind + across};
  return flux;
}

// Returns what the scheme adds to the upwind flux.
INLINE Flux flux_beyond_upwind(const Transport *transport, Cell face, int axis, Real speed,
                               int variant) {
  const Scheme scheme = variant_scheme(variant);
  if (scheme == SCHEME_VAN_LEER) return van_leer_flux(transport, face, axis, speed, variant);
  const Flux flux = {0,
                     scheme == SCHEME_QUICK ? quick_flux(transport, face, axis, speed, variant)
                                            : HALF * (Real)transport->central * magnitude(speed) *
                                                  difference_across(transport->value, face, axis),
                     1};
  return flux;
}

INLINE Real face_eddy_diffusivity(const Transport *transport, Cell face, int axis) {
  return HALF * (Real)transport->inverse_prandtl *
         (load(transport->eddy_viscosity, below(face, axis)) +
          load(transport->eddy_viscosity, face));
}

// Returns the flux of phi - reference along the axis, through one side of a cell. On the domain's
// boundary the face value is the cell's own, except for inflow with a Dirichlet value.
INLINE Flux scalar_flux(const Transport *transport, Cell cell, int axis, int side, Real reference,
                        int variant) {
  const Cell face = moved(cell, axis, side);
  const Real speed = load(transport->velocity[axis], face);
  const Real inside = is_interior_along(axis, variant) ? 1 : metric(INSIDE, face, axis);
  const Real conductance = face_conductance(transport, face, axis, variant);
  const Real own = load(transport->value, cell),
             other = load(transport->value, moved(cell, axis, outward(side)));
  const Real entering = inside + conductance > 0 ? other : own;
  const Real upstream =
      side == SIDE_LOW ? (speed > 0 ? entering : own) : (speed > 0 ? own : entering);
  Real diffusivity = (Real)transport->diffusivity * conductance;
  if (variant & WITH_EDDY_VISCOSITY)
    diffusivity += inside * face_eddy_diffusivity(transport, face, axis);
  const Real diffused =
      diffusivity * metric(INV_GAP, face, axis) * difference_across(transport->value, face, axis);
  Flux flux = flux_beyond_upwind(transport, face, axis, speed, variant);
  flux.known = multiply_add(speed, upstream - reference, -diffused);
  flux.numerator *= inside;
  return flux;
}

// The two cells beside a face find the same flux, so a back end may find it only once.
INLINE FaceValues scalar_fluxes(const Transport *transport, Cell cell, Real reference,
                                int variant) {
  Flux parts[AXES * SIDES];
  UNROLLED for (int n = 0; n < AXES * SIDES; n++) parts[n] =
      scalar_flux(transport, cell, n / SIDES, n % SIDES, reference, variant);
  FaceValues fluxes;
  UNROLLED for (int n = 0; n < AXES * SIDES; n++) fluxes.beyond[n / SIDES][n % SIDES] =
      flux_value(parts[n], variant);
  return fluxes;
}

// Returns the convective and diffusive terms, plus reference div(u). One reference for all cells
// conserves the scalar whatever the divergence. With each cell's own value as its reference, the
// rate is stable however large the divergence is.
INLINE Real scalar_rate(FaceValues fluxes, Cell cell) {
  Real rate = 0;
  FOR_EACH_AXIS(axis) {
    rate = multiply_add(fluxes.beyond[axis][SIDE_LOW] - fluxes.beyond[axis][SIDE_HIGH],
                        metric(INV_WIDTH, cell, axis), rate);
  }
  return rate;
}

// This is one Runge-Kutta stage:
//
//   next = start + first_fraction (first - start) + weight (rate / fluid + source)
typedef struct {
  Transport transport;
  Field start, first, next;
  double first_fraction, weight, reference, source;
  Box interior; // along each axis, the cells that are INTERIOR
} ScalarStage;

INLINE Flux scalar_stage_flux(const ScalarStage *args, Cell cell, int axis, int side, int variant) {
  return scalar_flux(&args->transport, cell, axis, side, (Real)args->reference, variant);
}

typedef struct {
  Real start, first;
} ScalarHistory;

INLINE ScalarHistory scalar_history(const ScalarStage *args, Cell cell) {
  const ScalarHistory history = {load(args->start, cell), load(args->first, cell)};
  return history;
}

INLINE void scalar_stage_with(const ScalarStage *args, Cell cell, ScalarHistory history,
                              FaceValues fluxes, int variant) {
  Real rate = scalar_rate(fluxes, cell);
  if (variant & WITH_FACE_COEFFS) {
    const Real fluid = fluid_fraction(args->transport.coeffs.solid_fraction, cell);
    rate = rate / (fluid > 0 ? fluid : 1) + (Real)args->source;
    rate = fluid > 0 ? rate : 0;
  } else {
    rate += (Real)args->source;
  }
  store(args->next, cell,
        history.start + ((Real)args->first_fraction * (history.first - history.start) +
                         (Real)args->weight * rate));
}

INLINE void scalar_stage_cell(const ScalarStage *args, Cell cell, int variant) {
  const ScalarHistory history = scalar_history(args, cell);
  scalar_stage_with(args, cell, history,
                    scalar_fluxes(&args->transport, cell, (Real)args->reference, variant), variant);
}

// These are the arguments of the steady equation. Its source has been multiplied by the fluid
// fraction.
typedef struct {
  Transport transport;
  Field source;
  Field residual; // in single precision
  double scale;   // of the residual
} ScalarResidual;

INLINE Real steady_scalar_rate(const Transport *transport, Cell cell, Scheme scheme) {
  const Real own = load(transport->value, cell);
  const FaceValues fluxes =
      scalar_fluxes(transport, cell, own, BY_SCHEME(scheme) | WITH_FACE_COEFFS);
  return scalar_rate(fluxes, cell) - (Real)load_single(transport->coeffs.wall_coeff, cell) * own;
}

INLINE void scalar_residual_cell(const ScalarResidual *args, Cell cell, int variant) {
  const Real rate = steady_scalar_rate(&args->transport, cell, variant_scheme(variant));
  const Real residual = (Real)args->scale * (rate + load(args->source, cell));
  store_single(args->residual, cell,
               fluid_fraction(args->transport.coeffs.solid_fraction, cell) > 0 ? (float)residual
                                                                               : 0);
}

// The FAS source of a coarse level makes its residual equal the restricted one, in `residual`.
INLINE void scalar_coarse_source_cell(const ScalarResidual *args, Cell cell, int variant) {
  (void)variant;
  const Real rate = steady_scalar_rate(&args->transport, cell, SCHEME_BLENDED);
  store(args->source, cell, (Real)load_single(args->residual, cell) - rate);
}

// The next four kernels combine from + constant with the fluid fraction.
typedef struct {
  Field from, solid_fraction, to;
  double constant;
} ByFluid;

INLINE Real shifted_value(const ByFluid *args, Cell cell) {
  return load(args->from, cell) + (Real)args->constant;
}

INLINE void mask_solids_cell(const ByFluid *args, Cell cell, int variant) {
  (void)variant;
  const Real value = shifted_value(args, cell);
  store(args->to, cell, fluid_fraction(args->solid_fraction, cell) > 0 ? value : 0);
}

INLINE void times_fluid_cell(const ByFluid *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, fluid_fraction(args->solid_fraction, cell) * shifted_value(args, cell));
}

INLINE void times_fluid_to_single_cell(const ByFluid *args, Cell cell, int variant) {
  (void)variant;
  const Real fluid = fluid_fraction(args->solid_fraction, cell);
  store_single(args->to, cell, (float)(fluid * shifted_value(args, cell)));
}

INLINE void over_fluid_cell(const ByFluid *args, Cell cell, int variant) {
  (void)variant;
  const Real fluid = fluid_fraction(args->solid_fraction, cell);
  store(args->to, cell, shifted_value(args, cell) / larger(fluid, (Real)1e-4));
}

typedef struct {
  Field value, solid_fraction; // read only WITH_SOLIDS
} ScalarRange;

// The maxima are the rising_key of the highest value in the fluid, and that of minus the lowest.
INLINE void scalar_range_cell(const ScalarRange *args, Cell cell, int variant, Terms *terms) {
  const double value = load(args->value, cell);
  const double highest = rising_key(value), lowest = rising_key(-value);
  const bool counts = !(variant & WITH_SOLIDS) || load_single(args->solid_fraction, cell) < 1;
  terms->maxima[0] = counts ? highest : 0;
  terms->maxima[1] = counts ? lowest : 0;
}

// This describes one region of fluid, or the whole domain if `region` has no data.
typedef struct {
  Field value, source;
  Field region, solid_fraction; // in single precision
  float number;
  double shift, source_shift;
  double lowest, highest;
} ScalarRegion;

enum { SCALAR_VOLUME, SCALAR_CONTENT, SCALAR_INPUT, SCALAR_GROSS_INPUT, SCALAR_SUMS };

INLINE bool is_in_region(Field region, float number, Cell cell) {
  return !region.data || load_single(region, cell) == number;
}

// The source is that of ScalarResidual.
INLINE void scalar_totals_cell(const ScalarRegion *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const double volume =
      is_in_region(args->region, args->number, cell) ? control_volume(cell, NO_AXIS) : 0;
  terms->sums[SCALAR_VOLUME] = volume * (double)fluid_fraction(args->solid_fraction, cell);
  terms->sums[SCALAR_CONTENT] = terms->sums[SCALAR_VOLUME] * (double)load(args->value, cell);
  terms->sums[SCALAR_INPUT] = volume * (double)load(args->source, cell);
  terms->sums[SCALAR_GROSS_INPUT] = fabs(terms->sums[SCALAR_INPUT]);
}

// Shifts the values and the source, and clips the values to the two bounds.
INLINE void scalar_shift_cell(const ScalarRegion *args, Cell cell, int variant) {
  (void)variant;
  if (!is_in_region(args->region, args->number, cell)) return;
  const Real value = load(args->value, cell) + (Real)args->shift;
  store(args->value, cell,
        value < (Real)args->lowest    ? (Real)args->lowest
        : value > (Real)args->highest ? (Real)args->highest
                                      : value);
  store(args->source, cell,
        load(args->source, cell) +
            fluid_fraction(args->solid_fraction, cell) * (Real)args->source_shift);
}
