// The steady solver against exact solutions, its orders of accuracy, and its symmetries.
#include "simulations.h"

#include "base/files.h"
#include "measure/totals.h"

static const char *const COMPONENTS[AXES] = {"u", "v", "w"};

// The manufactured solution has u_i = a_i sin(pi x_i) cos(pi x_j) cos(pi x_k), and
// p = sin(x + 2y - z). The amplitudes a add up to zero, so the velocity has no divergence.
static const double AMPLITUDES[AXES] = {1, -0.4, -0.6}, PRESSURE_WAVE[AXES] = {1, 2, -1};
static const double VISCOSITY = 0.05;

// The formula of a velocity component or, unless `along` is NO_AXIS, of its derivative.
static Path velocity_formula(int component, int along) {
  static const char *const FACTORS[2][2] = {{"cos", "(-pi)*sin"}, {"sin", "pi*cos"}};
  const char *factors[AXES];
  for (int axis = 0; axis < AXES; axis++) factors[axis] = FACTORS[axis == component][axis == along];
  return path_of("(%g)*%s(pi*x)*%s(pi*y)*%s(pi*z)", AMPLITUDES[component], factors[0], factors[1],
                 factors[2]);
}

// f = u . grad(u) - nu laplacian(u) + grad(p)
static Path force_formula(int component) {
  Path force = path_of("3*pi^2*%g*%s+(%g)*cos(x+2*y-z)", VISCOSITY,
                       velocity_formula(component, NO_AXIS).text, PRESSURE_WAVE[component]);
  for (int axis = 0; axis < AXES; axis++)
    force = path_of("%s+%s*%s", force.text, velocity_formula(axis, NO_AXIS).text,
                    velocity_formula(component, axis).text);
  return force;
}

static double rms_error_of_u_on_line(Simulation *simulation) {
  const Samples *samples = &simulation->samples;
  const double *values = sampler_read(samples->lines, simulation->flow.solution.variables);
  const int64_t count = simulation->config.lines.items->points;
  double squares = 0;
  for (int64_t n = 0; n < count; n++) {
    const double *at = samples->line_points + n * AXES;
    const double exact = sin(M_PI * at[0]) * cos(M_PI * at[1]) * cos(M_PI * at[2]);
    squares += pow(values[n * FLOW_VARIABLES] - exact, 2);
  }
  return sqrt(squares / (double)count);
}

typedef struct {
  double velocity[AXES], samples, pressure;
} Errors;

static Errors manufactured_errors(Rig *rig, int cells, const char *convection) {
  Simulation *simulation = solve_simulation(
      rig,
      "[grid]\ncells = %d %d %d\nsize = 1 1 1\n"
      "spacing_x = tanh 1.2\nspacing_y = tanh_min 1\nspacing_z = tanh_max 0.8\n"
      "[fluid]\nkinematic_viscosity = %g\nacceleration = %s, %s, %s\n"
      "[boundary all]\nface = xmin xmax ymin ymax zmin zmax\nvelocity = %s, %s, %s\n"
      "[solver]\nconvection = %s\ntolerance = 1e-9\n"
      "[line diagonal]\nfrom = 0 0.1 0\nto = 1 0.8 0.9\n",
      cells, cells, cells, VISCOSITY, force_formula(0).text, force_formula(1).text,
      force_formula(2).text, velocity_formula(0, NO_AXIS).text, velocity_formula(1, NO_AXIS).text,
      velocity_formula(2, NO_AXIS).text, convection);
  Errors errors = {.samples = rms_error_of_u_on_line(simulation),
                   .pressure = error_norms(simulation, "p", "sin(x + 2*y - z)").deviation};
  for (int axis = 0; axis < AXES; axis++)
    errors.velocity[axis] =
        error_norms(simulation, COMPONENTS[axis], "%s", velocity_formula(axis, NO_AXIS).text).rms;
  release_simulations(rig);
  return errors;
}

static void each_scheme_has_its_order_on_a_manufactured_solution(void **state) {
  static const struct {
    const char *name;
    double low, high;
  } SCHEMES[] = {
      {"central", 1.9, 2.3}, {"quick", 1.9, 2.5}, {"van_leer", 1.7, 2.6}, {"upwind", 0.8, 1.3}};
  for (int n = 0; n < COUNT_OF(SCHEMES); n++) {
    const Errors coarse = manufactured_errors(*state, 24, SCHEMES[n].name);
    const Errors fine = manufactured_errors(*state, 48, SCHEMES[n].name);
    const double orders[] = {
        log2(coarse.velocity[0] / fine.velocity[0]), log2(coarse.velocity[1] / fine.velocity[1]),
        log2(coarse.velocity[2] / fine.velocity[2]), log2(coarse.samples / fine.samples)};
    const double pressure_order = log2(coarse.pressure / fine.pressure);
    print_message("%s: orders of u, v, w, samples, p: %.3f %.3f %.3f %.3f %.3f\n", SCHEMES[n].name,
                  orders[0], orders[1], orders[2], orders[3], pressure_order);
    for (int k = 0; k < COUNT_OF(orders); k++)
      assert_between(orders[k], SCHEMES[n].low, SCHEMES[n].high);
    assert_between(pressure_order, SCHEMES[n].low - 0.3, INFINITY);
  }
}

// Gives "a, b, c", with each value moved on by `turns` axes.
static Path turned(int turns, const char *a, const char *b, const char *c) {
  const char *values[] = {a, b, c, a, b, c}, *const *first = values + AXES - turns;
  return path_of("%s, %s, %s", first[0], first[1], first[2]);
}

// Solves a case without any symmetry, whose axes are renamed cyclically.
static Simulation *solve_turned(Rig *rig, int turns, const char *convection) {
  const char x = AXIS_NAMES[turns], y = AXIS_NAMES[(turns + 1) % AXES],
             z = AXIS_NAMES[(turns + 2) % AXES];
  return solve_simulation(
      rig,
      "[grid]\ncells = %s\nsize = %s\nperiodic = %c\nspacing_%c = tanh_min 1.3\n"
      "[fluid]\nkinematic_viscosity = 0.01\nacceleration = %s\n"
      "[boundary lid]\nface = %cmax\nvelocity = %s\n"
      "[boundary side]\nface = %cmax\ntype = slip\n"
      "[solver]\nconvection = %s\n",
      turned(turns, "20", "15", "9").text, turned(turns, "1.5", "1", "0.7").text, z, x,
      turned(turns, path_of("sin(2*pi*%c/0.7)*%c", z, y).text, "0", "0.2").text, y,
      turned(turns, "1", "0", path_of("0.3*%c", x).text).text, x, convection);
}

static void assert_turned(Simulation *upright, Simulation *other, int turns) {
  for (int axis = 0; axis < AXES; axis++) {
    const HostField expected = read_field(upright, COMPONENTS[axis]);
    const HostField found = read_field(other, COMPONENTS[(axis + turns) % AXES]);
    assert_int_equal(box_cells(found.box), box_cells(expected.box));
    FOR_EACH_CELL(at, found.box) {
      const double value =
          value_at(&expected, at[turns], at[(turns + 1) % AXES], at[(turns + 2) % AXES]);
      assert_below(fabs(value_at(&found, at[0], at[1], at[2]) - value), 1e-5);
    }
  }
}

static void a_case_turned_onto_each_axis_gives_the_same_flow(void **state) {
  static const char *const SCHEMES[] = {"central", "quick", "van_leer", "upwind"};
  for (int n = 0; n < COUNT_OF(SCHEMES); n++) {
    Simulation *upright = solve_turned(*state, 0, SCHEMES[n]);
    for (int turns = 1; turns < AXES; turns++)
      assert_turned(upright, solve_turned(*state, turns, SCHEMES[n]), turns);
  }
}

#define CHANNEL                                                                                    \
  "[grid]\ncells = 5 32 1\nsize = 3 2 1\nperiodic = x z\n"                                         \
  "[solver]\ntolerance = 1e-10\n"                                                                  \
  "[fluid]\nkinematic_viscosity = 0.02\n"

static void couette_flow_is_exact_on_a_stretched_grid(void **state) {
  Simulation *couette = solve_simulation(
      *state,
      CHANNEL "[boundary top]\nface = ymax\nvelocity = 4 0 -2\n" SET("grid.spacing_y = tanh 2"));
  assert_below(error_norms(couette, "u", "2*y").max, 1e-8);
  assert_below(field_norms(couette, "v").max, 1e-8);
  assert_below(error_norms(couette, "w", "-y").max, 1e-8);
}

static void a_slip_face_is_a_plane_of_symmetry(void **state) {
  Simulation *whole = solve_simulation(*state, CHANNEL "acceleration = 0.1 0 0\n");
  Simulation *half = solve_simulation(
      *state, CHANNEL "acceleration = 0.1 0 0\n"
                      "[boundary middle]\nface = ymax\ntype = slip\n" SET("grid.cells = 5 16 1")
                          SET("grid.size = 3 1 1"));
  const HostField expected = read_field(whole, "u"), found = read_field(half, "u");
  FOR_EACH_CELL(at, found.box) {
    assert_below(fabs(value_at(&found, at[0], at[1], 0) - value_at(&expected, at[0], at[1], 0)),
                 1e-8);
  }
  const double peak = 0.1 / (2 * 0.02);
  assert_close(value_at(&expected, 0, 16, 0), peak, 1e-3 * peak);
  assert_close(max_velocity(whole), peak, 1e-3 * peak);
}

// This is Kolmogorov flow with a cross-flow V, so that V u' = nu u'' + sin(y).
static void a_periodic_box_keeps_its_initial_mean(void **state) {
  Simulation *simulation =
      solve_simulation(*state, "[grid]\ncells = 3 64 2\nsize = 1, 2*pi, 1\nperiodic = x y z\n"
                               "[fluid]\nkinematic_viscosity = 0.5\nacceleration = sin(y), 0, 0\n"
                               "[initial]\nvelocity = 0.25 1 0\n");
  assert_below(error_norms(simulation, "u", "0.25 + (0.5*sin(y) - cos(y))/1.25").max, 3e-3);
}

static void a_converged_run_is_close_to_the_fully_converged_one(void **state) {
  static const struct {
    const char *name, *text;
    double speed;
  } CASES[] = {
      {"cube", CUBIC_CAVITY("32 32 32", "1000", "uniform"), 1},
      {"stretched", CUBIC_CAVITY("24 24 24", "400", "tanh 2"), 1},
      {"creeping", SQUARE_CAVITY("96 96", "0.001", "tanh 2"), 1000},
      {"slow", SQUARE_CAVITY("128 128", "5000", "tanh 1.5"), 1},
      {"long", SQUARE_CAVITY("256 32", "1000", "uniform") SET("grid.size = 8 1 1"), 1},
      {"flat cells", CUBIC_CAVITY("48 12 48", "1000", "uniform") SET("solver.convection = quick"),
       1},
      {"SI units",
       CUBIC_CAVITY("20 20 20", "1e6", "uniform") SET("grid.size = 2e-3 2e-3 2e-3")
           SET("boundary.lid.velocity = 0.2 0 0"),
       0.2},
      {"damped", SQUARE_CAVITY("32 32", "1000", "uniform") SET("solver.relaxation = 0.05"), 1},
  };
  for (int n = 0; n < COUNT_OF(CASES); n++) {
    Simulation *usual = solve_simulation(*state, "%s", CASES[n].text);
    Simulation *tight =
        solve_simulation(*state, "%s" SET("solver.tolerance = 1e-10"), CASES[n].text);
    const double error = max_velocity_difference(usual, tight) / CASES[n].speed;
    print_message("%s: an error of %.2e after %d cycles\n", CASES[n].name, error,
                  (int)usual->flow.solution.step);
    assert_below(error, 1e-5);
    release_simulations(*state);
  }
}

static void any_cell_counts_converge_and_conserve_mass(void **state) {
  static const char *const CELLS[] = {"1 1 1", "2 2 2", "1 9 7", "13 1 2", "3 200 2"};
  static const char *const PERIODIC[] = {"none", "x", "x z"};
  for (int n = 0; n < COUNT_OF(CELLS); n++) {
    for (int k = 0; k < COUNT_OF(PERIODIC); k++) {
      const Simulation *simulation =
          solve_simulation(*state,
                           CUBIC_CAVITY("%s", "100", "uniform") SET("grid.periodic = %s")
                               SET("boundary.lid.velocity = 1, 0, x"),
                           CELLS[n], PERIODIC[k]);
      const FlowTotals totals = measure_totals(&simulation->flow);
      assert_int_equal(simulation_ending(simulation).outcome, OUTCOME_CONVERGED);
      assert_below(totals.max_divergence, 1e-3);
      assert_below(fabs(totals.mean_velocity[1]), 1e-6);
    }
  }
}

#define WATER SQUARE_CAVITY("16 16", "1e6", "uniform") SET("boundary.lid.velocity = %g 0 0")

static void gravity_that_dwarfs_the_flow_does_not_change_it(void **state) {
  static const double SPEEDS[] = {0, 1e-4};
  for (int n = 0; n < COUNT_OF(SPEEDS); n++) {
    Simulation *heavy =
        solve_simulation(*state, WATER SET("fluid.acceleration = 0 -9.81 0"), SPEEDS[n]);
    Simulation *weightless = solve_simulation(*state, WATER, SPEEDS[n]);
    assert_in_range(heavy->flow.solution.step, 0, 19);
    assert_below(max_velocity_difference(heavy, weightless), 1e-5 * fmax(SPEEDS[n], 1e-6));
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_scheme_has_its_order_on_a_manufactured_solution),
      cmocka_unit_test(a_case_turned_onto_each_axis_gives_the_same_flow),
      cmocka_unit_test(couette_flow_is_exact_on_a_stretched_grid),
      cmocka_unit_test(a_slip_face_is_a_plane_of_symmetry),
      cmocka_unit_test(a_periodic_box_keeps_its_initial_mean),
      cmocka_unit_test(a_converged_run_is_close_to_the_fully_converged_one),
      cmocka_unit_test(any_cell_counts_converge_and_conserve_mass),
      cmocka_unit_test(gravity_that_dwarfs_the_flow_does_not_change_it),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
