// The pressure solver needs no tuning on any grid.
#include "kernels/fields/table.h"
#include "kernels/multigrid/table.h"
#include "multigrid/pcg.h"
#include "support.h"

enum { MOST_ITERATIONS = 12 };

static double rough(const void *grid, const int64_t at[AXES]) {
  return random_number((uint64_t)box_position(grid_box(grid), at));
}

// The longest waves along each axis, and one across them.
static double smooth(const void *context, const int64_t at[AXES]) {
  const Grid *grid = context;
  double sum = 0, product = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    const double phase =
        (along->periodic ? 2 : 1) * M_PI * axis_centre(along, at[axis]) / axis_length(along);
    sum += cos(phase + 0.3);
    product *= sin(phase + 1);
  }
  return sum + product;
}

// The volume integrals of the field and of its square.
static Reduction integrals_of(const Level *level, Field field) {
  const PressureProducts args = {.equation = {.defect = field, .correction = field}, .test = field};
  return level_combine(
      level, reduce_pressure_products(level->device, level_sweep(level, field.precision), &args));
}

static double norm_of(const Level *level, Field field) {
  const Reduction sums = integrals_of(level, field);
  return sqrt(reduction_sum(&sums, PRODUCT_DEFECT));
}

// Until the 2-norm of the recomputed residual has fallen by 1e-8.
static int count_iterations(Rig *rig, LevelRecipe recipe, CellValue *right_hand_side) {
  const Level *level = make_level(rig, recipe);
  const Sweep sweep = level_sweep(level, PRECISION_DOUBLE);
  Hierarchy hierarchy;
  PressureSolver solver;
  assert_succeeds(hierarchy_create(&hierarchy, level, COARSEN_BY_WIDTH, &rig->arena, &rig->error));
  pressure_solver_create(&solver, &hierarchy, NULL, PRECISION_DOUBLE, false, NULL);
  Field fields[3];
  level_cleared_fields(level, PRECISION_DOUBLE, fields, COUNT_OF(fields));
  const Field rhs = fields[0], solution = fields[1], residual = solver.fields[0].rhs;
  Pcg pcg = {&solver, fields[2]};
  set_field(level, rhs, level->owned, right_hand_side, &level->shape.grid);
  const Reduction total = integrals_of(level, rhs);
  launch_add_constant(
      level->device, sweep,
      &(Fill){.to = rhs,
              .value = -reduction_sum(&total, PRODUCT_ONE) / grid_volume(&level->shape.grid)});
  int iterations = 0;
  for (level_copy(level, &rhs, &residual, 1);
       iterations < 50 && !(norm_of(level, residual) <= 1e-8 * norm_of(level, rhs)); iterations++) {
    const double step = pcg_advance(&pcg);
    launch_blend(level->device, sweep,
                 &(Blend){.from = {solution, pcg.direction},
                          .weights = {1, step},
                          .constant = 0,
                          .to = solution});
    level_exchange(level, &solution, 1, 1);
    launch_pressure_residual(
        level->device, sweep,
        &(PressureResidual){.equation = {.defect = rhs, .correction = solution},
                            .residual = solver.fields[0].residual});
    level_fill(level, &residual, 1, 0);
    launch_add_single(level->device, sweep,
                      &(Copy){.from = solver.fields[0].residual, .to = residual});
  }
  return iterations;
}

static const struct {
  const char *name;
  LevelRecipe recipe;
} GRIDS[] = {
    {"uniform", {{32, 32, 32}}},
    {"primes", {{31, 37, 29}}},
    {"odd periodic", {{33, 27, 35}, {true, true, true}}},
    {"one periodic cell thick", {{127, 96, 1}, {false, false, true}}},
    {"one cell between walls", {{50, 1, 61}}},
    {"tanh 2", {{36, 36, 36}, .stretching = 2}},
    {"aspect 100 on all axes", {{40, 40, 40}, .stretching = 3.05}},
    {"aspect 100 on two axes", {{96, 96, 1}, {false, false, true}, .stretching = 3.05}},
    {"aspect 100 on one axis", {{24, 48, 24}, {true, false, true}, .size = {50, 1, 50}}},
    {"100 times as long", {{32, 32, 32}, .size = {100, 1, 1}}},
    {"100, 10 and 1", {{28, 30, 26}, {false, true, false}, .size = {10, 100, 1}}},
    {"a long duct", {{400, 9, 8}, .size = {50, 1, 1}}},
};

static void any_grid_takes_few_iterations(void **state) {
  Rig *rig = *state;
  int most = 0;
  for (int n = 0; n < COUNT_OF(GRIDS); n++) {
    LevelRecipe recipe = GRIDS[n].recipe;
    recipe.split_axis = NO_AXIS;
    const int counts[] = {count_iterations(rig, recipe, rough),
                          count_iterations(rig, recipe, smooth)};
    if (rig->world->rank == 0)
      print_message("%-24s random %2d, smooth %2d\n", GRIDS[n].name, counts[0], counts[1]);
    most = (int)max_int(most, max_int(counts[0], counts[1]));
  }
  fflush(stdout);
  assert_in_range(most, 1, MOST_ITERATIONS);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_grid_takes_few_iterations)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
