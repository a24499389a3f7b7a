// Spacings, splits and coarsening.
#include "multigrid/coarsening.h"
#include "support.h"

static void one_sided_tanh_is_half_of_the_two_sided(void **state) {
  (void)state;
  Arena arena = {0};
  const GridAxis both = make_axis(20, false, (Spacing){SPACING_TANH, {2}}, &arena);
  const GridAxis low = make_axis(10, false, (Spacing){SPACING_TANH_MIN, {2}}, &arena);
  const GridAxis high = make_axis(10, false, (Spacing){SPACING_TANH_MAX, {2}}, &arena);
  assert_close(both.nodes[5], (1 - tanh(1) / tanh(2)) / 2, 1e-15);
  for (int node = 0; node <= 10; node++) {
    assert_close(low.nodes[node], 2 * both.nodes[node], 1e-15);
    assert_close(high.nodes[node], 2 * both.nodes[10 + node] - 1, 1e-15);
  }
  arena_release(&arena);
}

static void a_focus_has_equal_cells_and_smooth_growth(void **state) {
  (void)state;
  Arena arena = {0};
  const double focuses[][3] = {{0.2, 0.3, 20}, {0, 0.1, 20}, {0.85, 1, 30}};
  for (int n = 0; n < COUNT_OF(focuses); n++) {
    const double *focus = focuses[n];
    const GridAxis axis =
        make_axis(70, false, (Spacing){SPACING_FOCUS, {focus[0], focus[1], focus[2]}}, &arena);
    int inside = 0;
    for (int64_t cell = 0; cell < axis.cells; cell++) {
      if (axis_centre(&axis, cell) < focus[0] || axis_centre(&axis, cell) > focus[1]) continue;
      assert_close(axis_width(&axis, cell), 0.005, 1e-15);
      inside++;
    }
    assert_int_equal(inside, focus[2]);
    assert_true(spacing_largest_growth(&axis) < 1.1);
  }
  arena_release(&arena);
}

static void assert_split(const int64_t cells[AXES], int ranks, const int expected[AXES]) {
  int parts[AXES] = {0};
  assert_succeeds(partition_choose(cells, (bool[AXES]){false}, ranks, parts, &(Error){0}));
  assert_memory_equal(parts, expected, sizeof parts);
}

static void the_split_has_the_least_surface(void **state) {
  (void)state;
  assert_split((int64_t[]){64, 64, 64}, 4, (int[]){1, 2, 2});
  assert_split((int64_t[]){256, 64, 64}, 16, (int[]){4, 2, 2});
  assert_split((int64_t[]){1000, 10, 10}, 4, (int[]){4, 1, 1});
  assert_split((int64_t[]){64, 64, 1}, 7, (int[]){1, 7, 1});
  assert_int_equal(
      partition_choose((int64_t[]){3, 3, 3}, (bool[AXES]){false}, 7, (int[AXES]){0}, &(Error){0}),
      STATUS_BAD_INPUT);
}

static void only_thin_cells_are_merged(void **state) {
  (void)state;
  Arena arena = {0};
  const GridAxis fine = {7, (double[]){0, 1, 2, 3, 4, 10, 20, 21}, false};
  AxisCoarsening result;
  assert_succeeds(coarsen_axis(&result, &fine, 4, &arena, &(Error){0}));
  assert_int_equal(result.coarse.cells, 5);
  assert_memory_equal(result.coarse.nodes, ((double[]){0, 2, 4, 10, 20, 21}), 6 * sizeof(double));
  arena_release(&arena);
}

static void an_odd_axis_leaves_no_sliver(void **state) {
  (void)state;
  Arena arena = {0};
  GridAxis axis = make_axis(129, false, (Spacing){SPACING_UNIFORM}, &arena);
  while (axis.cells > 2) {
    AxisCoarsening result;
    assert_succeeds(coarsen_axis(&result, &axis, 2, &arena, &(Error){0}));
    assert_int_equal(result.coarse.cells, (axis.cells + 1) / 2);
    axis = result.coarse;
    assert_true(spacing_largest_growth(&axis) < 2.01);
  }
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_sided_tanh_is_half_of_the_two_sided),
      cmocka_unit_test(a_focus_has_equal_cells_and_smooth_growth),
      cmocka_unit_test(the_split_has_the_least_surface),
      cmocka_unit_test(only_thin_cells_are_merged),
      cmocka_unit_test(an_odd_axis_leaves_no_sliver),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
