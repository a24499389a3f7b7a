// Transfers between levels, on awkward grids.
#include "kernels/momentum/table.h"
#include "multigrid/hierarchy.h"
#include "support.h"

static Hierarchy make_hierarchy(Rig *rig, LevelRecipe recipe) {
  Hierarchy hierarchy;
  assert_succeeds(hierarchy_create(&hierarchy, make_level(rig, recipe), COARSEN_BY_WIDTH,
                                   &rig->arena, &rig->error));
  assert_true(hierarchy.count > 2);
  return hierarchy;
}

typedef struct {
  const Grid *grid;
  int staggered;
} Points;

static double trilinear(const void *context, const int64_t at[AXES]) {
  const Points *points = context;
  double value = 1;
  for (int axis = 0; axis < AXES; axis++)
    value *= 1 + (axis + 1) *
                     axis_position(&points->grid->axis[axis], at[axis], axis == points->staggered);
  return value;
}

static void a_trilinear_velocity_survives_both_transfers(void **state) {
  const Hierarchy hierarchy =
      make_hierarchy(*state, (LevelRecipe){{37, 22, 19}, .stretching = 1.5, .split_axis = NO_AXIS});
  for (int n = 0; n + 1 < hierarchy.count; n++) {
    const GridTransfer *transfer = hierarchy.transfers[n];
    const Field fine = level_field(transfer->fine, PRECISION_DOUBLE);
    const Field coarse = level_field(transfer->coarse, PRECISION_DOUBLE);
    for (int axis = 0; axis < AXES; axis++) {
      const Points fine_points = {&transfer->fine->shape.grid, axis};
      const Points coarse_points = {&transfer->coarse->shape.grid, axis};
      set_field(transfer->fine, fine, transfer->fine->layout.stored, trilinear, &fine_points);
      transfer_restrict_flux(transfer, fine, coarse, axis);
      level_gather(transfer->coarse, &coarse, 1);
      assert_field(transfer->coarse, coarse, transfer->coarse->owned, trilinear, &coarse_points,
                   1e-13);
      set_field(transfer->coarse, coarse, transfer->coarse->layout.stored, trilinear,
                &coarse_points);
      level_fill(transfer->fine, &fine, 1, NAN);
      transfer_prolong(transfer, coarse, fine, axis);
      assert_field(transfer->fine, fine, transfer->fine->owned, trilinear, &fine_points, 1e-13);
    }
  }
}

static double noise(const void *grid, const int64_t at[AXES]) {
  return random_number((uint64_t)box_position(grid_box(grid), at));
}

static double integral(const Level *level, Field field, int staggered) {
  const FlowFields fields = {.velocity = {field, field, field}, .pressure = field};
  const Reduction sums = level_combine(
      level, reduce_flow_means(level->device, level_sweep(level, field.precision), &fields));
  return reduction_sum(&sums, staggered == NO_AXIS ? AXES : staggered);
}

static void restriction_conserves_a_source(void **state) {
  const Hierarchy hierarchy = make_hierarchy(
      *state, (LevelRecipe){{31, 27, 17}, {true, true, true}, .stretching = 1, .split_axis = 0});
  for (int n = 0; n + 1 < hierarchy.count; n++) {
    const GridTransfer *transfer = hierarchy.transfers[n];
    const Field fine = level_field(transfer->fine, PRECISION_DOUBLE);
    const Field coarse = level_field(transfer->coarse, PRECISION_DOUBLE);
    set_field(transfer->fine, fine, transfer->fine->owned, noise, &transfer->fine->shape.grid);
    level_exchange(transfer->fine, &fine, 1, 1);
    for (int staggered = NO_AXIS; staggered < AXES; staggered++) {
      transfer_restrict_density(transfer, fine, coarse, staggered);
      level_gather(transfer->coarse, &coarse, 1);
      assert_close(integral(transfer->coarse, coarse, staggered),
                   integral(transfer->fine, fine, staggered), 1e-15);
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_trilinear_velocity_survives_both_transfers),
      cmocka_unit_test(restriction_conserves_a_source),

  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
