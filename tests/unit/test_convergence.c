// The steady solver's convergence monitor, on made-up sequences.
#include "convergence/monitor.h"
#include "support.h"

static void the_error_is_the_sum_of_the_changes_to_come(void **state) {
  (void)state;
  const double rates[] = {0.5, 0.9, 0.99};
  for (int n = 0; n < COUNT_OF(rates); n++) {
    ConvergenceMonitor monitor = {0};
    for (int cycle = 1; cycle <= 10; cycle++)
      monitor_record(&monitor, pow(rates[n], cycle - 1) - pow(rates[n], cycle), 1, 1);
    assert_close(monitor_iteration_error(&monitor), pow(rates[n], 10), 1e-10);
  }
}

static void one_lucky_cycle_does_not_hide_a_slow_rate(void **state) {
  (void)state;
  ConvergenceMonitor monitor = {0};
  for (int cycle = 0; cycle < 6; cycle++) monitor_record(&monitor, 1, 1, 1);
  monitor_record(&monitor, 0.3, 1, 1);
  assert_true(monitor_iteration_error(&monitor) > 0.8);
}

static void the_quickest_method_is_kept_only_while_it_is_quick(void **state) {
  (void)state;
  ConvergenceMonitor quick = {0}, slow = {0};
  for (int cycle = 0; cycle < 6; cycle++) {
    monitor_record(&quick, 1, pow(0.7, cycle), 1);
    monitor_record(&slow, 1, pow(0.9, cycle), 1);
    assert_false(monitor_is_stalled(&quick));
  }
  assert_true(monitor_is_stalled(&slow));
}

static void the_second_method_stalls_only_at_a_standstill(void **state) {
  (void)state;
  ConvergenceMonitor falling = {.rung = 1}, still = {.rung = 1};
  for (int cycle = 0; cycle < 100; cycle++) {
    monitor_record(&falling, 1, pow(0.9, cycle), 1);
    monitor_record(&still, 1, 1, 1);
    assert_false(monitor_is_stalled(&falling));
  }
  assert_true(monitor_is_stalled(&still));
  assert_true(monitor_is_diverging(&still, NAN) && monitor_is_diverging(&still, 1e3) &&
              !monitor_is_diverging(&still, 2));
}

static void backing_off_ends_on_a_single_grid(void **state) {
  (void)state;
  ConvergenceMonitor monitor = {0};
  assert_true(monitor_settings(&monitor, 0).uses_coarse_levels);
  while (monitor_back_off(&monitor))
    assert_true(monitor_settings(&monitor, 0.99).relaxation < 0.99);
  assert_false(monitor_settings(&monitor, 0).uses_coarse_levels);
  assert_true(monitor_uses_pseudo_time(&monitor));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_error_is_the_sum_of_the_changes_to_come),
      cmocka_unit_test(one_lucky_cycle_does_not_hide_a_slow_rate),
      cmocka_unit_test(the_quickest_method_is_kept_only_while_it_is_quick),
      cmocka_unit_test(the_second_method_stalls_only_at_a_standstill),
      cmocka_unit_test(backing_off_ends_on_a_single_grid),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
