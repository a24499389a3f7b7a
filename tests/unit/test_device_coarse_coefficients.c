// The coarse levels' wall coefficients can be updated at any time.
#include "kernels/fields/table.h"
#include "multigrid/scalar_mg.h"
#include "support.h"

typedef struct {
  Hierarchy hierarchy;
  LinearFields scratch[MAX_LEVELS];
} Grids;

static const LevelRecipe STRETCHED = {{21, 18, 12}, .stretching = 1, .split_axis = NO_AXIS};
static const LevelRecipe PERIODIC = {{16, 16, 16}, {true, true, true}, .split_axis = NO_AXIS};

// An update must not depend on what its scratch fields hold.
static const LinearFields *spoiled_scratch(const Grids *grids) {
  for (int n = 0; n < grids->hierarchy.count; n++) {
    const LinearFields *fields = &grids->scratch[n];
    level_fill(grids->hierarchy.levels[n],
               (Field[]){fields->rhs, fields->solution, fields->residual}, 3, NAN);
  }
  return grids->scratch;
}

static const Level *make_grids(Grids *grids, Rig *rig, LevelRecipe recipe) {
  const Level *level = make_level(rig, recipe);
  assert_succeeds(
      hierarchy_create(&grids->hierarchy, level, COARSEN_BY_WIDTH, &rig->arena, &rig->error));
  assert_true(grids->hierarchy.count > 2);
  for (int n = 0; n < grids->hierarchy.count; n++)
    grids->scratch[n] = linear_fields(grids->hierarchy.levels[n], PRECISION_SINGLE);
  return level;
}

// Between 0.1 and 0.9.
static double noise(const void *grid, const int64_t at[AXES]) {
  return 0.5 + 0.4 * random_number((uint64_t)box_position(grid_box(grid), at));
}

static void set_noise(const Level *level, Field field) {
  set_field(level, field, level->owned, noise, &level->shape.grid);
  level_exchange(level, &field, 1, 1);
}

// to = weight from + constant
static void set_linear(const Level *level, Field to, double weight, Field from, double constant) {
  launch_blend(
      level->device, level_sweep(level, PRECISION_SINGLE),
      &(Blend){.from = {from, from}, .weights = {weight, 0}, .constant = constant, .to = to});
}

static double largest_difference(const Level *level, Field one, Field other) {
  const Field difference = level_field(level, PRECISION_SINGLE);
  launch_blend(level->device, level_sweep(level, PRECISION_SINGLE),
               &(Blend){.from = {one, other}, .weights = {1, -1}, .to = difference});
  return level_largest(level, difference);
}

static Field copy_of(const Level *level, Field field) {
  const Field copy = level_field(level, PRECISION_SINGLE);
  level_copy(level, &field, &copy, 1);
  return copy;
}

static void make_scalar(ScalarLevels *levels, const Grids *grids) {
  const Level *level = grids->hierarchy.levels[0];
  ScalarCoefficients coeffs;
  level_fields(level, PRECISION_SINGLE, coeffs.conductance, AXES);
  level_fill(level, coeffs.conductance, AXES, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &coeffs.wall_coeff, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &coeffs.solid_fraction, 1);
  set_noise(level, coeffs.solid_fraction);
  scalar_mg_create(levels, &grids->hierarchy, &coeffs);
}

static void make_ib(IBHierarchy *levels, const Grids *grids) {
  const Level *level = grids->hierarchy.levels[0];
  IBFields ib = {0};
  level_fields(level, PRECISION_SINGLE, ib.aperture, AXES);
  level_fill(level, ib.aperture, AXES, 1);
  level_cleared_fields(level, PRECISION_SINGLE, ib.wall_coeff, AXES);
  ib_hierarchy_create(levels, &grids->hierarchy, &ib);
}

// The sink -Sp phi has wall_coeff = (1 - solid fraction) (-Sp).
static void a_new_uniform_sink_reaches_every_level(void **state) {
  Grids grids;
  ScalarLevels levels;
  const Level *finest = make_grids(&grids, *state, STRETCHED);
  make_scalar(&levels, &grids);
  scalar_mg_coarsen(&levels, grids.scratch, 0.1);
  const double rates[] = {3, 5000, 0};
  for (const double *rate = rates; rate < rates + COUNT_OF(rates); rate++) {
    set_linear(finest, levels.levels->wall_coeff, -*rate, levels.levels->solid_fraction, *rate);
    scalar_mg_update_coefficients(&levels, spoiled_scratch(&grids), 0.1);
    for (int n = 1; n < grids.hierarchy.count; n++) {
      const Level *level = grids.hierarchy.levels[n];
      const Field expected = level_field(level, PRECISION_SINGLE);
      set_linear(level, expected, -*rate, levels.levels[n].solid_fraction, *rate);
      assert_close(largest_difference(level, levels.levels[n].wall_coeff, expected), 0,
                   1e-5 * *rate);
    }
  }
}

static double constant(const void *value, const int64_t at[AXES]) {
  (void)at;
  return *(const double *)value;
}

// A uniform wall coefficient is Darcy's drag, which does not depend on the grid.
static void a_new_uniform_wall_coefficient_reaches_every_level(void **state) {
  Grids grids;
  IBHierarchy levels;
  const Level *finest = make_grids(&grids, *state, PERIODIC);
  make_ib(&levels, &grids);
  ib_hierarchy_coarsen(&levels, grids.scratch);
  const double drags[] = {40, 10};
  for (const double *drag = drags; drag < drags + COUNT_OF(drags); drag++) {
    level_fill(finest, levels.levels->wall_coeff, AXES, *drag);
    ib_hierarchy_update_coefficients(&levels, spoiled_scratch(&grids));
    for (int n = 1; n < grids.hierarchy.count; n++)
      for (int axis = 0; axis < AXES; axis++)
        assert_field(grids.hierarchy.levels[n], levels.levels[n].wall_coeff[axis],
                     grids.hierarchy.levels[n]->owned, constant, drag, 1e-3 * *drag);
  }
}

static void a_second_update_gives_the_same_bits(void **state) {
  Grids grids;
  ScalarLevels scalar;
  IBHierarchy ib;
  const Level *finest = make_grids(&grids, *state, STRETCHED);
  make_scalar(&scalar, &grids);
  make_ib(&ib, &grids);
  set_noise(finest, scalar.levels->wall_coeff);
  for (int axis = 0; axis < AXES; axis++) set_noise(finest, ib.levels->wall_coeff[axis]);
  scalar_mg_coarsen(&scalar, grids.scratch, 0.1);
  ib_hierarchy_coarsen(&ib, grids.scratch);
  for (int n = 1; n < grids.hierarchy.count; n++) {
    const Level *level = grids.hierarchy.levels[n];
    const Field *drag = ib.levels[n].wall_coeff;
    const Field fields[] = {scalar.levels[n].wall_coeff, drag[0], drag[1], drag[2]};
    Field first[COUNT_OF(fields)];
    for (int k = 0; k < COUNT_OF(fields); k++) first[k] = copy_of(level, fields[k]);
    scalar_mg_update_coefficients(&scalar, spoiled_scratch(&grids), 0.1);
    ib_hierarchy_update_coefficients(&ib, spoiled_scratch(&grids));
    for (int k = 0; k < COUNT_OF(fields); k++) {
      assert_true(n > 1 || level_largest(level, fields[k]) > 0);
      assert_same_bits(largest_difference(level, fields[k], first[k]), 0.0);
    }
    assert_same_bits(level_largest(level, grids.scratch[n].solution), 0.0);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_new_uniform_sink_reaches_every_level),
      cmocka_unit_test(a_new_uniform_wall_coefficient_reaches_every_level),
      cmocka_unit_test(a_second_update_gives_the_same_bits),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
