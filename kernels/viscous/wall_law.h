// The law of the wall, from the viscous sublayer to the logarithmic layer, by Spalding (1961):
//
//   y+ = Y(u+) = u+ + exp(-kappa B) (exp(x) - 1 - x - x^2 / 2 - x^3 / 6 - x^4 / 24),   x = kappa u+
//
// The stress is constant, so the eddy viscosity is nu (dY/du+ - 1). Roughness of the sand-grain
// height k lowers the logarithmic law by Colebrook's (1939) shift. It does so by moving the origin
// of the smooth law (Rotta 1962), which holds for cells smaller than the roughness too:
//
//   y+ = Y(u+ + shift) - Y(shift),   shift = ln(1 + 0.3 k+) / kappa
//
// A fully rough wall thus has u+ = ln(1 + y / z0) / kappa, with z0 = k / 28.
#pragma once

#include "base/elementary.h"

#define KARMAN 0.41
#define SPALDING_FACTOR 0.11859985678092198 // exp(-kappa B), with B = 5.2
#define COLEBROOK_FACTOR 0.3

typedef struct {
  double y_plus, slope; // Y and dY/du+
} SpaldingPoint;

INLINE SpaldingPoint spalding(double u_plus) {
  const double x = KARMAN * u_plus, square = x * x;
  const double tail = x < 0.1 ? square * square / 24 * (1 + x / 5 * (1 + x / 6 * (1 + x / 7)))
                              : exponential_minus_one(x) - x - square * (0.5 + x / 6);
  const SpaldingPoint point = {u_plus + SPALDING_FACTOR * (tail - square * square / 24),
                               1 + KARMAN * SPALDING_FACTOR * tail};
  return point;
}

INLINE double roughness_shift(double roughness_plus) {
  return roughness_plus > 0 ? logarithm(1 + COLEBROOK_FACTOR * roughness_plus) / KARMAN : 0;
}

enum { MOST_NEWTON_STEPS = 30 };

// The error after a step of Newton's method that is this small, relative to u+, is its square.
#define LAST_NEWTON_STEP 1e-5

// Takes a step that leaves at least a quarter of u+, and returns whether it was the last.
INLINE bool take_newton_step(double *u_plus, double step) {
  *u_plus = fmax(*u_plus + step, 0.25 * *u_plus);
  return fabs(step) < LAST_NEWTON_STEP * *u_plus;
}

// Solves Y(u+) = y+, by Newton's method for ln Y.
INLINE double spalding_inverse(double y_plus) {
  if (y_plus < 0.01) return y_plus;
  double u_plus = fmin(y_plus, logarithm(1 + y_plus / SPALDING_FACTOR) / KARMAN);
  for (int n = 0; n < MOST_NEWTON_STEPS; n++) {
    const SpaldingPoint point = spalding(u_plus);
    if (take_newton_step(&u_plus, logarithm(y_plus / point.y_plus) * point.y_plus / point.slope))
      break;
  }
  return u_plus;
}

// Returns u_tau for the speed at a distance from the wall. It solves u+ y+ = speed distance / nu,
// by Newton's method for the logarithm of both sides.
OUT_OF_LINE double friction_velocity(double speed, double distance, double roughness,
                                     double viscosity) {
  const double reynolds = speed * distance / viscosity;
  if (!(reynolds > 1e-8)) return sqrt(viscosity * speed / distance);
  double u_plus = fmin(sqrt(reynolds), logarithm(1 + reynolds) / KARMAN);
  for (int n = 0; n < MOST_NEWTON_STEPS; n++) {
    const double roughness_plus = roughness * speed / (viscosity * u_plus);
    const double shift = roughness_shift(roughness_plus);
    const double excess = COLEBROOK_FACTOR * roughness_plus;
    const SpaldingPoint outer = spalding(u_plus + shift), inner = spalding(shift);
    const double y_plus = outer.y_plus - inner.y_plus;
    const double slope =
        outer.slope - (outer.slope - inner.slope) * excess / (KARMAN * u_plus * (1 + excess));
    const double step = logarithm(reynolds / (u_plus * y_plus)) / (1 / u_plus + slope / y_plus);
    if (take_newton_step(&u_plus, step)) break;
  }
  return speed / u_plus;
}

typedef struct {
  double u_plus;
  double origin_plus;     // Y(shift)
  double viscosity_ratio; // (nu + nu_t) / nu
} LawPoint;

OUT_OF_LINE LawPoint wall_law_at(double y_plus, double roughness_plus) {
  const double shift = roughness_shift(roughness_plus), origin = spalding(shift).y_plus;
  const double shifted = spalding_inverse(y_plus + origin);
  const LawPoint point = {shifted - shift, origin, spalding(shifted).slope};
  return point;
}
