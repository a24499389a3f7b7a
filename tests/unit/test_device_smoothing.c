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

// A closed core, in a shell of half-open faces.
static double aperture_at(const void *solid, const int64_t at[AXES]) {
  const Box *box = solid;
  return box_contains(box_grown(*box, (int64_t[]){-1, -1, -1}), at) ? 0
         : box_contains(*box, at)                                   ? 0.5
                                                                    : 1;
}

static const IBHierarchy *make_solid(IBHierarchy *levels, const Hierarchy *hierarchy, Box solid) {
  const Level *level = hierarchy->levels[0];
  IBFields ib = {0};
  level_fields(level, PRECISION_SINGLE, ib.aperture, AXES);
  for (int axis = 0; axis < AXES; axis++)
    set_field(level, ib.aperture[axis], level->layout.stored, aperture_at, &solid);
  level_exchange(level, ib.aperture, AXES, 1);
  ib_hierarchy_create(levels, hierarchy, &ib);
  LinearFields scratch[MAX_LEVELS];
  for (int n = 0; n < hierarchy->count; n++)
    scratch[n] = linear_fields(hierarchy->levels[n], PRECISION_SINGLE);
  ib_hierarchy_coarsen_geometry(levels, scratch);
  return levels;
}

static void compare_cycles(Rig *rig, LevelRecipe recipe, Box solid) {
  const Level *level = make_level(rig, recipe);
  Hierarchy hierarchy;
  PressureSolver solvers[2];
  assert_succeeds(
      hierarchy_create(&hierarchy, level, COARSEN_BY_COUPLING, &rig->arena, &rig->error));
  IBHierarchy levels;
  const IBHierarchy *ib_levels = box_cells(solid) ? make_solid(&levels, &hierarchy, solid) : NULL;
  for (int n = 0; n < 2; n++) {
    pressure_solver_create(&solvers[n], &hierarchy, ib_levels, PRECISION_SINGLE, false, NULL);
    pressure_solver_fit_factors(&solvers[n]);
    set_field(level, solvers[n].fields->rhs, level->owned, rough, &level->shape.grid);
  }
  assert_succeeds(pressure_solver_add_fused_smoothers(&solvers[1], &rig->arena, &rig->error));
  solvers[0].first_small = hierarchy.count;
  if (ib_levels) pressure_solver_find_regular_cells(&solvers[1]);
  assert_true(fused_smoother_is_of_use(solvers[1].smoothers));
  static const CycleStart STARTS[] = {FROM_ZERO, FROM_LAST_CYCLE, FROM_GUESS};
  for (int cycle = 0; cycle < COUNT_OF(STARTS); cycle++) {
    const double residual = pressure_improve(&solvers[0], STARTS[cycle]);
    assert_true(residual > 0 && residual <= 1);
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
        compare_cycles(rig, recipe, (Box){0});
  }
}

// One solid is free, and one stands on a wall where a periodic axis wraps around.
static void a_solid_gives_the_same_bits(void **state) {
  const LevelRecipe stretched = {{81, 66, 60}, .stretching = 1.5, .split_axis = 0};
  compare_cycles(*state, stretched, (Box){{22, 30, 17}, {33, 39, 26}});
  const LevelRecipe periodic = {{64, 56, 60}, {true, false, true}, .split_axis = 2};
  compare_cycles(*state, periodic, (Box){{1, 0, 16}, {9, 8, 23}});
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_grid_and_split_gives_the_same_bits),
                                     cmocka_unit_test(a_solid_gives_the_same_bits)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
