// A NaN that is planted in a running flow is found in its field and cell, in the next step.
#include "simulations.h"

static const char CASE[] =
    "[grid]\ncells = 12 9 7\nsize = 1 1 1\nperiodic = z\n"
    "[scalar heat]\ndiffusivity = 0.05\ninitial = x\nexpansion = 1\nreference = 0\n"
    "[scalar dye]\ndiffusivity = 0.01\ninitial = y\n"
    "[boundary lid]\nface = ymax\nvelocity = 1 0 0\n"
    "[fluid]\nkinematic_viscosity = 0.05\ngravity = 0 -1 0\n"
    "[solver]\nmax_steps = 9\n";

static const int64_t PLANTED[AXES] = {8, 4, 6};

static void plant(const Flow *flow, Field field) {
  const Box cell = {{PLANTED[0], PLANTED[1], PLANTED[2]},
                    {PLANTED[0] + 1, PLANTED[1] + 1, PLANTED[2] + 1}};
  if (box_contains(flow->domain.level.owned, PLANTED))
    level_fill_box(&flow->domain.level, cell, &field, 1, NAN);
  level_exchange(&flow->domain.level, &field, 1, flow->domain.level.shape.halo_depth);
}

static void try_each_variable(Rig *rig, const char *settings) {
  static const char *const NAMES[] = {"u", "v", "w", "p", "heat", "dye"};
  for (int variable = 0; variable < COUNT_OF(NAMES); variable++) {
    Simulation *simulation = make_simulation(rig, "%s%s", CASE, settings);
    const Flow *flow = &simulation->flow;
    take_steps(simulation, 1);
    plant(flow, flow->solution.variables[variable]);
    assert_int_equal(simulation_step(simulation, &rig->error), STATUS_DIVERGED);
    assert_int_equal(flow->solution.step, 2);
    assert_string_equal(flow->failure.field, NAMES[variable]);
    assert_memory_equal(flow->failure.at, PLANTED, sizeof PLANTED);
    assert_non_null(strstr(rig->error.message, "in the state that it began with"));
  }
}

static void test_in_an_explicit_step(void **state) {
  try_each_variable(*state, SET("solver.mode = transient") SET("fluid.turbulence = wale"));
}

static void test_in_an_implicit_step(void **state) {
  try_each_variable(*state, SET("solver.mode = transient") SET("solver.diffusion = implicit"));
}

static void test_in_a_steady_cycle(void **state) { try_each_variable(*state, ""); }

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_in_an_explicit_step),
                                     cmocka_unit_test(test_in_an_implicit_step),
                                     cmocka_unit_test(test_in_a_steady_cycle)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
