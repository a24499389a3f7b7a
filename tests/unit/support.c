#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "grid/field_io.h"
#include "launch/process.h"
#include "parallel/gpu_aware.h"
#include "run/device_select.h"
#include "simulations.h"

void check_between(const char *name, double value, double low, double high, const char *file,
                   int line) {
  if (value >= low && value <= high) return;
  print_error("%s:%d: %s is %.9g, which is not in [%.9g, %.9g]\n", file, line, name, value, low,
              high);
  _fail(file, line);
}

static int close_rig(void **state) {
  Rig *rig = *state;
  const Status status = device_status(&rig->device, &rig->error);
  if (status != STATUS_OK) fprintf(stderr, "%s\n", rig->error.message);
  release_simulations(rig);
  device_close(&rig->device);
  arena_release(&rig->arena);
  return (int)status;
}

static int run_one(World *world, DeviceKind kind, struct CMUnitTest test) {
  Rig rig = {.world = world};
  if (device_open(&rig.device, kind, 0, 1, &rig.error) != STATUS_OK) {
    fprintf(stderr, "%s\n", rig.error.message);
    return 1;
  }
  test.initial_state = &rig;
  test.teardown_func = close_rig;
  return _cmocka_run_group_tests(test.name, &test, 1, NULL, NULL);
}

int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, int count) {
  const DeviceKind kind = argc > 1 && strcmp(argv[1], "gpu") == 0 ? DEVICE_GPU : DEVICE_CPU;
  World world;
  Error error;
  if (kind == DEVICE_GPU && device_count_gpus(&error) == 0) {
    fprintf(stderr, "no GPU: %s\n", error.message);
    return getenv("FLOWSOLVE_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED;
  }
  if (kind == DEVICE_GPU) (void)driver_start(0);
  // A rank that only returned from a failed test would leave the others waiting.
  if (setenv("CMOCKA_TEST_ABORT", "1", 1) != 0) return EXIT_FAILURE;
  if (process_start(&world, &error) != STATUS_OK) return EXIT_FAILURE;
  world.is_gpu_aware = kind == DEVICE_GPU && mpi_is_gpu_aware();
  int failures = 0;
  for (int n = 0; n < count; n++) failures += run_one(&world, kind, tests[n]) != 0;
  process_finish(&world);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

GridAxis make_axis(int64_t cells, bool periodic, Spacing spacing, Arena *arena) {
  Error error;
  GridAxis axis = {cells, arena_alloc(arena, cells + 1, sizeof(double), &error), periodic};
  assert_non_null(axis.nodes);
  assert_succeeds(spacing_place_nodes(&axis, &spacing, 0, 1, &error));
  return axis;
}

Level *make_level(Rig *rig, LevelRecipe recipe) {
  const Spacing spacing = {recipe.stretching > 0 ? SPACING_TANH : SPACING_UNIFORM,
                           {recipe.stretching}};
  LevelShape shape = {.halo_depth = recipe.halo_depth ? recipe.halo_depth : 1};
  int parts[AXES] = {0};
  for (int axis = 0; axis < AXES; axis++) {
    shape.grid.axis[axis] =
        make_axis(recipe.cells[axis], recipe.periodic[axis], spacing, &rig->arena);
    for (int64_t node = 0; recipe.size[axis] > 0 && node <= recipe.cells[axis]; node++)
      shape.grid.axis[axis].nodes[node] *= recipe.size[axis];
    shape.ends[axis] = (AxisEnds){.no_slip = {!recipe.periodic[axis], !recipe.periodic[axis]}};
    if (recipe.split_axis != NO_AXIS)
      parts[axis] = axis == recipe.split_axis ? rig->world->ranks : 1;
  }
  if (recipe.split_axis == NO_AXIS)
    assert_succeeds(
        partition_choose(recipe.cells, recipe.periodic, rig->world->ranks, parts, &rig->error));
  assert_succeeds(
      partition_evenly(&shape.partition, recipe.cells, parts, &rig->arena, &rig->error));
  Level *level = arena_alloc(&rig->arena, 1, sizeof *level, &rig->error);
  assert_non_null(level);
  assert_succeeds(level_create(level, &shape, rig->world, &rig->device, &rig->arena, &rig->error));
  return level;
}

static void *take_values(Arena *arena, Box box) {
  void *values = arena_alloc(arena, box_cells(box), sizeof(double), &(Error){0});
  assert_non_null(values);
  return values;
}

void set_field(const Level *level, Field field, Box box, CellValue *value, const void *context) {
  enum { SLAB_CELLS = 1 << 20 };
  const int64_t planes = SLAB_CELLS / (box_extent(box, 0) * box_extent(box, 1) + 1) + 1;
  Arena arena = {0};
  void *values =
      take_values(&arena, box_with_range(box, 2, 0, min_int(planes, box_extent(box, 2))));
  for (int64_t z = box.lo[2]; z < box.hi[2]; z += planes) {
    const Box slab = box_with_range(box, 2, z, min_int(z + planes, box.hi[2]));
#pragma omp parallel for num_threads(level->world->threads) if (box_cells(slab) > SLAB_CELLS)
    for (int64_t position = 0; position < box_cells(slab); position++) {
      int64_t at[AXES];
      box_cell(slab, position, at);
      if (field.precision == PRECISION_DOUBLE)
        ((double *)values)[position] = value(context, at);
      else
        ((float *)values)[position] = (float)value(context, at);
    }
    field_upload(level, field, slab, values);
  }
  arena_release(&arena);
}

void assert_field(const Level *level, Field field, Box box, CellValue *value, const void *context,
                  double tolerance) {
  Arena arena = {0};
  void *values = take_values(&arena, box);
  field_download(level, field, box, values);
  for (int64_t position = 0; position < box_cells(box); position++) {
    int64_t at[AXES];
    box_cell(box, position, at);
    const double found = field.precision == PRECISION_DOUBLE ? ((double *)values)[position]
                                                             : ((float *)values)[position];
    if (!(fabs(found - value(context, at)) <= tolerance))
      fail_msg("%.17g, not %.17g, at (%" PRId64 ", %" PRId64 ", %" PRId64 ")", found,
               value(context, at), at[0], at[1], at[2]);
  }
  arena_release(&arena);
}

double random_number(uint64_t seed) { return ldexp((double)(hash_join(1, seed) >> 11), -52) - 1; }
