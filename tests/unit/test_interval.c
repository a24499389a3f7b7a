// The time between checkpoints.
#include "app/checkpoint_interval.h"
#include "support.h"

static void checkpoints_take_a_hundredth_of_the_time_within_limits(void **state) {
  (void)state;
  const CheckpointSettings unset = {0};
  assert_close(checkpoint_interval(&unset, 0), 60, 0);
  assert_close(checkpoint_interval(&unset, 3), 300, 0);
  assert_close(checkpoint_interval(&unset, 100), 900, 0);
}

static void a_given_interval_is_kept(void **state) {
  (void)state;
  assert_close(checkpoint_interval(&(CheckpointSettings){.every_minutes = 0.5}, 3), 30, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(checkpoints_take_a_hundredth_of_the_time_within_limits),
      cmocka_unit_test(a_given_interval_is_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
