// The direct solver leaves only rounding, and has the same bits on any split and device.

#include "direct/direct.h"
#include "kernels/fields/table.h"
#include "kernels/multigrid/table.h"
#include "multigrid/pressure.h"
#include "support.h"

typedef struct {
  LevelRecipe recipe;
  int open_faces; // a bit for each side of each axis
} Problem;

// They have axes of one, two and four parts, flat ones, and lines that fill no tile.
static const Problem PROBLEMS[] = {
    {{{36, 20, 12}, {true, true, true}}},
    {{{140, 6, 10}, {true, true, false}, .size = {20, 1, 1}}},
    {{{22, 31, 70}, .stretching = 2}},
    {{{16, 14, 24}, {true, false, true}, .stretching = 1.5}},
    {{{131, 10, 9}, .size = {10, 1, 1}}, 2},
    {{{12, 18, 7}, .stretching = 1}, 4 | 8 | 16},
    {{{30, 134, 1}, {false, false, true}, .size = {1, 4, 1}}},
    {{{9, 1, 40}, {false, true, true}}, 1},
    {{{2, 2, 4}, {true, false, true}}},
};

static const Level *make_problem(Rig *rig, const Problem *problem, int split_axis) {
  LevelRecipe recipe = problem->recipe;
  recipe.split_axis = split_axis;
  Level *level = make_level(rig, recipe);
  LevelShape shape = level->shape;
  for (int face = 0; face < AXES * SIDES; face++)
    shape.ends[face / SIDES].is_open[face % SIDES] = problem->open_faces >> face & 1;
  assert_succeeds(level_create(level, &shape, rig->world, &rig->device, &rig->arena, &rig->error));
  return level;
}

static double rough(const void *grid, const int64_t at[AXES]) {
  return random_number((uint64_t)box_position(grid_box(grid), at));
}

// The Laplacian of random numbers, which a closed domain allows too.
static void set_defect(const PressureSolver *solver) {
  const Level *level = solver->hierarchy->levels[0];
  const LinearFields *fields = solver->fields;
  set_field(level, fields->solution, level->owned, rough, &level->shape.grid);
  level_exchange(level, &fields->solution, 1, 1);
  launch_pressure_residual(
      level->device, pressure_sweep(solver, 0),
      &(PressureResidual){.equation = pressure_equation(solver, 0), .residual = fields->residual});
  level_copy(level, &fields->residual, &fields->rhs, 1);
}

// Returns a hash of the solution.
static uint64_t solve(Rig *rig, const Problem *problem, int split_axis) {
  const Level *level = make_problem(rig, problem, split_axis);
  const Hierarchy hierarchy = {.count = 1, .levels = {level}};
  PressureSolver solver;
  pressure_solver_create(&solver, &hierarchy, NULL, PRECISION_SINGLE, false, NULL);
  assert_true(isfinite(direct_solver_work(level)));
  assert_succeeds(direct_solver_create(&solver.direct, level, &rig->arena, &rig->error));
  set_defect(&solver);
  assert_below(pressure_improve(&solver, FROM_ZERO),
               3e-6 * level_largest(level, solver.fields->rhs));
  const Reduction sums =
      level_combine(level, reduce_field_hash(level->device, level_sweep(level, PRECISION_SINGLE),
                                             &(FieldHash){.field = solver.fields->solution,
                                                          .whole = grid_box(&level->shape.grid)}));
  assert_succeeds(device_status(&rig->device, &rig->error));
  return (uint64_t)reduction_sum(&sums, 0) ^ (uint64_t)reduction_sum(&sums, 1) << 32;
}

static void any_split_gives_the_bits_of_one_cpu(void **state) {
  Rig *rig = *state;
  Rig alone = {.world = &(World){.communicators = rig->world->communicators, .ranks = 1}};
  assert_succeeds(device_open(&alone.device, DEVICE_CPU, 0, 1, &alone.error));
  for (const Problem *problem = PROBLEMS; problem < PROBLEMS + COUNT_OF(PROBLEMS); problem++) {
    const uint64_t expected = solve(&alone, problem, NO_AXIS);
    for (int axis = NO_AXIS; axis < (rig->world->ranks > 1 ? AXES : 0); axis++)
      assert_int_equal(solve(rig, problem, axis), expected);
  }
  device_close(&alone.device);
  arena_release(&alone.arena);
}

static void an_odd_periodic_axis_has_no_direct_solve(void **state) {
  const LevelRecipe recipe = {{12, 9, 8}, {false, true, false}, .split_axis = NO_AXIS};
  assert_true(isinf(direct_solver_work(make_level(*state, recipe))));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_split_gives_the_bits_of_one_cpu),
                                     cmocka_unit_test(an_odd_periodic_axis_has_no_direct_solve)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
