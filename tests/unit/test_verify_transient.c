// The transient solver against exact solutions, its orders of accuracy, and conservation.
#include "simulations.h"

#include "measure/totals.h"

enum { EXPLICIT, IMPLICIT, METHODS };
static const char *const DIFFUSION[METHODS] = {"explicit", "implicit"};

#define TIGHT "[solver]\nmode = transient\ndivergence_tolerance = 1e-12\n"

// Taylor's decaying vortices drift along x, between two walls that move as the fluid there does.
#define VORTICES                                                                                   \
  "[constants]\nnu = 0.1\n"                                                                        \
  "[grid]\ncells = %d %d 1\nsize = 2*pi, pi, 1\nperiodic = x z\nspacing_y = tanh 0.7\n"            \
  "[fluid]\nkinematic_viscosity = nu\n"                                                            \
  "[initial]\nvelocity = 1 + sin(x)*cos(y), -cos(x)*sin(y), 0\n"                                   \
  "[boundary walls]\nface = ymin ymax\nvelocity = 1 + sin(x - t)*cos(y)*exp(-2*nu*t), 0, "         \
  "0\n" TIGHT "end_time = 1\ndiffusion = %s\n"

typedef struct {
  double u, v, p;
} Errors;

static Errors errors_of_vortices(Simulation *simulation) {
  return (Errors){
      .u = error_norms(simulation, "u", "1 + sin(x - t)*cos(y)*exp(-0.2*t)").rms,
      .v = error_norms(simulation, "v", "-cos(x - t)*sin(y)*exp(-0.2*t)").rms,
      .p = error_norms(simulation, "p", "(cos(2*(x - t)) + cos(2*y))*exp(-0.4*t)/4").deviation};
}

static Errors differences(Simulation *one, Simulation *other) {
  return (Errors){.u = difference_norms(one, other, "u").rms,
                  .v = difference_norms(one, other, "v").rms,
                  .p = difference_norms(one, other, "p").deviation};
}

static void assert_orders(const char *label, Errors coarse, Errors fine, double of_pressure) {
  const Errors order = {
      .u = log2(coarse.u / fine.u), .v = log2(coarse.v / fine.v), .p = log2(coarse.p / fine.p)};
  print_message("%s: orders of u, v, p: %.3f %.3f %.3f\n", label, order.u, order.v, order.p);
  assert_between(order.u, 1.9, INFINITY);
  assert_between(order.v, 1.9, INFINITY);
  assert_between(order.p, of_pressure, INFINITY);
}

static void the_error_is_of_second_order_in_space(void **state) {
  static const double DT[METHODS] = {[EXPLICIT] = 0.002, [IMPLICIT] = 0.01};
  for (int method = 0; method < METHODS; method++) {
    Simulation *coarse =
        solve_simulation(*state, VORTICES "dt = %g\n", 32, 32, DIFFUSION[method], 2 * DT[method]);
    Simulation *fine =
        solve_simulation(*state, VORTICES "dt = %g\n", 64, 64, DIFFUSION[method], DT[method]);
    assert_true(coarse->flow.solution.time == 1 && fine->flow.solution.time == 1);
    assert_orders(DIFFUSION[method], errors_of_vortices(coarse), errors_of_vortices(fine), 1.9);
  }
}

// All runs have one grid, so the error in space cancels in their differences.
static void the_error_is_of_second_order_in_time(void **state) {
  static const double TOLERANCES[] = {1e-12, 1e-6};
  for (int method = 0; method < METHODS; method++) {
    for (int n = 0; n < COUNT_OF(TOLERANCES); n++) {
      Simulation *runs[3];
      for (int halvings = 0; halvings < COUNT_OF(runs); halvings++)
        runs[halvings] = solve_simulation(
            *state,
            VORTICES "dt = %g\n" SET("constants.nu = 0.05") SET("solver.divergence_tolerance = %g"),
            16, 16, DIFFUSION[method], ldexp(0.04, -halvings), TOLERANCES[n]);
      assert_orders(DIFFUSION[method], differences(runs[0], runs[1]), differences(runs[1], runs[2]),
                    method == EXPLICIT ? 1.9 : 1.4);
    }
  }
}

// An unsteady wall and force give u = y sin(3t) and p = (y - 1/2) cos(2t), which the grid resolves
// exactly.
static void a_linear_flow_has_an_error_of_second_order_in_time(void **state) {
  static const double DT[METHODS] = {[EXPLICIT] = 0.01, [IMPLICIT] = 0.05};
  for (int method = 0; method < METHODS; method++) {
    double u[2], p[2];
    for (int halvings = 0; halvings < 2; halvings++) {
      Simulation *simulation = solve_simulation(
          *state,
          "[grid]\ncells = 2 8 1\nsize = 4 1 1\nperiodic = x z\n"
          "[fluid]\nkinematic_viscosity = 0.2\nacceleration = 3*y*cos(3*t), cos(2*t), 0\n"
          "[boundary top]\nface = ymax\nvelocity = sin(3*t), 0, 0\n" TIGHT
          "end_time = 1\ndiffusion = %s\ndt = %g\n",
          DIFFUSION[method], ldexp(DT[method], -halvings));
      u[halvings] = error_norms(simulation, "u", "y*sin(3)").max;
      p[halvings] = error_norms(simulation, "p", "(y - 0.5)*cos(2)").max;
    }
    assert_between(log2(u[0] / u[1]), 1.9, INFINITY);
    assert_between(log2(p[0] / p[1]), 1.9, INFINITY);
  }
}

static void the_initial_pressure_belongs_to_the_initial_velocity(void **state) {
  Simulation *simulation =
      solve_simulation(*state, VORTICES SET("solver.end_time = 0"), 64, 64, "auto");
  assert_below(errors_of_vortices(simulation).p, 2e-3);
}

static double fraction_of_energy_lost(Rig *rig, double dt) {
  Simulation *simulation =
      make_simulation(rig,
                      "[grid]\ncells = 12 14 10\nsize = 1 1 1\nperiodic = z\n"
                      "spacing_x = tanh 1.3\nspacing_y = tanh_min 1.5\n"
                      "[fluid]\nkinematic_viscosity = 0\n"
                      "[initial]\nnoise = 1\n" TIGHT "end_time = 0.1\ndt = %g\n",
                      dt);
  const double initial = measure_totals(&simulation->flow).kinetic_energy;
  assert_succeeds(simulation_solve(simulation, &rig->error));
  return 1 - measure_totals(&simulation->flow).kinetic_energy / initial;
}

static void without_viscosity_only_the_time_error_changes_the_energy(void **state) {
  const double coarse = fraction_of_energy_lost(*state, 1e-3),
               fine = fraction_of_energy_lost(*state, 5e-4);
  assert_true(coarse > 0);
  assert_below(coarse, 1e-4);
  assert_between(log2(coarse / fine), 2.9, 3.1);
}

static double range_of(HostField field) {
  double low = INFINITY, high = -INFINITY;
  for (int64_t n = 0; n < box_cells(field.box); n++) {
    low = fmin(low, field.values[n]);
    high = fmax(high, field.values[n]);
  }
  return high - low;
}

#define SMALL_CAVITY CUBIC_CAVITY("14 12 8", "%g", "tanh 1.2") "[solver]\nconvection = %s\n"

static void a_run_settles_on_the_steady_solution(void **state) {
  static const struct {
    double reynolds;
    const char *convection, *steps;
  } CASES[] = {{50, "auto", "end_time = 25"},
               {1, "auto", "end_time = 1"},
               {1, "auto", "end_time = 8\ndt = 0.01"},
               {50, "quick", "end_time = 25"}};
  for (int n = 0; n < COUNT_OF(CASES); n++) {
    Simulation *steady = solve_simulation(*state, SMALL_CAVITY "tolerance = 1e-9\n",
                                          CASES[n].reynolds, CASES[n].convection);
    Simulation *settled = solve_simulation(*state, SMALL_CAVITY "mode = transient\n%s\n",
                                           CASES[n].reynolds, CASES[n].convection, CASES[n].steps);
    assert_below(max_velocity_difference(settled, steady), 1e-5);
    assert_below(difference_norms(settled, steady, "p").max,
                 1e-4 * range_of(read_field(steady, "p")));
  }
}

static void a_fluid_at_rest_stays_at_rest(void **state) {
  static const double GRAVITIES[] = {0, 9.81};
  for (int method = 0; method < METHODS; method++) {
    for (int n = 0; n < COUNT_OF(GRAVITIES); n++) {
      Simulation *simulation = solve_simulation(
          *state,
          CUBIC_CAVITY("9 14 7", "1000",
                       "tanh 2") "[solver]\nmode = transient\nend_time = 3\ndiffusion = "
                                 "%s\n" SET("boundary.lid.velocity = 0 0 0")
                                     SET("fluid.acceleration = 0, -%g, 0"),
          DIFFUSION[method], GRAVITIES[n]);
      assert_true(simulation->flow.solution.time == 3);
      assert_between(max_velocity(simulation), 0, 1e-13 * GRAVITIES[n]);
    }
  }
}

typedef struct {
  int64_t steady_cycles;
  double pressure_cycles, kinetic_energy;
} Counts;

#define SCALED_CAVITY                                                                              \
  CUBIC_CAVITY("14 12 10", "1", "tanh 1.5")                                                        \
  "[constants]\nL = %.17g\nRe = %g\n" SET("grid.size = L L L")                                     \
      SET("fluid.kinematic_viscosity = L/Re")

static Counts counts_at_scale(Rig *rig, double length, double reynolds) {
  const Simulation *steady = solve_simulation(rig, SCALED_CAVITY, length, reynolds);
  const Simulation *transient = solve_simulation(
      rig, SCALED_CAVITY SET("solver.mode = transient") SET("solver.max_steps = 30"), length,
      reynolds);
  return (Counts){.steady_cycles = steady->flow.solution.step,
                  .pressure_cycles = transient->report.pressure_cycles,
                  .kinetic_energy = measure_totals(&transient->flow).kinetic_energy};
}

static void scaling_the_lengths_changes_no_iteration_count(void **state) {
  static const double REYNOLDS[] = {400, 1}, LENGTHS[] = {1024, 1.0 / 1024};
  for (int n = 0; n < COUNT_OF(REYNOLDS); n++) {
    const Counts expected = counts_at_scale(*state, 1, REYNOLDS[n]);
    for (int k = 0; k < COUNT_OF(LENGTHS); k++) {
      const Counts found = counts_at_scale(*state, LENGTHS[k], REYNOLDS[n]);
      assert_int_equal(found.steady_cycles, expected.steady_cycles);
      assert_same_bits(found.pressure_cycles, expected.pressure_cycles);
      assert_same_bits(found.kinetic_energy, expected.kinetic_energy);
    }
  }
}

#define PERIODIC_BOX(cells) "[grid]\ncells = " cells "\nsize = 2*pi 2*pi 2*pi\nperiodic = x y z\n"

static void an_automatic_step_follows_a_weak_force_that_changes_fast(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      PERIODIC_BOX(
          "4 4 4") "[fluid]\nkinematic_viscosity = 1/1600\nacceleration = 0.01*cos(2*pi*t), 0, 0\n"
                   "[solver]\nmode = transient\nend_time = 100.25\n");
  const double exact = 0.01 / (2 * M_PI);
  assert_between(measure_totals(&simulation->flow).mean_velocity[0] / exact, 0.98, 1.02);
}

#define VISCOUS_CAVITY SQUARE_CAVITY("32 32", "%g", "tanh 2")

static void very_long_implicit_steps_neither_overshoot_nor_ring(void **state) {
  static const struct { double reynolds, dt; } CASES[] = {{1, 0.02}, {0.01, 0.1}};
  for (int n = 0; n < COUNT_OF(CASES); n++) {
    Simulation *simulation =
        make_simulation(*state,
                        VISCOUS_CAVITY SET("solver.mode = transient") SET("solver.dt = %g")
                            SET("solver.max_steps = 100"),
                        CASES[n].reynolds, CASES[n].dt);
    take_steps(simulation, 1);
    assert_below(field_norms(simulation, "u").max, 1.05);
    take_steps(simulation, 99);
    Simulation *steady = solve_simulation(*state, VISCOUS_CAVITY, CASES[n].reynolds);
    assert_below(max_velocity_difference(simulation, steady), 1e-2);
  }
}

#define TAYLOR_GREEN                                                                               \
  PERIODIC_BOX("32 32 32")                                                                         \
  "[fluid]\nkinematic_viscosity = 0.012\n"                                                         \
  "[initial]\nvelocity = sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0\n"                         \
  "[solver]\nmode = transient\ndt = 0.33\nmax_steps = 3\n"

static void a_fixed_step_near_the_courant_limit_stays_explicit(void **state) {
  const Simulation *automatic = solve_simulation(*state, TAYLOR_GREEN);
  const Simulation *chosen = solve_simulation(*state, TAYLOR_GREEN "diffusion = explicit\n");
  assert_int_equal(simulation_digest(automatic), simulation_digest(chosen));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_error_is_of_second_order_in_space),
      cmocka_unit_test(the_error_is_of_second_order_in_time),
      cmocka_unit_test(a_linear_flow_has_an_error_of_second_order_in_time),
      cmocka_unit_test(the_initial_pressure_belongs_to_the_initial_velocity),
      cmocka_unit_test(without_viscosity_only_the_time_error_changes_the_energy),
      cmocka_unit_test(a_run_settles_on_the_steady_solution),
      cmocka_unit_test(a_fluid_at_rest_stays_at_rest),
      cmocka_unit_test(scaling_the_lengths_changes_no_iteration_count),
      cmocka_unit_test(an_automatic_step_follows_a_weak_force_that_changes_fast),
      cmocka_unit_test(very_long_implicit_steps_neither_overshoot_nor_ring),
      cmocka_unit_test(a_fixed_step_near_the_courant_limit_stays_explicit),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
