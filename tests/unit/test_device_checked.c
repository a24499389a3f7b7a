// The checked build catches what it promises to.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grid/field_io.h"
#include "grid/workspace.h"
#include "kernels/multigrid/table.h"
#include "support.h"

static void fresh_memory_is_nan(void **state) {
  const Level *level = make_level(*state, (LevelRecipe){{5, 4, 4}});
  const Box corner = {{0, 0, 0}, {1, 1, 1}};
  double wide = 0;
  float narrow = 0;
  if (!box_contains(level->owned, corner.lo)) return;
  field_download(level, level_field(level, PRECISION_DOUBLE), corner, &wide);
  field_download(level, level_field(level, PRECISION_SINGLE), corner, &narrow);
  assert_true(isnan(wide) && isnan(narrow));
}

// Reads each cell's neighbours, over a box that reaches `layers` into the halo on one side. Along x
// the memory beyond the halo is the field's own, so only the check can notice.
static void read_neighbours(const Level *level, int layers) {
  Field field = level_field(level, PRECISION_SINGLE);
  level_fill(level, &field, 1, 0);
  Sweep sweep = level_sweep(level, PRECISION_SINGLE);
  sweep.box.hi[0] += layers;
  const PressureResidual args = {
      .equation = {.d_coeff = {field, field, field}, .defect = field, .correction = field},
      .residual = level_field(level, PRECISION_SINGLE)};
  launch_pressure_residual(level->device, sweep, &args);
}

static void read_beyond_the_halo(void *level) { read_neighbours(level, 1); }

static void assert_aborts(void (*misuse)(void *), void *argument) {
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    if (signal(SIGABRT, SIG_DFL) != SIG_ERR) misuse(argument);
    _exit(0);
  }
  int ending;
  assert_int_equal(waitpid(child, &ending, 0), child);
  assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGABRT);
}

static void borrow_as_second(void *workspace) {
  workspace_borrow(workspace, SCRATCH_VECTOR, "second");
}

static void return_as_second(void *workspace) {
  workspace_return(workspace, SCRATCH_VECTOR, "second");
}

static void scratch_fields_have_one_user_at_a_time(void **state) {
  (void)state;
  const Field fields[AXES] = {0};
  Workspace workspace = {0};
  assert_aborts(borrow_as_second, &workspace);
  workspace_adopt(&workspace, SCRATCH_VECTOR, fields);
  assert_aborts(return_as_second, &workspace);
  assert_ptr_equal(workspace_borrow(&workspace, SCRATCH_VECTOR, "first"), fields);
  assert_aborts(borrow_as_second, &workspace);
  assert_aborts(return_as_second, &workspace);
  workspace_return(&workspace, SCRATCH_VECTOR, "first");
  borrow_as_second(&workspace);
  return_as_second(&workspace);
}

// This one comes last, since a GPU is of no more use to the process after it.
static void reaching_beyond_the_halo_is_stopped(void **state) {
  Rig *rig = *state;
  const Level *level = make_level(rig, (LevelRecipe){{8, 4, 4}});
  read_neighbours(level, 0);
  assert_succeeds(device_status(&rig->device, &rig->error));
  if (rig->device.kind == DEVICE_CPU) {
    assert_aborts(read_beyond_the_halo, (void *)level);
    return;
  }
  read_neighbours(level, 1);
  assert_int_equal(device_status(&rig->device, &rig->error), STATUS_SYSTEM);
  device_close(&rig->device);
  rig->device = (Device){.kind = DEVICE_PLAN};
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fresh_memory_is_nan),
      cmocka_unit_test(scratch_fields_have_one_user_at_a_time),
      cmocka_unit_test(reaching_beyond_the_halo_is_stopped),
  };
  return FLOWSOLVE_CHECKED ? run_on_device(argc, argv, tests, COUNT_OF(tests)) : EXIT_SKIPPED;
}
