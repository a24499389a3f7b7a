// A NaN that is planted in a running flow is found in its field and cell, in the next step.
#include <unistd.h>

#include "flow/failure.h"
#include "flow/setup.h"
#include "run/solver.h"
#include "support.h"

static const char CASE[] =
    "[grid]\ncells = 12 9 7\nsize = 1 1 1\nperiodic = z\n"
    "[fluid]\nkinematic_viscosity = 0.05\ngravity = 0 -1 0\n"
    "[scalar heat]\ndiffusivity = 0.05\ninitial = x\nexpansion = 1\nreference = 0\n"
    "[scalar dye]\ndiffusivity = 0.01\ninitial = y\n"
    "[boundary lid]\nface = ymax\nvelocity = 1 0 0\n"
    "[solver]\nmax_steps = 9\n";

static const int64_t PLANTED[AXES] = {8, 4, 6};

static void load_case(Case *config, Rig *rig, const char *const *settings, int count) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], CASE, strlen(CASE)), strlen(CASE));
  assert_int_equal(close(ends[1]), 0);
  assert_succeeds(case_load(config, rig->world, path_of("/dev/fd/%d", ends[0]).text, settings,
                            count, NULL, &rig->error));
  assert_succeeds(models_declare(config, &rig->error));
  assert_int_equal(close(ends[0]), 0);
}

static Status step(Solver *solver, Error *error) {
  double until;
  assert_succeeds(solver_plan(solver, &until, error));
  return solver_step(solver, &(StepReport){0}, error);
}

static void begin(Flow *flow, Solver *solver, Storage *storage, const Case *config, Rig *rig) {
  Text warnings = {0};
  assert_succeeds(flow_find_cut_cells(flow, config, rig->world, (int[]){rig->world->ranks, 1, 1},
                                      &warnings, storage, &rig->error));
  assert_succeeds(flow_create(flow, rig->world, &rig->device, storage, &rig->error));
  assert_succeeds(solver_create(solver, flow, storage, &rig->error));
  assert_succeeds(flow_start(flow, &rig->error));
  assert_succeeds(solver_start(solver, storage, &rig->error));
  assert_succeeds(solver_begin(solver, START_INITIAL, &(StepReport){0}, &rig->error));
}

static void plant(const Flow *flow, Field field) {
  const Box cell = {{PLANTED[0], PLANTED[1], PLANTED[2]},
                    {PLANTED[0] + 1, PLANTED[1] + 1, PLANTED[2] + 1}};
  if (box_contains(flow->domain.level.owned, PLANTED))
    level_fill_box(&flow->domain.level, cell, &field, 1, NAN);
  level_exchange(&flow->domain.level, &field, 1, flow->domain.level.shape.halo_depth);
}

static void try_each_variable(Rig *rig, const char *const *settings, int count) {
  Case config;
  load_case(&config, rig, settings, count);
  for (int variable = 0; variable < variable_count(&config); variable++) {
    Storage storage = {0};
    Flow flow;
    Solver solver;
    begin(&flow, &solver, &storage, &config, rig);
    assert_succeeds(step(&solver, &rig->error));
    plant(&flow, flow.solution.variables[variable]);
    assert_int_equal(step(&solver, &rig->error), STATUS_DIVERGED);
    assert_int_equal(flow.solution.step, 2);
    assert_string_equal(flow.failure.field, variable_name(&config, variable));
    assert_memory_equal(flow.failure.at, PLANTED, sizeof PLANTED);
    assert_non_null(strstr(rig->error.message, "in the state that it began with"));
    flow_release(&flow);
    storage_release(&storage);
  }
  case_release(&config);
}

static void test_in_an_explicit_step(void **state) {
  try_each_variable(*state, (const char *[]){"solver.mode=transient", "fluid.turbulence=wale"}, 2);
}

static void test_in_an_implicit_step(void **state) {
  try_each_variable(*state, (const char *[]){"solver.mode=transient", "solver.diffusion=implicit"},
                    2);
}

static void test_in_a_steady_cycle(void **state) { try_each_variable(*state, NULL, 0); }

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_in_an_explicit_step),
                                     cmocka_unit_test(test_in_an_implicit_step),
                                     cmocka_unit_test(test_in_a_steady_cycle)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
