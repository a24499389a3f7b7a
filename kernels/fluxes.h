// The finite-volume fluxes of convection and diffusion on the staggered grid (Harlow & Welch 1965),
// for all axes and components.
//
// A variable is `staggered` on one axis (a velocity component) or on none. Each function concerns
// the face that lies, along `axis`, between the variable's point in `cell` and the point below it.
#pragma once

#include "kernels/access.h"
#include "kernels/scheme.h"

// Returns start + sign u, where u is the mean of the two mass fluxes that make up the face, divided
// by its area. A control volume then conserves mass whenever the cells do, and central convection
// conserves kinetic energy (Verstappen & Veldman 2003).
INLINE Real add_face_velocity(Real start, Real sign, const Field velocity[AXES], int staggered,
                              Cell cell, int axis) {
  const Real here = load(velocity[axis], cell);
  if (staggered == NO_AXIS) return start + sign * here;
  const Real before = load(velocity[axis], below(cell, staggered));
  if (staggered == axis) return multiply_add(sign * HALF, before + here, start);
  return multiply_add(sign * metric(FRACTION_BELOW, cell, staggered), before,
                      multiply_add(sign * metric(FRACTION_ABOVE, cell, staggered), here, start));
}

// Adding -0 changes no number, so the compiler leaves it out.
INLINE Real face_velocity(const Field velocity[AXES], int staggered, Cell cell, int axis) {
  return add_face_velocity((Real)-0.0, 1, velocity, staggered, cell, axis);
}

// Returns 1 / the distance between the two points, or zero where the face has no shear stress.
INLINE Real inverse_distance(int staggered, Cell cell, int axis) {
  return staggered == axis ? metric(INV_WIDTH, below(cell, axis), axis)
                           : metric(staggered == NO_AXIS ? INV_GAP : SHEAR_INV_GAP, cell, axis);
}

// Returns 1 / the width of the control volume around the point in `cell`.
INLINE Real inverse_extent(int staggered, Cell cell, int axis) {
  return metric(staggered == axis ? INV_GAP : INV_WIDTH, cell, axis);
}

INLINE Real face_slope(Field field, int staggered, Cell cell, int axis) {
  return (load(field, cell) - load(field, below(cell, axis))) *
         inverse_distance(staggered, cell, axis);
}

// A higher-order scheme needs these values on one side of a face.
typedef struct {
  Real value;        // at the nearest point
  Real slope;        // on the far side of that point
  Real reach;        // the signed distance from that point to the face
  Real inverse_span; // 1 / the distance between that point's two neighbours
} FaceSide;

INLINE FaceSide face_side(Field field, int staggered, Cell cell, int axis, int side) {
  const Cell point = side == SIDE_LOW ? below(cell, axis) : cell;
  const Real width = metric(WIDTH, staggered == axis ? below(cell, axis) : point, axis);
  FaceSide near;
  near.value = load(field, point);
  near.slope = face_slope(field, staggered, side == SIDE_LOW ? point : above(cell, axis), axis);
  near.reach = side == SIDE_LOW ? HALF * width : -HALF * width;
  near.inverse_span =
      staggered == axis ? HALF * metric(INV_GAP, point, axis) : metric(INV_SPAN, point, axis);
  return near;
}

// QUICK (Leonard 1979) lays a parabola through two points upstream and one downstream, on any
// spacing. This function returns its face value minus the upstream value.
INLINE Real quick_rise(FaceSide from, FaceSide to, Real slope_across) {
  const Real upstream_fraction = magnitude(to.reach) * from.inverse_span;
  return from.reach * (slope_across + (from.slope - slope_across) * upstream_fraction);
}

// Van Leer's (1974) limiter takes the harmonic mean of the two slopes, or zero at an extremum:
//
//   phi_f = phi_U + distance 2 max(s_U s_f, 0) / (s_U + s_f)
//
// Where cells shrink along the flow, phi_f could pass the downstream value, so it is clipped.
INLINE Real van_leer_value(FaceSide from, FaceSide to, Real slope_across) {
  const Real product = from.slope * slope_across;
  const Real slope = 2 * larger(product, 0) / (product > 0 ? from.slope + slope_across : 1);
  const Real value = from.value + from.reach * slope;
  return smaller(larger(value, smaller(from.value, to.value)), larger(from.value, to.value));
}

INLINE FaceSide either_side(bool first, FaceSide a, FaceSide b) {
  const FaceSide chosen = {first ? a.value : b.value, first ? a.slope : b.slope,
                           first ? a.reach : b.reach, first ? a.inverse_span : b.inverse_span};
  return chosen;
}

INLINE Real van_leer_face_value(Field field, int staggered, Cell face, int axis, Real velocity) {
  const FaceSide low = face_side(field, staggered, face, axis, SIDE_LOW);
  const FaceSide high = face_side(field, staggered, face, axis, SIDE_HIGH);
  return van_leer_value(either_side(velocity > 0, low, high), either_side(velocity > 0, high, low),
                        face_slope(field, staggered, face, axis));
}

INLINE Real clamped(Real value, Real limit) { return smaller(larger(value, -limit), limit); }

// Returns QUICK's value on one side of a cell, minus the cell's own value.
//
// QUICK is the mean of the parabolas from both sides, plus a dissipation of 1/16 of the third
// difference. Up to `slack` times the first difference, the dissipation is left out, except on the
// domain's boundary.
INLINE Real quick_excess(Field field, int staggered, Cell cell, int axis, int side, bool enters,
                         Scheme scheme, Real slack) {
  const Cell face = moved(cell, axis, side);
  const int out = outward(side), own_side = 1 - side;
  const bool is_along = staggered == axis;
  const Real own = load(field, cell), neighbour = load(field, moved(cell, axis, out));
  const Real rise = neighbour - own;
  const Real leaving = multiply_add(metric(quick_row(is_along, own_side, false), face, axis), rise,
                                    metric(quick_row(is_along, own_side, true), face, axis) *
                                        (own - load(field, moved(cell, axis, -out))));
  const Real entering =
      multiply_add(metric(quick_row(is_along, side, true), face, axis),
                   neighbour - load(field, moved(cell, axis, 2 * out)),
                   multiply_add(-metric(quick_row(is_along, side, false), face, axis), rise, rise));
  if (scheme == SCHEME_PLAIN_QUICK) return enters ? entering : leaving;
  const Real allowance = (is_along ? slack : slack * metric(INSIDE, face, axis)) * magnitude(rise);
  const Real spared = clamped(HALF * (entering - leaving), allowance);
  return enters ? entering - spared : leaving + spared;
}

// Returns start + twice the flux of phi - phi_P into the control volume through one side. With
// central differences, that is (inflow + 2 diffusivity / distance) (phi_nb - phi_P).
INLINE Real add_doubled_flux(Real start, Field field, int staggered, const Field velocity[AXES],
                             Cell cell, int axis, int side, Real diffusivity, Scheme scheme,
                             Central blend) {
  const Real central = (Real)blend.fraction;
  const Cell face = moved(cell, axis, side);
  const Real own = load(field, cell), inward = (Real)-outward(side);
  const Real rise = load(field, moved(cell, axis, outward(side))) - own;
  const Real diffusive = 2 * diffusivity * inverse_distance(staggered, face, axis);
  if (scheme == SCHEME_CENTRAL)
    return multiply_add(add_face_velocity(diffusive, inward, velocity, staggered, face, axis), rise,
                        start);
  const Real speed = face_velocity(velocity, staggered, face, axis);
  if (scheme == SCHEME_BLENDED) {
    const Real coeff = multiply_add(1 - central, magnitude(speed), diffusive + inward * speed);
    return multiply_add(coeff, rise, start);
  }
  if (scheme == SCHEME_VAN_LEER)
    return multiply_add(2 * inward * speed,
                        van_leer_face_value(field, staggered, face, axis, speed) - own,
                        multiply_add(diffusive, rise, start));
  const Real inflow = inward * speed;
  const Real limit =
      (Real)(2 * blend.fraction * blend.viscosity) * inverse_distance(staggered, face, axis);
  const Real central_part = clamped(inflow, limit), rest = inflow - central_part;
  const Real excess =
      quick_excess(field, staggered, cell, axis, side, inflow > 0, scheme, (Real)blend.slack);
  return multiply_add(rest + rest, excess, multiply_add(diffusive + central_part, rise, start));
}

// Returns -u . grad(phi) + div(diffusivity grad(phi)) at the point in `cell`. This is the
// conservative form minus phi div(u). The two agree once mass is conserved, and this one is stable
// before that.
INLINE Real transport_rate(Field field, int staggered, const Field velocity[AXES], Cell cell,
                           Real diffusivity, Scheme scheme, Central central) {
  Real twice = (Real)-0.0;
  FOR_EACH_AXIS(axis) {
    Real gain = (Real)-0.0;
    UNROLLED for (int side = 0; side < SIDES; side++) gain = add_doubled_flux(
        gain, field, staggered, velocity, cell, axis, side, diffusivity, scheme, central);
    twice = multiply_add(gain, inverse_extent(staggered, cell, axis), twice);
  }
  return HALF * twice;
}

// Returns one coefficient a_nb of the same rate with upwind convection, sum(a_nb (phi_nb - phi_P)).
// No coefficient is negative.
INLINE Real upwind_coeff(int staggered, const Field velocity[AXES], Cell cell, int axis, int side,
                         Real diffusivity) {
  const Cell face = moved(cell, axis, side);
  const Real speed = face_velocity(velocity, staggered, face, axis);
  const Real inflow = larger(side == SIDE_LOW ? speed : -speed, 0);
  return (inflow + diffusivity * inverse_distance(staggered, face, axis)) *
         inverse_extent(staggered, cell, axis);
}

INLINE Real divergence(const Field velocity[AXES], Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    const Real rise = load(velocity[axis], above(cell, axis)) - load(velocity[axis], cell);
    sum = multiply_add(rise, metric(INV_WIDTH, cell, axis), sum);
  }
  return sum;
}

INLINE Real mass_defect(const Field velocity[AXES], Field mass_source, Cell cell,
                        bool has_mass_source) {
  const Real outflow = divergence(velocity, cell);
  return has_mass_source ? outflow - load(mass_source, cell) : outflow;
}

INLINE Real laplacian(Field field, int staggered, Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    const Real low = face_slope(field, staggered, cell, axis);
    const Real high = face_slope(field, staggered, above(cell, axis), axis);
    sum += (high - low) * inverse_extent(staggered, cell, axis);
  }
  return sum * metric(FREE, cell, staggered);
}
