// A model that owns its transport equations, whose sources depend on the solution. It uses only the
// interface of models/model.h. The linker adds it to the program's own models (see tests/rules.mk).
#include "simulations.h"

#include "case/equations.h"
#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

// Three equations with diffusion, and with these sources:
//
//   a' = b,   b' = -a     an oscillator, with explicit sources
//   c' = 6 (feed - c^2)   a second-order reaction, with Sp = -6 c
//
// The feed is 4 in a case with a probe, and else 0. A steady case has no oscillator. A boundary
// named `ends` gives c = 1 / (1 + x)^2.
enum { A, B, C, EQUATIONS };
static const double RATE = 6;

typedef struct {
  const Scalars *scalars;
  int first; // the number of the equation for a
  Field product;
} TestModel;

static Formula *formula_of(Case *config, const char *text) {
  const FormulaScope scope = {
      .allows_space = true, .arena = &config->arena, .owned = &config->formulas};
  Formula *formula;
  assert_succeeds(formula_compile(&formula, span_of(text), "model", &scope, &(Error){0}));
  return formula;
}

static Status declare(Case *config, Error *error) {
  static const char *const NAMES[EQUATIONS] = {"a", "b", "c"};
  const char *initial[EQUATIONS] = {"0", case_is_steady(config) ? "0" : "1", "1"};
  TransportEquation *equation = NULL;
  for (int n = 0; n < EQUATIONS; n++)
    TRY(case_add_equation(config,
                          (TransportEquation){.name = NAMES[n],
                                              .convection = CONVECTION_VAN_LEER,
                                              .diffusivity = case_is_steady(config) ? 1 : 1e-3,
                                              .turbulent_prandtl = 1,
                                              .initial = formula_of(config, initial[n])},
                          &equation, error));
  if (config->probes.count > 0) equation->source = formula_of(config, "6 * 4");
  for (int n = 0; n < config->surfaces.count; n++)
    if (strcmp(config->surfaces.items[n].name, "ends") == 0)
      equation->conditions[n].value = formula_of(config, "1 / (1 + x)^2");
  return STATUS_OK;
}

static void add_multiple(const TestModel *model, Field from, double weight, Field to) {
  const Level *level = model->scalars->level;
  launch_blend(level->device, level_sweep(level, to.precision),
               &(Blend){.from = {to, from}, .weights = {1, weight}, .to = to});
}

static void add_rate_of_a(const void *self, const SourceInput *input, double weight, Field su) {
  const TestModel *model = self;
  add_multiple(model, input->scalars[model->first + B], weight, su);
}

static void add_rate_of_b(const void *self, const SourceInput *input, double weight, Field su) {
  const TestModel *model = self;
  add_multiple(model, input->scalars[model->first + A], -weight, su);
}

static void add_reaction_sp(const void *self, const SourceInput *input, Field sink) {
  const TestModel *model = self;
  const Level *level = model->scalars->level;
  const Field c = input->scalars[model->first + C];
  launch_times_fluid_to_single(level->device, level_sweep(level, c.precision),
                               &(ByFluid){.from = c,
                                          .solid_fraction = model->scalars->solid_fraction,
                                          .to = model->product});
  add_multiple(model, model->product, RATE, sink);
}

static Status create(const ModelSetup *setup, Error *error) {
  TestModel *model;
  TRY_ALLOC(&setup->storage->arena, model, 1, error);
  *model = (TestModel){setup->scalars, setup->config->scalars.count};
  level_cleared_fields(&setup->domain->level, PRECISION_SINGLE, &model->product, 1);
  const ScalarSource sources[EQUATIONS] = {{model, true, .add_su = add_rate_of_a},
                                           {model, true, .add_su = add_rate_of_b},
                                           {model, true, .add_sp = add_reaction_sp}};
  for (int n = case_is_steady(setup->config) ? C : A; n < EQUATIONS; n++)
    TRY(scalar_sources_add(&setup->scalars->items[model->first + n].sources, sources[n], error));
  return STATUS_OK;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
Status __real_models_declare(Case *config, Error *error);
Status __real_models_create(const ModelSetup *setup, Error *error);

Status __wrap_models_declare(Case *config, Error *error) {
  TRY(__real_models_declare(config, error));
  return declare(config, error);
}

Status __wrap_models_create(const ModelSetup *setup, Error *error) {
  TRY(__real_models_create(setup, error));
  return create(setup, error);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// The user's own scalar comes before the model's.
#define BOX                                                                                        \
  "[grid]\ncells = 12 8 1\nsize = 1 1 1\nperiodic = z\n[fluid]\nkinematic_viscosity = 1\n"         \
  "[scalar dye]\ndiffusivity = 1\n"
#define PIN "[solid pin]\nshape = cylinder\naxis = z\ncenter = 0.4 0.5 0\nradius = 0.2\n"

// The largest error in the fluid, of a scalar that should be uniform.
static double error_of(const Simulation *simulation, int equation, double exact) {
  const Interval range = simulation->flow.scalars.items[1 + equation].range;
  return fmax(fabs(range.highest - exact), fabs(range.lowest - exact));
}

static Simulation *run_to_time_1(Rig *rig, double dt) {
  return solve_simulation(rig, BOX PIN "[solver]\nmode = transient\nend_time = 1\ndt = %g\n", dt);
}

static void test_explicit_sources_are_third_order_and_implicit_ones_first(void **state) {
  const Simulation *coarse = run_to_time_1(*state, 0.05), *fine = run_to_time_1(*state, 0.025);
  assert_close(log2(error_of(coarse, A, sin(1)) / error_of(fine, A, sin(1))), 3, 0.1);
  assert_close(log2(error_of(coarse, B, cos(1)) / error_of(fine, B, cos(1))), 3, 0.1);
  const double c = 1 / (1 + RATE);
  assert_true(log2(error_of(coarse, C, c) / error_of(fine, C, c)) > 0.9);
  assert_true(error_of(fine, C, c) < 0.03 * c);
}

static void test_a_stiff_sink_stays_stable_and_positive(void **state) {
  const Interval range = run_to_time_1(*state, 1)->flow.scalars.items[1 + C].range;
  assert_true(range.lowest > 0 && range.highest < 1);
}

// The tolerance of a uniform scalar is relative to 1e-4 of its value.
static void test_a_sink_balances_a_source_without_any_dirichlet_condition(void **state) {
  const Simulation *simulation = solve_simulation(
      *state, BOX PIN "[probe p]\nat = 0.9 0.9 0\n" SET("solver.tolerance = 1e-3"));
  assert_true(error_of(simulation, C, 2) < 1e-5);
}

// c'' = 6 c^2 has the solution 1 / (1 + x)^2, whose net flux into the box is 2 - 1/4.
static double flux_error(Rig *rig, int cells) {
  const Simulation *simulation = solve_simulation(
      rig, BOX "[boundary ends]\nface = xmin xmax\n" SET("grid.cells = %d 8 1"), cells);
  const Flow *flow = &simulation->flow;
  double flows[AXES * SIDES * (1 + EQUATIONS)];
  assert_string_equal(flow->config->surfaces.items[0].name, "ends");
  scalars_find_flows(&flow->scalars, flow->solution.variables, flows);
  assert_true(flow->solution.step <= 10);
  return fabs(flows[1 + C] + 1.75);
}

static void test_steady_reaction_and_diffusion_is_second_order(void **state) {
  assert_close(log2(flux_error(*state, 16) / flux_error(*state, 32)), 2, 0.15);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_explicit_sources_are_third_order_and_implicit_ones_first),
      cmocka_unit_test(test_a_stiff_sink_stays_stable_and_positive),
      cmocka_unit_test(test_a_sink_balances_a_source_without_any_dirichlet_condition),
      cmocka_unit_test(test_steady_reaction_and_diffusion_is_second_order)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
