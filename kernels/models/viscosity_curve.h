// The viscosity of a generalised Newtonian fluid depends on the shear rate g = sqrt(2 S:S). One law
// covers the power law, Herschel & Bulkley's (1926) and Carreau's (1972):
//
//   nu = nu_inf + yield_stress / r + nu_1 (r / g_0)^(n - 1),   r = sqrt(g^2 + g_0^2)
//
// In Carreau's law, g_0 is the inverse of the time constant. In the other two it is a small rate
// that keeps the viscosity finite and above zero (Bercovier & Engelman 1980).
#pragma once

#include "base/elementary.h"

// The viscosities and the stress are divided by the density.
typedef struct {
  double at_infinity, yield_stress, at_rest; // nu_inf, yield_stress and nu_1
  double flow_index, least_rate;             // n and g_0
} ViscosityCurve;

INLINE double curve_viscosity(const ViscosityCurve *curve, double rate) {
  const double relative = rate / curve->least_rate, ratio = sqrt(1 + relative * relative);
  return curve->at_infinity + curve->yield_stress / (curve->least_rate * ratio) +
         curve->at_rest * power(ratio, curve->flow_index - 1);
}
