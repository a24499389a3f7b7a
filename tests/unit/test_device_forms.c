// A kernel runs only in the forms that its table lists.
#include "kernels/fields/table.h"
#include "support.h"

static void assert_fails_by_name(Rig *rig, const char *kernel) {
  assert_int_equal(device_status(&rig->device, &rig->error), STATUS_SYSTEM);
  assert_non_null(strstr(rig->error.message, kernel));
  rig->device.status = STATUS_OK;
}

static void a_variant_that_is_not_listed_fails(void **state) {
  Rig *rig = *state;
  const Fill args = {.to = device_field(&rig->device, 4, PRECISION_DOUBLE), .value = 1};
  const Sweep sweep = sweep_over_list(4, PRECISION_DOUBLE);
  launch_fill(&rig->device, sweep, &args);
  assert_succeeds(device_status(&rig->device, &rig->error));
  launch_fill(&rig->device, with_variant(sweep, WITH_IB), &args);
  assert_fails_by_name(rig, "fill");
}

static void a_precision_that_is_not_listed_fails(void **state) {
  Rig *rig = *state;
  launch_anderson_fold(&rig->device, sweep_over_list(4, PRECISION_DOUBLE), &(AndersonFields){0});
  assert_fails_by_name(rig, "anderson_fold");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_variant_that_is_not_listed_fails),
      cmocka_unit_test(a_precision_that_is_not_listed_fails),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
