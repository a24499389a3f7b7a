#include "simulations.h"

enum { MAX_SETTINGS = 64 };

typedef struct TestSimulation {
  Simulation simulation;
  struct TestSimulation *older;
  Text text; // the case and its settings, each ended by a zero byte
  const char *settings[MAX_SETTINGS];
  CaseSource source;
} TestSimulation;

static void require(Status status, const Error *error) {
  if (status == STATUS_OK) return;
  print_error("status %d: %s\n", (int)status, error->message);
  fail();
}

static TestSimulation *add_simulation(Rig *rig, const char *format, va_list arguments) {
  TestSimulation *test = arena_alloc(&rig->arena, 1, sizeof *test, &rig->error);
  assert_non_null(test);
  test->older = rig->simulations;
  rig->simulations = test;
  text_append_list(&test->text, format, arguments);
  require(text_check(&test->text, &rig->error), &rig->error);
  test->source = (CaseSource){.path = "test", .text = test->text.bytes, .settings = test->settings};
  for (char *at = strstr(test->text.bytes, SET_MARK); at; at = strstr(at + 1, SET_MARK)) {
    assert_true(test->source.setting_count < MAX_SETTINGS);
    test->settings[test->source.setting_count++] = at + strlen(SET_MARK);
    *at = '\0';
  }
  return test;
}

static Simulation *create(Rig *rig, TestSimulation *test) {
  const DeviceChoice device = rig->device.kind == DEVICE_GPU ? CHOOSE_GPU : CHOOSE_CPU;
  require(simulation_create(&test->simulation, rig->world, &test->source, device, &rig->error),
          &rig->error);
  return &test->simulation;
}

Simulation *load_simulation(Rig *rig, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  TestSimulation *test = add_simulation(rig, format, arguments);
  va_end(arguments);
  require(
      simulation_load(&test->simulation, rig->world, &test->source, (int[AXES]){0}, &rig->error),
      &rig->error);
  return &test->simulation;
}

Simulation *make_simulation(Rig *rig, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  TestSimulation *test = add_simulation(rig, format, arguments);
  va_end(arguments);
  return create(rig, test);
}

Simulation *solve_simulation(Rig *rig, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  TestSimulation *test = add_simulation(rig, format, arguments);
  va_end(arguments);
  require(simulation_solve(create(rig, test), &rig->error), &rig->error);
  return &test->simulation;
}

void take_steps(Simulation *simulation, int count) {
  Error error;
  for (int step = 0; step < count; step++) require(simulation_step(simulation, &error), &error);
}

void release_simulations(Rig *rig) {
  for (; rig->simulations; rig->simulations = rig->simulations->older) {
    simulation_release(&rig->simulations->simulation);
    text_release(&rig->simulations->text);
  }
}

HostField read_field(Simulation *simulation, const char *name) {
  HostField field;
  Error error;
  require(results_read_field(simulation, name, &field, &simulation->storage.arena, &error), &error);
  return field;
}

Load read_load(const Simulation *simulation, const char *surface) {
  Load load;
  Error error;
  require(results_read_load(simulation, surface, &load, &error), &error);
  return load;
}

double value_at(const HostField *field, int64_t i, int64_t j, int64_t k) {
  const int64_t at[AXES] = {i, j, k};
  assert_true(field->components == 1 && box_contains(field->box, at));
  return field->values[box_position(field->box, at)];
}

// The mean of (value - shift)^power over all ranks.
static double mean_of(const Level *level, const HostField *field, double shift, int power) {
  Reduction sums = {.sum_count = 2};
  for (int64_t n = 0; n < box_cells(field->box) * field->components; n++) {
    assert_true(isfinite(field->values[n]));
    reduction_add(&sums, 0, pow(field->values[n] - shift, power));
    reduction_add(&sums, 1, 1);
  }
  sums = level_combine(level, sums);
  return reduction_sum(&sums, 0) / reduction_sum(&sums, 1);
}

static Norms norms_of(const Simulation *simulation, const HostField *field) {
  const Level *level = &simulation->flow.domain.level;
  int64_t max = 0; // Magnitudes have the same order as their bits.
  for (int64_t n = 0; n < box_cells(field->box) * field->components; n++)
    max = max_int(max, bits_of(fabs(field->values[n])));
  world_max(simulation->world, &max, 1);
  return (Norms){.max = double_from_bits(max),
                 .rms = sqrt(mean_of(level, field, 0, 2)),
                 .deviation = sqrt(mean_of(level, field, mean_of(level, field, 0, 1), 2))};
}

Norms field_norms(Simulation *simulation, const char *name) {
  const HostField field = read_field(simulation, name);
  return norms_of(simulation, &field);
}

static Formula *compile(Case *config, const char *format, va_list arguments) {
  const FormulaScope scope = {.allows_space = true,
                              .allows_time = true,
                              .arena = &config->arena,
                              .owned = &config->formulas};
  Text text = {0};
  text_append_list(&text, format, arguments);
  Formula *formula;
  Error error;
  require(formula_compile(&formula, span_of(text_string(&text)), "exact solution", &scope, &error),
          &error);
  text_release(&text);
  return formula;
}

Norms error_norms(Simulation *simulation, const char *name, const char *exact, ...) {
  va_list arguments;
  va_start(arguments, exact);
  Formula *formula = compile(&simulation->config, exact, arguments);
  va_end(arguments);
  const HostField field = read_field(simulation, name);
  assert_int_equal(field.components, 1);
  Error error;
  FOR_EACH_CELL(at, field.box) {
    double position[AXES], value;
    grid_position(&simulation->config.grid, at, field.staggered, position);
    require(formula_evaluate(formula, position, simulation->flow.solution.time, &value, &error),
            &error);
    field.values[box_position(field.box, at)] -= value;
  }
  return norms_of(simulation, &field);
}

Norms difference_norms(Simulation *one, Simulation *other, const char *name) {
  const HostField field = read_field(one, name), subtracted = read_field(other, name);
  assert_memory_equal(&field.box, &subtracted.box, sizeof field.box);
  for (int64_t n = 0; n < box_cells(field.box) * field.components; n++)
    field.values[n] -= subtracted.values[n];
  return norms_of(one, &field);
}

double max_velocity(Simulation *simulation) {
  return fmax(field_norms(simulation, "u").max,
              fmax(field_norms(simulation, "v").max, field_norms(simulation, "w").max));
}

double max_velocity_difference(Simulation *one, Simulation *other) {
  return fmax(difference_norms(one, other, "u").max,
              fmax(difference_norms(one, other, "v").max, difference_norms(one, other, "w").max));
}
