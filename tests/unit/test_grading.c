// The nodes of an automatic grid's axes.
#include "autogrid/grading.h"
#include "support.h"

enum { MOST_CELLS = 4000 };

static GridAxis place(Grading *grading, double nodes[MOST_CELLS + 1]) {
  double cells;
  assert_succeeds(grading_plan(grading, &cells, &(Error){0}));
  assert_between(cells, 1, MOST_CELLS);
  grading_place_nodes(grading, nodes);
  return (GridAxis){(int64_t)cells, nodes, grading->is_periodic};
}

// Beside a zone of 10 cells, 20 cells that grow by exp(g) cover (exp(20 g) - 1) / g of its widths.
static void cells_grow_by_a_constant_ratio(void **state) {
  (void)state;
  double nodes[MOST_CELLS + 1];
  Grading grading = {{0, 1 + 0.1 * expm1(20 * 0.125) / 0.125}, false, 0.1, {0.05, 0.125}};
  LIST_ADD(&grading.zones, (Interval){-1, 1});
  const GridAxis axis = place(&grading, nodes);
  assert_int_equal(axis.cells, 30);
  for (int cell = 0; cell < 10; cell++) assert_close(axis_width(&axis, cell), 0.1, 1e-14);
  for (int cell = 11; cell < 30; cell++)
    assert_close(axis_width(&axis, cell) / axis_width(&axis, cell - 1), exp(0.125), 1e-12);
  grading_release(&grading);
}

static double between(double low, double high, uint64_t *seed) {
  return low + (high - low) * 0.5 * (1 + random_number((*seed)++));
}

static void check_random_axis(uint64_t seed) {
  double nodes[MOST_CELLS + 1];
  Grading grading = {{-30, between(5, 300, &seed)}, between(0, 1, &seed) < 0.3, 1};
  for (int side = 0; side < SIDES; side++) grading.growth[side] = between(0.01, 0.18, &seed);
  for (int n = (int)between(1, 4, &seed); n > 0; n--) {
    const double from = between(-30, 5, &seed);
    LIST_ADD(&grading.zones, (Interval){from, from + between(0, 20, &seed)});
  }
  for (int n = (int)between(0, 16, &seed); n > 0; n--)
    LIST_ADD(&grading.lines, (GridLine){between(-30, 5, &seed), n, 0.5});
  const GridAxis axis = place(&grading, nodes);
  assert_below(spacing_largest_growth(&axis), 1.45);
  assert_between(axis_thinnest(&axis), 0.1, 1.05);
  for (int64_t n = 0; n < grading.zones.count; n++)
    assert_below(axis_width(&axis, axis_cell_at(&axis, grading.zones.items[n].lowest) + 1), 1.4);
  for (int64_t n = 0; n < grading.lines.count; n++) {
    const double at = grading.lines.items[n].at;
    const int64_t cell = axis_cell_at(&axis, at);
    if (nodes[cell] != at) assert_below(fmin(at - nodes[cell], nodes[cell + 1] - at), 0.5);
  }
  grading_release(&grading);
}

static void any_lines_leave_the_growth_gentle(void **state) {
  (void)state;
  for (uint64_t trial = 0; trial < 5000; trial++) check_random_axis(100 * trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cells_grow_by_a_constant_ratio),
      cmocka_unit_test(any_lines_leave_the_growth_gentle),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
