// Scalars and buoyancy against exact solutions, and their orders of accuracy.
#include "simulations.h"

static const char *const SCHEMES[] = {"central", "quick"};

// Each error belongs to half the cell size, or half the time step, of the one before it.
static void assert_order_above(const double *errors, int count, double least) {
  for (int n = 1; n < count; n++) assert_below(least, log2(errors[n - 1] / errors[n]));
}

// T = sin(2x) exp(y), in a uniform stream that passes all four sides of a stretched grid.
static void a_steady_scalar_is_of_second_order_in_space(void **state) {
  for (int scheme = 0; scheme < COUNT_OF(SCHEMES); scheme++) {
    double errors[3];
    for (int n = 0; n < COUNT_OF(errors); n++) {
      Simulation *simulation =
          solve_simulation(*state,
                           "[grid]\ncells = %d %d 1\nsize = 1 1 1\nperiodic = z\n"
                           "spacing_x = tanh 1\nspacing_y = tanh_min 1\n"
                           "[fluid]\nkinematic_viscosity = 1\n"
                           "[solver]\ntolerance = 1e-9\n"
                           "[scalar T]\ndiffusivity = 0.1\nconvection = %s\n"
                           "source = (2*cos(2*x) + (0.3 - 0.5)*sin(2*x))*exp(y)\n"
                           "[boundary all]\nface = xmin xmax ymin ymax\ntype = inlet\n"
                           "velocity = 1 -0.5 0\nvalue.T = sin(2*x)*exp(y)\n",
                           32 << n, 32 << n, SCHEMES[scheme]);
      errors[n] = error_norms(simulation, "T", "sin(2*x)*exp(y)").max;
    }
    assert_order_above(errors, COUNT_OF(errors), 1.9);
  }
}

// T = sin(x + z - t) cos(y), between a Dirichlet wall and a Neumann wall.
static void a_transient_scalar_is_of_second_order_in_three_dimensions(void **state) {
  for (int scheme = 0; scheme < COUNT_OF(SCHEMES); scheme++) {
    double errors[2];
    for (int n = 0; n < COUNT_OF(errors); n++) {
      Simulation *simulation = solve_simulation(
          *state,
          "[constants]\nn = %d\n"
          "[grid]\ncells = n n n\nsize = 2*pi 1 2*pi\nperiodic = x z\nspacing_y = tanh 1\n"
          "[fluid]\nkinematic_viscosity = 0\n"
          "[initial]\nvelocity = 1+y, 0, -0.5\n"
          "[solver]\nmode = transient\nend_time = 0.5\ndt = 0.3/n\n"
          "[scalar T]\ndiffusivity = 0.2\nconvection = %s\ninitial = sin(x+z)*cos(y)\n"
          "source = ((y-0.5)*cos(x+z-t) + 0.6*sin(x+z-t))*cos(y)\n"
          "[boundary a]\nface = ymin\nvalue.T = sin(x+z-t)\n"
          "[boundary b]\nface = ymax\nflux.T = -0.2*sin(x+z-t)*sin(1)\n",
          12 << n, SCHEMES[scheme]);
      errors[n] = error_norms(simulation, "T", "sin(x + z - 0.5)*cos(y)").max;
    }
    assert_order_above(errors, COUNT_OF(errors), 1.9);
  }
}

// The decay rate and the speed of a sine wave on this grid are known exactly.
static void check_order_in_time(Rig *rig, const char *diffusion, double order) {
  const double h = M_PI / 8, decay = 0.3 * (2 - 2 * cos(h)) / (h * h), speed = sin(h) / h;
  double errors[3];
  for (int n = 0; n < COUNT_OF(errors); n++) {
    Simulation *simulation =
        solve_simulation(rig,
                         "[grid]\ncells = 16 1 1\nsize = 2*pi 1 1\nperiodic = x y z\n"
                         "[fluid]\nkinematic_viscosity = 0\n"
                         "[initial]\nvelocity = 1 0 0\n"
                         "[scalar T]\ndiffusivity = 0.3\nconvection = central\ninitial = sin(x)\n"
                         "[solver]\nmode = transient\nend_time = 1\ndivergence_tolerance = 1e-10\n"
                         "diffusion = %s\ndt = %g\n",
                         diffusion, ldexp(0.05, -n));
    errors[n] = error_norms(simulation, "T", "exp(-%.17g)*sin(x - %.17g)", decay, speed).max;
  }
  assert_order_above(errors, COUNT_OF(errors), order);
}

static void explicit_steps_are_of_third_order(void **state) {
  check_order_in_time(*state, "explicit", 2.9);
}

static void implicit_steps_are_of_second_order(void **state) {
  check_order_in_time(*state, "implicit", 1.9);
}

static void a_stable_stratification_stays_at_rest(void **state) {
  static const char *const SOLVERS[] = {"max_steps = 5", "mode = transient\nmax_steps = 200"};
  const double free_fall_speed = 1e4;
  for (int n = 0; n < COUNT_OF(SOLVERS); n++) {
    Simulation *simulation = solve_simulation(
        *state,
        "[grid]\ncells = 21 30 1\nsize = 2 1 1\nperiodic = z\n"
        "spacing_x = tanh 1\nspacing_y = tanh 2\n"
        "[fluid]\nkinematic_viscosity = 1\ngravity = 0 -1 0\n"
        "[scalar T]\ndiffusivity = 1\nreference = 0\nexpansion = -1e8\ninitial = 1 - y\n"
        "[boundary bottom]\nface = ymin\nvalue.T = 1\n"
        "[boundary top]\nface = ymax\nvalue.T = 0\n"
        "[solver]\n%s\n",
        SOLVERS[n]);
    assert_below(field_norms(simulation, "velocity").max, 1e-12 * free_fall_speed);
    assert_below(error_norms(simulation, "T", "1 - y").max, 1e-11);
  }
}

// v'' = -(3 (x - 1/2) - 2 x), and v is 0 at the walls.
static void two_buoyancies_add_up_in_an_upright_slot(void **state) {
  static const char *const SOLVERS[] = {"mode = steady", "mode = transient\nend_time = 2"};
  for (int n = 0; n < COUNT_OF(SOLVERS); n++) {
    Simulation *simulation =
        solve_simulation(*state,
                         "[grid]\ncells = 32 4 1\nsize = 1 1 1\nperiodic = y z\n"
                         "[fluid]\nkinematic_viscosity = 1\ngravity = 0 -1 0\n"
                         "[scalar T]\ndiffusivity = 1\nexpansion = 3\nreference = 0.5\n"
                         "[scalar salt]\ndiffusivity = 2\nexpansion = -1\nreference = 30\n"
                         "[boundary sides]\nface = xmin xmax\nvalue.T = x\nvalue.salt = 30 + 2*x\n"
                         "[solver]\n%s\n",
                         SOLVERS[n]);
    assert_below(error_norms(simulation, "v", "x*(1 - x)*(2*x - 7)/12").max, 3e-4);
  }
}

// At the centre of a plane strain, T = z^2 rises at twice the total diffusivity.
static void the_eddy_diffusivity_is_the_eddy_viscosity_over_the_prandtl_number(void **state) {
  Simulation *simulation = solve_simulation(
      *state,
      "[grid]\ncells = 9 9 9\nsize = 9 9 9\norigin = -4.5 -4.5 -4.5\nperiodic = z\n"
      "[fluid]\nkinematic_viscosity = 0\nturbulence = vreman\n"
      "[initial]\nvelocity = x -y 0\n"
      "[scalar T]\ndiffusivity = 0.01\nturbulent_prandtl = 0.5\ninitial = z^2\n"
      "[boundary all]\nface = xmin xmax ymin ymax\ntype = inlet\nvelocity = x -y 0\nvalue.T = z^2\n"
      "[solver]\nmode = transient\ndt = 1e-3\nmax_steps = 1\n");
  const HostField temperature = read_field(simulation, "T");
  const double eddy_viscosity = 0.07 / sqrt(2), rise = 2e-3 * (0.01 + eddy_viscosity / 0.5);
  assert_between(value_at(&temperature, 4, 4, 4) / rise, 1 - 1e-6, 1 + 1e-6);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_steady_scalar_is_of_second_order_in_space),
      cmocka_unit_test(a_transient_scalar_is_of_second_order_in_three_dimensions),
      cmocka_unit_test(explicit_steps_are_of_third_order),
      cmocka_unit_test(implicit_steps_are_of_second_order),
      cmocka_unit_test(a_stable_stratification_stays_at_rest),
      cmocka_unit_test(two_buoyancies_add_up_in_an_upright_slot),
      cmocka_unit_test(the_eddy_diffusivity_is_the_eddy_viscosity_over_the_prandtl_number),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
