// A variant selects one compiled form of a kernel, in which it is a constant: the compiler removes
// the terms and the loads that the form does not need. All kernels share this one encoding. A
// variant is the bitwise or of at most one axis, at most one scheme, and any of the flags.
#pragma once

#include "base/box.h"
#include "kernels/scheme.h"

enum { AXIS_BITS = 3, SCHEME_SHIFT = 2, SCHEME_BITS = 7 << SCHEME_SHIFT };

#define ON_AXIS(axis) ((axis) + 1)
#define BY_SCHEME(scheme) (((int)(scheme) + 1) << SCHEME_SHIFT)

enum {
  PLAIN = 0,

  // Optional terms, and the fields that they read.
  WITH_SOURCE = 1 << 5,      // a momentum source that varies in space
  WITH_IB = 1 << 6,          // the immersed boundary's apertures and wall coefficients
  WITH_SOLIDS = 1 << 7,      // solid cells and cut cells, which count less or not at all
  WITH_MASS_SOURCE = 1 << 8, // the right-hand side of continuity, in moving solids
  WITH_FACE_COEFFS = 1 << 9, // a diffusion coefficient for each face
  WITH_EDDY_VISCOSITY = 1 << 10,
  WITH_CONVECTION = 1 << 11,    // in a linear system
  WITH_PRESSURE_RATE = 1 << 12, // dp/dt is treated like p

  // Relaxation and grid transfers.
  ZERO_GUESS = 1 << 13,  // the initial guess is zero, and is not read
  WITH_NORM = 1 << 14,   // a norm is found too, such as the largest residual
  ACCUMULATE = 1 << 15,  // the result is added to a field
  WEIGHTED = 1 << 16,    // a field multiplies the result
  FROM_SINGLE = 1 << 17, // the input is in single precision

  // The projection.
  FULL_PRECISION = 1 << 18, // the divergence and the potential are Real, and not single
  UPDATE_VELOCITY = 1 << 19,
  UPDATE_PRESSURE = 1 << 20,

  FOR_SCALAR = 1 << 21, // one scalar, in place of the velocity and the pressure

  // A tuned loop adds INTERIOR_X << axis where a stencil meets no boundary along that axis.
  INTERIOR_X = 1 << 22,
  INTERIOR = 7 * INTERIOR_X,

  WITH_OUTLET_CELLS = 1 << 25, // in the pressure equation, for outlets inside the box

  // Only tables use these two, for a form that is never launched in the other precision.
  SINGLE_ONLY = 1 << 29,
  DOUBLE_ONLY = 1 << 30,
};

// NO_AXIS if the variant has none.
INLINE int variant_axis(int variant) { return (variant & AXIS_BITS) - 1; }

INLINE Scheme variant_scheme(int variant) {
  return (Scheme)(((variant & SCHEME_BITS) >> SCHEME_SHIFT) - 1);
}
