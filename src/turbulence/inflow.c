#include "turbulence/inflow.h"

// The intensity, and the mixing length over the flow's length, of a developed flow in a duct.
static const double DUCT_INTENSITY = 0.05, DUCT_LENGTH = 0.07;

// Slower inflow, as next to a wall, has the turbulence of this fraction of the flow's speed.
static const double LEAST_SPEED = 1e-3;

// k = 3/2 (intensity speed)^2,   nu_t = C_mu^(1/4) sqrt(k) length,   with C_mu = 0.09
static TurbulenceLevel level_of(double intensity, double speed, double length) {
  const double energy = 1.5 * intensity * speed * intensity * speed;
  return (TurbulenceLevel){energy, sqrt(0.3 * energy) * length};
}

TurbulenceLevel ambient_turbulence(const Case *config) {
  return level_of(DUCT_INTENSITY, config->scales.speed, DUCT_LENGTH * config->scales.length);
}

static double given_or(BCEvaluator *evaluator, Formula *formula, const double position[AXES],
                       double fallback) {
  return formula ? evaluator_value(evaluator, formula, position, true) : fallback;
}

TurbulenceLevel inlet_turbulence(BCEvaluator *evaluator, const Boundary *inlet,
                                 const double position[AXES], double speed) {
  const FlowScales scales = evaluator->config->scales;
  return level_of(
      given_or(evaluator, inlet->turbulence_intensity, position, DUCT_INTENSITY),
      fmax(speed, LEAST_SPEED * scales.speed),
      given_or(evaluator, inlet->turbulence_length, position, DUCT_LENGTH * scales.length));
}
