// The steady solver's judgement, on made-up sequences.
#include "flow/watch.h"
#include "support.h"

static void the_error_is_the_sum_of_the_changes_to_come(void **state) {
  (void)state;
  const double rates[] = {0.5, 0.9, 0.99};
  for (int n = 0; n < COUNT_OF(rates); n++) {
    Watch watch = {0};
    for (int cycle = 1; cycle <= 10; cycle++)
      watch_record(&watch, pow(rates[n], cycle - 1) - pow(rates[n], cycle), 1);
    assert_close(watch_error(&watch), pow(rates[n], 10), 1e-10);
  }
}

static void one_lucky_cycle_does_not_hide_a_slow_rate(void **state) {
  (void)state;
  Watch watch = {0};
  for (int cycle = 0; cycle < 6; cycle++) watch_record(&watch, 1, 1);
  watch_record(&watch, 0.3, 1);
  assert_true(watch_error(&watch) > 0.8);
}

static void only_a_standstill_counts_as_a_stall(void **state) {
  (void)state;
  Watch falling = {0}, still = {0};
  for (int cycle = 0; cycle < 100; cycle++) {
    watch_record(&falling, 1, pow(0.9, cycle));
    watch_record(&still, 1, 1);
    assert_false(watch_is_stalled(&falling));
  }
  assert_true(watch_is_stalled(&still));
  assert_true(watch_rejects(&still, NAN) && watch_rejects(&still, 1e3) &&
              !watch_rejects(&still, 2));
}

static void backing_off_ends_on_a_single_grid(void **state) {
  (void)state;
  Watch watch = {0};
  assert_int_equal(watch_tactics(&watch, 0).levels_left_out, 0);
  while (watch_back_off(&watch)) assert_true(watch_tactics(&watch, 0.99).relaxation < 0.99);
  assert_int_equal(watch_tactics(&watch, 0).levels_left_out, MAX_LEVELS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_error_is_the_sum_of_the_changes_to_come),
      cmocka_unit_test(one_lucky_cycle_does_not_hide_a_slow_rate),
      cmocka_unit_test(only_a_standstill_counts_as_a_stall),
      cmocka_unit_test(backing_off_ends_on_a_single_grid),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
