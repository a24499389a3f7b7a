#include "rk3/tolerances.h"

#include <math.h>

// The last stage removes the divergence that an inner stage leaves, so an inner stage may leave
// INNER_STAGE_FACTOR times the tolerance. That disturbs the pressure, so the factor falls to 1 at
// TIGHT_TOLERANCE.
static const double INNER_STAGE_FACTOR = 100, TIGHT_TOLERANCE = 1e-8;

// The V-cycles aim below the tolerance, because their residual is only an estimate.
static const double SAFETY_FACTOR = 0.95;

// With one V-cycle a stage, pressure extrapolation is stable for convergence factors from -0.4 to
// 0.75. Outside that range the pressure oscillates from step to step, as far as the tolerance
// allows. So above this factor, as at a thin wall, all stages aim at the tolerance over the inner
// factor.
static const double SLOW_CONVERGENCE = 0.6;

// These two are multiples of the divergence tolerance.
static const double DIFFUSION_FACTOR = 30, COUPLING_FACTOR = 1000;

static const double LOOSEST_DIFFUSION_REDUCTION = 1e-3;

double tolerance_of_rounding(Precision precision) {
  return precision == PRECISION_DOUBLE ? 1e-13 : 1e-7;
}

double tolerance_of_divergence(const Case *config, Step step) {
  return config->solver.divergence_tolerance / step.full_dt;
}

double tolerance_of_stage(const Case *config, Step step, bool is_last, double convergence_factor) {
  const double inner =
      fmin(fmax(config->solver.divergence_tolerance / TIGHT_TOLERANCE, 1), INNER_STAGE_FACTOR);
  const double factor = convergence_factor > SLOW_CONVERGENCE ? SAFETY_FACTOR / inner
                        : is_last                             ? SAFETY_FACTOR
                                                              : inner;
  return factor * tolerance_of_divergence(config, step);
}

double tolerance_of_projection(const Case *config, const TransientTuning *tuning) {
  const double rounding = tolerance_of_rounding(config->solver.precision);
  return tuning->has_exact_start ? rounding : fmax(config->solver.divergence_tolerance, rounding);
}

double tolerance_of_diffusion(const Case *config) {
  return fmin(DIFFUSION_FACTOR * config->solver.divergence_tolerance, LOOSEST_DIFFUSION_REDUCTION);
}

double tolerance_of_scalar_diffusion(const Case *config) {
  return fmin(config->solver.divergence_tolerance, LOOSEST_DIFFUSION_REDUCTION);
}

double tolerance_of_coupling(const Case *config) {
  return COUPLING_FACTOR * config->solver.divergence_tolerance;
}
