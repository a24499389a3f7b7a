// The law of the wall for a scalar: T+ = (phi_wall - phi) u_tau / flux, at a distance y+, for the
// molecular Prandtl or Schmidt number Pr.
#pragma once

#include "kernels/viscous/wall_law.h"

#define THERMAL_LOG_SLOPE 2.12

// A smooth wall, by Kader (1981). We keep it from exceeding the resistance of conduction, Pr y+.
//
//   T+ = Pr y+ exp(-G) + (2.12 ln(1 + y+) + beta) exp(-1 / G)
//   G = 0.01 (Pr y+)^4 / (1 + 5 Pr^3 y+),   beta = (3.85 Pr^(1/3) - 1.3)^2 + 2.12 ln(Pr)
INLINE double smooth_thermal_law(double y_plus, double prandtl) {
  const double conduction = prandtl * y_plus, square = conduction * conduction;
  const double blend = 0.01 * square * square / (1 + 5 * prandtl * prandtl * conduction);
  if (blend < 0.01) return conduction * exponential(-blend);
  const double root = 3.85 * power(prandtl, 1. / 3) - 1.3;
  const double outer = THERMAL_LOG_SLOPE * logarithm(prandtl * (1 + y_plus)) + root * root;
  return fmin(conduction * exponential(-fmin(blend, 100.)) + outer * exponential(-1 / blend),
              conduction);
}

// A fully rough wall, by Dipprey & Sabersky (1963). Form drag passes no heat, so the fluid between
// the grains adds a resistance of its own:
//
//   T+ = 2.12 ln(y / k) + 5.19 k+^0.2 Pr^0.44
//
// The logarithm has the origin of the velocity's, z0 = k / 28, so it holds below the grains too.
INLINE double rough_thermal_law(double y_plus, double roughness_plus, double prandtl) {
  const double at_grains = 5.19 * power(roughness_plus, 0.2) * power(prandtl, 0.44);
  return THERMAL_LOG_SLOPE * logarithm(1 + 28 * y_plus / roughness_plus) +
         fmax(at_grains - THERMAL_LOG_SLOPE * logarithm(28), 0.);
}

// Between Nikuradse's limits of smooth and fully rough flow, k+ = 5 and 70, the two laws are
// interpolated in ln(k+).
OUT_OF_LINE double thermal_law(double y_plus, double roughness_plus, double prandtl) {
  const double smooth = smooth_thermal_law(y_plus, prandtl);
  if (roughness_plus <= 5) return smooth;
  const double weight = fmin(logarithm(roughness_plus / 5) / logarithm(70. / 5), 1.);
  return smooth + weight * (rough_thermal_law(y_plus, roughness_plus, prandtl) - smooth);
}

// The heat transfer coefficient of turbulent natural convection, which does not depend on the
// wall's size. It is Churchill & Chu's (1975) correlation at high Rayleigh numbers, for the
// buoyancy b of the fluid at the wall and the diffusivity D:
//
//   h = 0.15 D (b / (nu D))^(1/3) / (1 + (0.492 / Pr)^(9/16))^(16/27)
OUT_OF_LINE double natural_transfer(double buoyancy, double viscosity, double diffusivity) {
  const double of_prandtl = power(1 + power(0.492 * diffusivity / viscosity, 9. / 16), 16. / 27);
  return 0.15 * diffusivity * power(buoyancy / (viscosity * diffusivity), 1. / 3) / of_prandtl;
}
