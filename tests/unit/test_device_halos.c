// Halo exchange, and moving fields to and from the host.
#include "support.h"

typedef struct {
  const Grid *grid;
  int field;
} Labels;

// A number that names the cell which `at` is an image of.
static double label(const void *context, const int64_t at[AXES]) {
  const Labels *labels = context;
  int64_t number = labels->field;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &labels->grid->axis[axis];
    number = number * (along->cells + 4) + axis_wrap(along, at[axis]) + 2;
  }
  return (double)number;
}

// A rank also owns the ghost cells next to its own cells.
static Box kept_by_rank(const Level *level) {
  Box box = level->owned;
  for (int axis = 0; axis < AXES && box_cells(level->owned) > 0; axis++) {
    const GridAxis *along = &level->shape.grid.axis[axis];
    if (!along->periodic && box.lo[axis] == 0) box.lo[axis] = level->layout.stored.lo[axis];
    if (!along->periodic && box.hi[axis] == along->cells)
      box.hi[axis] = level->layout.stored.hi[axis];
  }
  return box;
}

static void assert_halos_fill(Rig *rig, LevelRecipe recipe, Precision precision) {
  enum { FIELDS = 11 }; // more than travel together
  const Level *level = make_level(rig, recipe);
  Field fields[FIELDS];
  level_fields(level, precision, fields, FIELDS);
  level_fill(level, fields, FIELDS, NAN);
  for (int n = 0; n < FIELDS; n++)
    set_field(level, fields[n], kept_by_rank(level), label, &(Labels){&level->shape.grid, n});
  level_exchange(level, fields, FIELDS, recipe.halo_depth);
  for (int n = 0; n < FIELDS; n++)
    assert_field(level, fields[n], level->layout.stored, label, &(Labels){&level->shape.grid, n},
                 0);
}

// With 4 ranks along an axis, some have one cell, so that a halo spans two ranks, and some none.
static void halos_and_corners_hold_their_cells(void **state) {
  for (int periodic = 0; periodic < 1 << AXES; periodic++) {
    for (int axis = NO_AXIS; axis < AXES; axis++) {
      for (int depth = 1; depth <= MAX_HALO_DEPTH; depth++) {
        const LevelRecipe recipe = {{7, 4, periodic == 7 ? 1 : 3},
                                    {periodic & 1, periodic & 2, periodic & 4},
                                    .split_axis = axis,
                                    .halo_depth = depth};
        assert_halos_fill(*state, recipe, periodic % 3 ? PRECISION_DOUBLE : PRECISION_SINGLE);
      }
    }
  }
}

// Each cut passes a plane each way, with the ring of cells beyond the walls around it.
static void exchanges_and_their_bytes_are_counted(void **state) {
  Rig *rig = *state;
  World *world = rig->world;
  const Level *level = make_level(rig, (LevelRecipe){{6, 5, 12}, .split_axis = 2});
  Field fields[2];
  level_fields(level, PRECISION_DOUBLE, fields, 2);
  level_fill(level, fields, 2, 0);
  world->halo_exchanges = world->halo_bytes = 0;
  for (int repeat = 0; repeat < 3; repeat++) level_exchange(level, fields, 2, 1);
  world_sum(world, &world->halo_bytes, 1);
  assert_int_equal(world->halo_exchanges, world->ranks > 1 ? 3 : 0);
  assert_int_equal(world->halo_bytes,
                   sizeof(double) * 3 * 2 * (6 + 2) * (5 + 2) * 2 * (world->ranks - 1));
}

// Rows, planes and boxes that are larger than the staging memory, and than one GPU launch.
static void long_boxes_reach_the_host_whole(void **state) {
  for (int axis = 0; axis < AXES; axis++) {
    LevelRecipe recipe = {{2, 2, 2}, .split_axis = axis};
    recipe.cells[axis] = 140001;
    const Level *level = make_level(*state, recipe);
    const Labels labels = {&level->shape.grid, 0};
    Field fields[2];
    level_fields(level, PRECISION_DOUBLE, fields, 2);
    level_fill(level, fields, 2, 0);
    set_field(level, fields[0], level->owned, label, &labels);
    level_copy(level, &fields[0], &fields[1], 1);
    assert_field(level, fields[1], level->owned, label, &labels, 0);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(halos_and_corners_hold_their_cells),
      cmocka_unit_test(exchanges_and_their_bytes_are_counted),
      cmocka_unit_test(long_boxes_reach_the_host_whole),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
