// Global sums and maxima: the same bits for every launch shape, thread count and split.
#include "kernels/fields/table.h"
#include "support.h"

typedef struct {
  int blocks, threads;
} LaunchShape;

static const LaunchShape SHAPES[] = {{64, 768}, {768, 64},  {37, 97},
                                     {3, 1023}, {1001, 33}, {500, 1}};

typedef struct {
  double sum, largest;
} Total;

static Total total_of(const Level *level, Field field) {
  const Reduction reduced =
      level_combine(level, reduce_field_total(level->device, level_sweep(level, field.precision),
                                              &(FieldTotal){.field = field}));
  return (Total){reduction_sum(&reduced, 0), reduction_maximum(&reduced, 0)};
}

typedef struct {
  int64_t cells[AXES];
  double (*term)(int64_t n);
} CsvTable;

static double term_at(const void *context, const int64_t at[AXES]) {
  const CsvTable *series = context;
  return series->term((at[2] * series->cells[1] + at[1]) * series->cells[0] + at[0]);
}

static void assert_total(Rig *rig, CsvTable series, Precision precision, Total expected) {
  for (int axis = rig->world->ranks > 1 ? NO_AXIS : AXES - 1; axis < AXES; axis++) {
    const int64_t *cells = series.cells;
    const Level *level =
        make_level(rig, (LevelRecipe){{cells[0], cells[1], cells[2]}, .split_axis = axis});
    const Field field = level_field(level, precision);
    set_field(level, field, level->owned, term_at, &series);
    for (int shape = 0; shape < (rig->device.kind == DEVICE_GPU ? COUNT_OF(SHAPES) : 3); shape++) {
      rig->device.sum_blocks = SHAPES[shape].blocks;
      rig->device.sum_threads = SHAPES[shape].threads;
      rig->device.threads = shape + 1;
      const Total total = total_of(level, field);
      assert_same_bits(total.sum, expected.sum);
      assert_same_bits(total.largest, expected.largest);
    }
  }
}

static double counting(int64_t n) { return (double)n; }

static void floats_that_count_up(void **state) {
  assert_total(*state, (CsvTable){{128, 128, 128}, counting}, PRECISION_SINGLE,
               (Total){2199022206976, (1 << 21) - 1});
}

static double slowly_falling(int64_t n) {
  const double x = (double)n;
  return (x * x + x + 1) / (x * x * x + x * x + x + 1);
}

// Every term is a whole multiple of 2^-100, so a 128-bit integer holds the exact sum.
static void a_slowly_falling_series(void **state) {
  __extension__ unsigned __int128 exact = 0;
  for (int64_t n = 0; n < 1 << 24; n++)
    exact += __extension__(unsigned __int128)(slowly_falling(n) * 0x1p100);
  assert_total(*state, (CsvTable){{256, 256, 256}, slowly_falling}, PRECISION_DOUBLE,
               (Total){(double)exact * 0x1p-100, 1});
}

enum { ODD_CELLS = 61 * 37 * 29 };

// Terms over 2000 binary orders of magnitude that cancel in far-apart pairs, and one that does not.
static double cancelling(int64_t n) {
  const uint64_t pair = (uint64_t)min_int(n, ODD_CELLS - 1 - n);
  const double term =
      pair == 0 ? 0x1p1020
                : ldexp(random_number(2 * pair), (int)(1000 * random_number(2 * pair + 1)));
  return 2 * n == ODD_CELLS - 1 ? 1e-300 : 2 * n < ODD_CELLS ? term : -term;
}

static void cancelling_terms(void **state) {
  assert_total(*state, (CsvTable){{61, 37, 29}, cancelling}, PRECISION_DOUBLE,
               (Total){1e-300, 0x1p1020});
}

static double one_nan(int64_t n) { return n == ODD_CELLS - 2 ? NAN : n == 5 ? INFINITY : 1; }
static double one_infinity(int64_t n) { return n == 40000 ? -INFINITY : 1; }

static void nan_wins_everywhere(void **state) {
  for (Precision precision = 0; precision < PRECISIONS; precision++) {
    assert_total(*state, (CsvTable){{61, 37, 29}, one_nan}, precision, (Total){NAN, NAN});
    assert_total(*state, (CsvTable){{61, 37, 29}, one_infinity}, precision,
                 (Total){-INFINITY, INFINITY});
  }
}

// It takes 35 GB.
static void the_series_over_2_to_the_32_terms(void **state) {
  Rig *rig = *state;
  if (!getenv("FLOWSOLVE_LARGE_TESTS") || rig->device.kind != DEVICE_GPU || rig->world->ranks > 1)
    skip();
  const CsvTable series = {{2048, 2048, 1024}, slowly_falling};
  const Level *level = make_level(rig, (LevelRecipe){{2048, 2048, 1024}});
  const Field field = level_field(level, PRECISION_DOUBLE);
  set_field(level, field, level->owned, term_at, &series);
  const double sum = total_of(level, field).sum;
  print_message("the sum is %.17g\n", sum);
  assert_close(sum, 23.4603294737, 1e-9);
  for (int shape = 0; shape < 3; shape++) {
    rig->device.sum_blocks = SHAPES[shape].blocks;
    rig->device.sum_threads = SHAPES[shape].threads;
    assert_same_bits(total_of(level, field).sum, sum);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(floats_that_count_up),
      cmocka_unit_test(a_slowly_falling_series),
      cmocka_unit_test(cancelling_terms),
      cmocka_unit_test(nan_wins_everywhere),
      cmocka_unit_test(the_series_over_2_to_the_32_terms),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
