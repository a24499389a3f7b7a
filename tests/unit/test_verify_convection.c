// The convection schemes on their own. Each test evaluates the discrete -u dphi/dx of a profile in
// a uniform stream, on the host, along each axis and in both directions.
#include "support.h"

#include "kernels/scalar/transport.h"

// A velocity component is staggered along the stream or across it. Scalars have their own fluxes.
typedef enum { ALONG_STREAM, ACROSS_STREAM, SCALAR, VARIABLES } Variable;
typedef enum { UPWIND, CENTRAL, QUICK, VAN_LEER, METHODS } Method;

// The stencils of the points that are tested stay this far from the walls.
enum { MARGIN = 3, MAX_CELLS = 512 };

typedef struct {
  Variable variable;
  Method method;
  int axis;
  double speed;
} Stream;

// This counts through all variables, axes and directions.
enum { STREAMS = VARIABLES * AXES * SIDES };

static Stream stream_of(Method method, int n) {
  return (Stream){.variable = (Variable)(n % VARIABLES),
                  .method = method,
                  .axis = n / VARIABLES % AXES,
                  .speed = n / (VARIABLES * AXES) ? 1.5 : -1.5};
}

typedef double Profile(double x);

// The points along the stream, with the profile's values and its discrete rates of change.
typedef struct {
  Stream stream;
  int cells;
  double x[MAX_CELLS], value[MAX_CELLS], rate[MAX_CELLS];
  double thinnest;
} Row;

static double value_in_row(const void *context, const int64_t at[AXES]) {
  const Row *row = context;
  return row->value[min_int(max_int(at[row->stream.axis], 0), row->cells - 1)];
}

static double rate_at(Stream stream, Field value, const Field velocity[AXES], Cell cell) {
  static const Scheme SCHEMES[METHODS] = {[UPWIND] = SCHEME_BLENDED,
                                          [CENTRAL] = SCHEME_BLENDED,
                                          [QUICK] = SCHEME_QUICK,
                                          [VAN_LEER] = SCHEME_VAN_LEER};
  const Scheme scheme = SCHEMES[stream.method];
  const double central = stream.method == CENTRAL;
  if (stream.variable != SCALAR) {
    const int staggered = (stream.axis + (stream.variable == ACROSS_STREAM)) % AXES;
    return transport_rate(value, staggered, velocity, cell, 0, scheme,
                          (Central){.fraction = central});
  }
  const Transport transport = {
      .value = value, .velocity = {velocity[0], velocity[1], velocity[2]}, .central = central};
  const int variant = scheme == SCHEME_QUICK      ? BY_SCHEME(SCHEME_QUICK)
                      : scheme == SCHEME_VAN_LEER ? BY_SCHEME(SCHEME_VAN_LEER)
                                                  : BY_SCHEME(SCHEME_BLENDED);
  return scalar_rate(scalar_fluxes(&transport, cell, 0, variant | INTERIOR), cell);
}

static Row convect(Rig *rig, Stream stream, Profile *profile, int cells, double stretching) {
  LevelRecipe recipe = {
      .cells = {3, 3, 3}, .stretching = stretching, .split_axis = NO_AXIS, .halo_depth = 2};
  recipe.cells[stream.axis] = cells;
  const Level *level = make_level(rig, recipe);
  const GridAxis *along = &level->shape.grid.axis[stream.axis];
  Row row = {.stream = stream, .cells = cells, .thinnest = axis_thinnest(along)};
  for (int n = 0; n < cells; n++) {
    row.x[n] = axis_position(along, n, stream.variable == ALONG_STREAM);
    row.value[n] = profile(row.x[n]);
  }
  Field velocity[AXES];
  level_cleared_fields(level, PRECISION_DOUBLE, velocity, AXES);
  level_fill(level, &velocity[stream.axis], 1, stream.speed);
  const Field value = level_field(level, PRECISION_DOUBLE);
  set_field(level, value, level->layout.stored, value_in_row, &row);
  const Sweep sweep = level_sweep(level, PRECISION_DOUBLE);
  for (int n = MARGIN; n < cells - MARGIN; n++) {
    int32_t at[AXES] = {1, 1, 1};
    at[stream.axis] = n;
    row.rate[n] = rate_at(stream, value, velocity, sweep_cell_at(&sweep, at));
  }
  return row;
}

// Only the middle half of the domain counts, so that grids of any size compare the same part.
static double max_error(Row row, Profile *derivative) {
  double error = 0;
  for (int n = row.cells / 4; n < row.cells - row.cells / 4; n++) {
    assert_true(isfinite(row.rate[n]));
    error = fmax(error, fabs(row.rate[n] + row.stream.speed * derivative(row.x[n])));
  }
  return error;
}

static double line(double x) { return 3 - 2 * x; }
static double slope_of_line(double x) {
  (void)x;
  return -2;
}
static double parabola(double x) { return x * (1 - x); }
static double slope_of_parabola(double x) { return 1 - 2 * x; }
static double noise(double x) { return random_number((uint64_t)bits_of(x)); }

static void each_scheme_is_exact_for_a_line_on_a_uniform_grid(void **state) {
  for (Method method = 0; method < METHODS; method++)
    for (int n = 0; n < STREAMS; n++)
      assert_below(max_error(convect(*state, stream_of(method, n), line, 16, 0), slope_of_line),
                   1e-12);
}

// The others give that up on purpose. Central differences weigh both neighbours equally in order to
// conserve energy, and a scalar's van Leer limiter compares differences in order to stay bounded.
static bool interpolates_linearly(Stream stream) {
  return stream.method == QUICK || (stream.method == VAN_LEER && stream.variable != SCALAR) ||
         (stream.method == CENTRAL && stream.variable == ALONG_STREAM);
}

static void interpolating_schemes_are_exact_for_a_line_on_a_stretched_grid(void **state) {
  for (Method method = 0; method < METHODS; method++)
    for (int n = 0; n < STREAMS; n++)
      if (interpolates_linearly(stream_of(method, n)))
        assert_below(max_error(convect(*state, stream_of(method, n), line, 16, 2), slope_of_line),
                     1e-12);
}

// The face values are exact, so their difference is the slope midway between the faces. That is the
// variable's own position unless it is staggered along the stream.
static void quick_is_exact_for_a_parabola_on_a_stretched_grid(void **state) {
  for (int n = 0; n < STREAMS; n++) {
    const Stream stream = stream_of(QUICK, n);
    Row row = convect(*state, stream, parabola, 16, 2);
    const Row stored = row;
    for (int k = 1; k + 1 < row.cells && stream.variable == ALONG_STREAM; k++)
      row.x[k] = 0.25 * (stored.x[k - 1] + 2 * stored.x[k] + stored.x[k + 1]);
    assert_below(max_error(row, slope_of_parabola), 1e-12);
  }
}

static void each_scheme_has_its_order_on_a_stretched_grid(void **state) {
  for (Method method = 0; method < METHODS; method++) {
    for (int n = 0; n < STREAMS; n++) {
      const double coarse = max_error(convect(*state, stream_of(method, n), exp, 256, 1.5), exp);
      const double fine = max_error(convect(*state, stream_of(method, n), exp, 512, 1.5), exp);
      const double order = method == UPWIND ? 1 : 2;
      assert_between(log2(coarse / fine), order - 0.1, order + 0.1);
    }
  }
}

// Takes a forward Euler step at a Courant number of 1/3, and gives the largest amount by which a
// value leaves the range between its own and its upstream neighbour's old value.
static double overshoot(Row row) {
  const double dt = row.thinnest / fabs(row.stream.speed) / 3;
  double largest = 0;
  for (int n = MARGIN; n < row.cells - MARGIN; n++) {
    const double own = row.value[n], upstream = row.value[row.stream.speed > 0 ? n - 1 : n + 1];
    const double next = own + dt * row.rate[n];
    assert_true(isfinite(next));
    largest = fmax(largest, fmax(next - fmax(own, upstream), fmin(own, upstream) - next));
  }
  return largest;
}

static void only_upwind_and_van_leer_make_no_new_extrema(void **state) {
  static const double STRETCHINGS[] = {0, 2};
  for (Method method = 0; method < METHODS; method++) {
    for (int n = 0; n < STREAMS * COUNT_OF(STRETCHINGS); n++) {
      const Row row =
          convect(*state, stream_of(method, n % STREAMS), noise, 128, STRETCHINGS[n / STREAMS]);
      if (method == UPWIND || method == VAN_LEER)
        assert_below(overshoot(row), 1e-15);
      else
        assert_below(1e-3, overshoot(row));
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_scheme_is_exact_for_a_line_on_a_uniform_grid),
      cmocka_unit_test(interpolating_schemes_are_exact_for_a_line_on_a_stretched_grid),
      cmocka_unit_test(quick_is_exact_for_a_parabola_on_a_stretched_grid),
      cmocka_unit_test(each_scheme_has_its_order_on_a_stretched_grid),
      cmocka_unit_test(only_upwind_and_van_leer_make_no_new_extrema),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
