// The statistics of synthetic eddies, from samples that lie far apart.
#include "inflow/synthetic_eddies.h"
#include "support.h"

#include <math.h>

enum { SAMPLES = 20000 };

static const double LENGTH = 0.1, PERIOD = 0.6, DRIFT[AXES] = {2, 0, 0};

static SyntheticEddies eddies_of(uint64_t seed) {
  double nodes[] = {0, 0.5 * PERIOD, PERIOD};
  const Grid grid = {{{2, nodes, false}, {2, nodes, false}, {2, nodes, true}}};
  return synthetic_eddies_of(&grid, LENGTH, DRIFT, seed);
}

// The velocity at a sample point that is moved along an axis.
static double sample(const SyntheticEddies *eddies, int n, int component, int axis, double shift) {
  double position[AXES] = {0, 0.0371 * (n % 101), 0.013 * n};
  position[axis] += shift;
  return synthetic_eddies_velocity(eddies, position, 0.173 * n, component);
}

static double covariance(const SyntheticEddies *eddies, int one, int other, double shift) {
  double sum = 0;
  for (int n = 0; n < SAMPLES; n++)
    sum += sample(eddies, n, one, 0, 0) * sample(eddies, n, other, one, shift);
  return sum / SAMPLES;
}

static void the_stresses_are_isotropic_with_unit_variance(void **state) {
  (void)state;
  const SyntheticEddies eddies = eddies_of(1);
  for (int axis = 0; axis < AXES; axis++) {
    assert_close(covariance(&eddies, axis, axis, 0), 1, 0.04);
    assert_close(covariance(&eddies, axis, (axis + 1) % AXES, 0), 0, 0.03);
  }
}

static void the_integral_length_is_the_given_one(void **state) {
  (void)state;
  const SyntheticEddies eddies = eddies_of(2);
  const double step = 0.5 * LENGTH;
  double integral = 0.5 * step;
  for (int n = 1; n * step < 2 * eddies.radius; n++)
    integral += step * covariance(&eddies, 1, 1, n * step);
  assert_close(integral / LENGTH, 1, 0.05);
}

static void there_is_no_divergence(void **state) {
  (void)state;
  const SyntheticEddies eddies = eddies_of(3);
  const double step = 1e-5 * LENGTH;
  for (int n = 0; n < 100; n++) {
    double divergence = 0;
    for (int axis = 0; axis < AXES; axis++)
      divergence += sample(&eddies, n, axis, axis, step) - sample(&eddies, n, axis, axis, -step);
    assert_below(fabs(divergence) / (2 * step) * LENGTH, 1e-4);
  }
}

static void they_drift_and_repeat_along_a_periodic_axis(void **state) {
  (void)state;
  const SyntheticEddies eddies = eddies_of(4);
  for (int n = 0; n < 100; n++) {
    const double z = 0.01 * n;
    assert_close(
        synthetic_eddies_velocity(&eddies, (double[AXES]){0, 0.2, z}, 0, 1),
        synthetic_eddies_velocity(&eddies, (double[AXES]){DRIFT[0], 0.2, z + PERIOD}, 1, 1), 1e-12);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_stresses_are_isotropic_with_unit_variance),
      cmocka_unit_test(the_integral_length_is_the_given_one),
      cmocka_unit_test(there_is_no_divergence),
      cmocka_unit_test(they_drift_and_repeat_along_a_periodic_axis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
