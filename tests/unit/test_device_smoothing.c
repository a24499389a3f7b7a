// The fused smoother, and a GPU's one-launch cycle, give the same bits as separate sweeps.

#include "kernels/fields/table.h"
#include "multigrid/pressure.h"
#include "support.h"

static double rough(const void *grid, const int64_t at[AXES]) {
  return random_number((uint64_t)box_position(grid_box(grid), at));
}

static uint64_t hash_of(const Level *level, Field field) {
  const Reduction sums = level_combine(
      level,
      reduce_field_hash(level->device, level_sweep(level, field.precision),
                        &(FieldHash){.field = field, .whole = grid_box(&level->shape.grid)}));
  return (uint64_t)reduction_sum(&sums, 0) ^ (uint64_t)reduction_sum(&sums, 1) << 32;
}

static void compare_cycles(Rig *rig, LevelRecipe recipe) {
  const Level *level = make_level(rig, recipe);
  Hierarchy hierarchy;
  PressureSolver solvers[2];
  assert_succeeds(
      hierarchy_create(&hierarchy, level, COARSEN_BY_COUPLING, &rig->arena, &rig->error));
  for (int n = 0; n < 2; n++) {
    pressure_solver_create(&solvers[n], &hierarchy, NULL, PRECISION_SINGLE, false, NULL);
    pressure_solver_fit_factors(&solvers[n]);
    set_field(level, solvers[n].fields->rhs, level->owned, rough, &level->shape.grid);
  }
  assert_succeeds(pressure_solver_add_fused_smoothers(&solvers[1], &rig->arena, &rig->error));
  solvers[0].first_small = hierarchy.count;
  assert_non_null(solvers[1].smoothers->level);
  static const CycleStart STARTS[] = {FROM_ZERO, FROM_LAST_CYCLE, FROM_GUESS};
  for (int cycle = 0; cycle < COUNT_OF(STARTS); cycle++) {
    const double residual = pressure_improve(&solvers[0], STARTS[cycle]);
    assert_true(residual > 0 && residual < 1);
    assert_same_bits(pressure_improve(&solvers[1], STARTS[cycle]), residual);
    assert_int_equal(hash_of(level, solvers[1].fields->solution),
                     hash_of(level, solvers[0].fields->solution));
    pressure_fill_ghosts(&solvers[1]);
  }
  assert_succeeds(device_status(&rig->device, &rig->error));
}

// Some have several tiles along each axis, and some ranks that are thinner than the deep halo.
static void any_grid_and_split_gives_the_same_bits(void **state) {
  static const LevelRecipe RECIPES[] = {
      {{70, 54, 36}, {true, true, true}},
      {{61, 47, 30}, {false, false, true}, .stretching = 1.5},
      {{1100, 8, 6}, {true, true, false}, .size = {110, 1, 1}},
      {{300, 46, 9}, {true, false, false}},
      {{12, 250, 10}, {false, true, true}, .size = {1, 20, 1}},
      {{8, 6, 600}, {true, true, false}, .size = {1, 1, 60}},
      {{4, 4, 4}, {true, true, true}},
      {{90, 76, 1}, {false, true, true}},
      {{1, 40, 44}, {true, false, true}},
      {{50, 1, 33}},
  };
  Rig *rig = *state;
  for (int n = 0; n < COUNT_OF(RECIPES); n++) {
    LevelRecipe recipe = RECIPES[n];
    for (recipe.split_axis = NO_AXIS; recipe.split_axis < (rig->world->ranks > 1 ? AXES : 0);
         recipe.split_axis++)
      if (recipe.split_axis == NO_AXIS || recipe.cells[recipe.split_axis] > 1)
        compare_cycles(rig, recipe);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_grid_and_split_gives_the_same_bits)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
