// A simulation is built from a string, stepped and read, with no folder and no terminal.
#include "simulations.h"

#include "flow/output_fields.h"

// The exact solution is u = sin(y) exp(-nu t), whose wall shear stress is rho nu exp(-nu t).
#define SHEAR_WAVE                                                                                 \
  "[grid]\ncells = 4 32 4\nsize = 1, pi, 1\nperiodic = x z\n"                                      \
  "[fluid]\nkinematic_viscosity = 0.1\ndensity = 3\n"                                              \
  "[initial]\nvelocity = sin(y), 0, 0\n"                                                           \
  "[solver]\nmode = transient\ndt = 0.02\nend_time = 1\n"

static void a_shear_wave_decays_at_the_exact_rate(void **state) {
  Simulation *simulation = make_simulation(*state, SHEAR_WAVE);
  take_steps(simulation, 25);
  assert_close(simulation->flow.solution.time, 0.5, 1e-14);
  assert_int_equal(simulation_ending(simulation).outcome, OUTCOME_RUNNING);
  assert_below(error_norms(simulation, "u", "sin(y)*exp(-0.1*t)").max, 1e-4);
  assert_close(read_load(simulation, "ymin").force[0], 3 * 0.1 * exp(-0.05), 3e-4);

  const HostField vorticity = read_field(simulation, "vorticity");
  assert_int_equal(vorticity.components, AXES);
  FOR_EACH_CELL(at, vorticity.box) {
    const double y = axis_centre(&simulation->config.grid.axis[1], at[1]);
    assert_close(vorticity.values[AXES * box_position(vorticity.box, at) + 2], -cos(y) * exp(-0.05),
                 3e-3);
  }
}

static void simulations_do_not_disturb_each_other(void **state) {
  const Simulation *alone = solve_simulation(*state, SHEAR_WAVE);
  Simulation *stepped = make_simulation(*state, SHEAR_WAVE);
  Simulation *other = make_simulation(*state, SHEAR_WAVE SET("fluid.kinematic_viscosity = 0.05"));
  while (simulation_ending(stepped).outcome == OUTCOME_RUNNING) {
    take_steps(stepped, 1);
    take_steps(other, 1);
    (void)read_field(stepped, "q_criterion");
  }
  assert_int_equal(simulation_digest(stepped), simulation_digest(alone));
  assert_int_not_equal(simulation_digest(other), simulation_digest(alone));
}

static void a_field_that_the_case_does_not_have_is_zero(void **state) {
  Simulation *simulation = make_simulation(*state, SHEAR_WAVE);
  assert_true(field_norms(simulation, "solid").max == 0);
  assert_true(field_norms(simulation, "eddy_viscosity").max == 0);
}

static void assert_refused(Status status, const Error *error, const char *words) {
  assert_int_equal(status, STATUS_BAD_INPUT);
  assert_non_null(strstr(error->message, words));
}

static void unknown_names_are_refused(void **state) {
  Rig *rig = *state;
  Simulation *simulation = make_simulation(rig, SHEAR_WAVE);
  assert_refused(results_read_field(simulation, "dye", &(HostField){0}, &rig->arena, &rig->error),
                 &rig->error, "'dye'");
  assert_refused(results_read_load(simulation, "lid", &(Load){0}, &rig->error), &rig->error,
                 "'lid'");
}

static Status create_and_release(Rig *rig, const char *text) {
  Simulation simulation;
  const CaseSource source = {.path = "wave", .text = text};
  const Status status =
      simulation_create(&simulation, rig->world, &source, CHOOSE_CPU, &rig->error);
  simulation_release(&simulation);
  return status;
}

static void a_faulty_string_is_refused_with_its_line(void **state) {
  Rig *rig = *state;
  assert_refused(create_and_release(rig, SHEAR_WAVE "cfl = fast\n"), &rig->error,
                 "wave:14: [solver] cfl");
}

static void a_checkpoint_to_start_from_is_not_ignored(void **state) {
  Rig *rig = *state;
  const char *text = CUBIC_CAVITY("8 8 8", "1", "uniform") "[initial]\nfrom = earlier\n";
  assert_refused(create_and_release(rig, text), &rig->error, "[initial] from");
}

static void warnings_come_back_as_text(void **state) {
  const Simulation *simulation = solve_simulation(
      *state, CUBIC_CAVITY("8 8 8", "100",
                           "uniform") "[scalar dye]\ndiffusivity = 0\ninitial = x\n"
                                      "[solver]\nmode = transient\nmax_steps = 2\n" SET(
                                          "fluid.gravity = 0 -1 0") SET("fluid.turbulence = wale")
                                          SET("fluid.kinematic_viscosity = 1e-5")
                                              SET("fluid.wall_model = no"));
  assert_non_null(strstr(text_string(&simulation->warnings), "[fluid] gravity"));
  assert_non_null(strstr(text_string(&simulation->warnings), "y+"));
}

static void a_run_that_does_not_converge_says_so(void **state) {
  Rig *rig = *state;
  Simulation *simulation =
      make_simulation(rig, CUBIC_CAVITY("8 8 8", "100", "uniform") SET("solver.max_steps = 1"));
  assert_int_equal(simulation_solve(simulation, &rig->error), STATUS_NOT_CONVERGED);
  assert_string_equal(simulation_ending(simulation).reason, "max_steps");
}

// This stands for a turbulence model that has the field k.
static void name_k(const Case *config, Text *names) {
  flow_name_fields(config, names);
  if (config->fluid.turbulence != TURBULENCE_NONE) names_add(names, "k");
}

static Status load_with_k(Rig *rig, const char *text, const char *turbulence) {
  Case config;
  const Path setting = path_of("fluid.turbulence = %s", turbulence);
  const CaseSource source = {
      .path = "wave", .text = text, .settings = (const char *[]){setting.text}, .setting_count = 1};
  const Status status = case_load(&config, rig->world, &source, name_k, &rig->error);
  if (status == STATUS_OK) assert_true(case_writes_field(&config, "k"));
  case_release(&config);
  return status;
}

static void a_model_has_its_field_names_only_while_it_is_on(void **state) {
  Rig *rig = *state;
  const char *as_field = SHEAR_WAVE "[output]\nfields = k\n";
  const char *as_scalar = SHEAR_WAVE "[scalar k]\ndiffusivity = 1\n";
  assert_succeeds(load_with_k(rig, as_field, "wale"));
  assert_refused(load_with_k(rig, as_field, "none"), &rig->error, "wave:15: [output] fields");
  assert_succeeds(load_with_k(rig, as_scalar, "none"));
  assert_refused(load_with_k(rig, as_scalar, "wale"), &rig->error, "wave:14: [scalar k]");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_shear_wave_decays_at_the_exact_rate),
      cmocka_unit_test(simulations_do_not_disturb_each_other),
      cmocka_unit_test(a_field_that_the_case_does_not_have_is_zero),
      cmocka_unit_test(unknown_names_are_refused),
      cmocka_unit_test(a_faulty_string_is_refused_with_its_line),
      cmocka_unit_test(a_checkpoint_to_start_from_is_not_ignored),
      cmocka_unit_test(warnings_come_back_as_text),
      cmocka_unit_test(a_run_that_does_not_converge_says_so),
      cmocka_unit_test(a_model_has_its_field_names_only_while_it_is_on),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
