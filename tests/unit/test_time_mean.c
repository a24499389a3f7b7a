// The mean of a signal over time, and its sampling error.
#include "base/hash.h"
#include "results/time_mean.h"
#include "support.h"

static double uniform(uint64_t *count) { return (double)(scramble(++*count) >> 11) * 0x1p-53; }

// An Ornstein-Uhlenbeck process of unit variance and correlation time, at uneven steps.
static MeanEstimate sample_process(double duration, uint64_t *count) {
  TimeMean mean = {0};
  double value = sqrt(12) * (uniform(count) - 0.5);
  while (mean.duration < duration) {
    const double step = 0.02 + 0.16 * uniform(count), kept = exp(-step);
    value = kept * value + sqrt(12 * (1 - kept * kept)) * (uniform(count) - 0.5);
    time_mean_add(&mean, 1e5 + value, step);
  }
  return time_mean_estimate(&mean);
}

// The variance of that process's mean over a time T is 2 (T - 1) / T^2.
static void the_error_of_a_correlated_signal_is_the_exact_one(void **state) {
  (void)state;
  enum { TRIALS = 400 };
  const double duration = 300, exact = sqrt(2 * (duration - 1)) / duration;
  uint64_t count = 0;
  double squares = 0, covered = 0, too_short = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    const MeanEstimate found = sample_process(duration, &count);
    squares += found.error * found.error;
    covered += fabs(found.mean - 1e5) < 2 * found.error;
    too_short += found.is_too_short;
  }
  print_message("error %.4f of the exact one; %.3f within two errors\n",
                sqrt(squares / TRIALS) / exact, covered / TRIALS);
  assert_close(sqrt(squares / TRIALS) / exact, 1, 0.05);
  assert_below(0.9, covered / TRIALS);
  assert_close(too_short, 0, 0);
}

static void a_window_of_few_correlation_times_is_too_short(void **state) {
  (void)state;
  uint64_t count = 0;
  double too_short = 0;
  for (int trial = 0; trial < 100; trial++) too_short += sample_process(10, &count).is_too_short;
  assert_below(70, too_short);
}

static void a_constant_has_no_error_whatever_its_weights(void **state) {
  (void)state;
  TimeMean mean = {0};
  time_mean_add(&mean, 0.3, 1e-200);
  time_mean_add(&mean, NAN, 1);
  time_mean_add(&mean, 0.3, 2);
  const MeanEstimate found = time_mean_estimate(&mean);
  assert_true(found.mean == 0.3 && found.error == 0 && found.duration == 2 && !found.is_too_short);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_error_of_a_correlated_signal_is_the_exact_one),
      cmocka_unit_test(a_window_of_few_correlation_times_is_too_short),
      cmocka_unit_test(a_constant_has_no_error_whatever_its_weights),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
