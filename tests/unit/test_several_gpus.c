// The choice of a rank's GPU and of its halos' path, which needs no GPU.
#include <stdlib.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "parallel/gpu_aware.h"
#include "support.h"

static int local_rank_in(char **variables) {
  char **const before = environ;
  environ = variables;
  const int rank = launcher_local_rank();
  environ = before;
  return rank;
}

#define LOCAL_RANK(...) local_rank_in((char *[]){__VA_ARGS__, NULL})

static void the_innermost_launcher_gives_the_local_rank(void **state) {
  (void)state;
  assert_int_equal(LOCAL_RANK("SLURM_LOCALID=3", "SLURM_STEP_NUM_TASKS=8"), 3);
  assert_int_equal(LOCAL_RANK("SLURM_LOCALID=0", "SLURM_STEP_NUM_TASKS=2",
                              "OMPI_COMM_WORLD_LOCAL_RANK=2", "OMPI_COMM_WORLD_SIZE=8"),
                   2);
  assert_int_equal(LOCAL_RANK("SLURM_LOCALID=0", "SLURM_STEP_NUM_TASKS=2", "MPI_LOCALRANKID=1"), 1);
  assert_int_equal(LOCAL_RANK("PALS_LOCAL_RANKID=0"), 0);
}

static void a_single_rank_has_no_local_rank(void **state) {
  (void)state;
  assert_int_equal(LOCAL_RANK("HOME=/"), NOT_TOLD);
  assert_int_equal(LOCAL_RANK("SLURM_LOCALID=0", "SLURM_NTASKS=8"), NOT_TOLD);
  assert_int_equal(LOCAL_RANK("SLURM_LOCALID=0", "SLURM_STEP_NUM_TASKS=1"), NOT_TOLD);
  assert_int_equal(LOCAL_RANK("OMPI_COMM_WORLD_LOCAL_RANK=0", "OMPI_COMM_WORLD_SIZE=1"), NOT_TOLD);
  assert_int_equal(LOCAL_RANK("MPI_LOCALRANKID=", "PALS_LOCAL_RANKID=-2"), NOT_TOLD);
}

// Each letter is a GPU.
static GpuView view_of(char own, const char *visible) {
  GpuView view = {.own = {{[DEVICE_UUID_BYTES - 1] = own}}};
  for (; *visible; visible++)
    view.visible.items[view.visible.count++] = (GpuId){{[DEVICE_UUID_BYTES - 1] = *visible}};
  return view;
}

static void gpus_that_a_scheduler_hides_are_noticed(void **state) {
  (void)state;
  assert_true(gpus_see_each_other((GpuView[]){view_of('a', "abc"), view_of('b', "ba")}, 2));
  assert_true(gpus_see_each_other((GpuView[]){view_of('a', "a"), view_of('a', "a")}, 2));
  assert_true(gpus_see_each_other((GpuView[]){view_of('a', "a")}, 1));
  assert_false(gpus_see_each_other((GpuView[]){view_of('a', "a"), view_of('b', "b")}, 2));
  assert_false(gpus_see_each_other((GpuView[]){view_of('a', "ab"), view_of('d', "cd")}, 2));
  assert_false(gpus_see_each_other((GpuView[]){view_of('a', "ab"), view_of('b', "b")}, 2));
}

static bool says_yes(void) { return true; }
static bool says_no(void) { return false; }
static bool aborts(void) { abort(); }

static void halos_skip_the_host_only_where_that_is_safe(void **state) {
  (void)state;
  assert_true(halos_may_skip_host(NULL, true, true, says_yes));
  assert_true(halos_may_skip_host("", true, true, says_yes));
  assert_false(halos_may_skip_host(NULL, true, true, says_no));
  assert_false(halos_may_skip_host(NULL, true, false, aborts));
  assert_false(halos_may_skip_host(NULL, false, true, aborts));
  assert_false(halos_may_skip_host("0", true, true, aborts));
  assert_true(halos_may_skip_host("1", false, false, aborts));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_innermost_launcher_gives_the_local_rank),
      cmocka_unit_test(a_single_rank_has_no_local_rank),
      cmocka_unit_test(gpus_that_a_scheduler_hides_are_noticed),
      cmocka_unit_test(halos_skip_the_host_only_where_that_is_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
