// Conducting solids, powers and transfer coefficients against exact solutions.
#include "simulations.h"

// A unit square of fluid at rest, with a conductivity of 1 and a heat capacity of 2 per volume.
#define STILL_SQUARE                                                                               \
  "[grid]\ncells = %d %d 1\nsize = 1 1 1\nperiodic = z\n"                                          \
  "[fluid]\nkinematic_viscosity = 1\ndensity = 4\n"                                                \
  "[scalar T]\nconductivity = 1\nheat_capacity = 0.5\n"

#define ROD(name, radius)                                                                          \
  "[solid " name "]\nshape = cylinder\naxis = z\ncenter = 0.51 0.48 0\nradius = " radius "\n"

static double flow_through(const Simulation *simulation, const char *name) {
  const Case *config = &simulation->config;
  const Scalars *scalars = &simulation->flow.scalars;
  int surface = 0;
  while (strcmp(config->surfaces.items[surface].name, name) != 0) surface++;
  return scalar_flow_through(scalars, 0, surface, simulation->flow.solution.variables);
}

static SolidMoments moments_of(const Simulation *simulation, int solid) {
  return conjugate_moments(simulation->flow.scalars.items[0].conjugate, solid);
}

static void assert_within(double value, double exact, double tolerance) {
  assert_between(value / exact, 1 - tolerance, 1 + tolerance);
}

// The root mean square of the error in the cells that the rod's surface cannot cut.
static double error_around_rod(Rig *rig, int cells, double ratio) {
  const double contrast = (ratio - 1) / (ratio + 1);
  Simulation *simulation = solve_simulation(
      rig,
      STILL_SQUARE ROD("rod",
                       "0.3") "conductivity.T = %g\n"
                              "[boundary all]\nface = xmin xmax ymin ymax\n"
                              "value.T = (x-0.51)*(1 - (%.17g)*0.09/((x-0.51)^2 + (y-0.48)^2))\n",
      cells, cells, ratio, contrast);
  assert_below((double)simulation->flow.solution.step, 5);
  const HostField field = read_field(simulation, "T");
  double squares = 0, count = 0;
  for (int j = 0; j < cells; j++) {
    for (int i = 0; i < cells; i++) {
      const double x = (i + 0.5) / cells - 0.51, radius = hypot(x, (j + 0.5) / cells - 0.48);
      if (fabs(radius - 0.3) < 0.71 / cells) continue;
      const double exact = x * (1 - contrast * fmin(0.09 / (radius * radius), 1));
      squares += pow(value_at(&field, i, j, 0) - exact, 2);
      count++;
    }
  }
  return sqrt(squares / count);
}

static void a_rod_in_a_uniform_gradient_is_of_second_order_at_any_ratio(void **state) {
  const double ratios[] = {1e-3, 10, 1e4};
  for (int n = 0; n < COUNT_OF(ratios); n++) {
    const double coarse = error_around_rod(*state, 20, ratios[n]);
    assert_below(coarse, 5e-4);
    assert_below(1.8, log2(coarse / error_around_rod(*state, 40, ratios[n])));
  }
}

// The last solid is a fifth of a cell thick.
static void layers_add_their_resistances_wherever_they_lie(void **state) {
  const double edges[][3] = {{0.2, 0.4, 0.6}, {0.213, 0.437, 0.671}};
  for (int n = 0; n < COUNT_OF(edges); n++) {
    const double *x = edges[n];
    const Simulation *simulation = solve_simulation(
        *state,
        STILL_SQUARE
        "[solver]\ntolerance = 1e-9\n"
        "[boundary hot]\nface = xmin\nvalue.T = 1\n"
        "[boundary cold]\nface = xmax\ntransfer.T = 4\nambient.T = 0\n"
        "[solid a]\nshape = box\nmin = -1 -1 -1\nmax = %g 2 2\nconductivity.T = 5\n"
        "contact_resistance.T = 0.3\n"
        "[solid b]\nshape = box\nmin = %g -1 -1\nmax = %g 2 2\nconductivity.T = 0.1 7 7\n"
        "[solid c]\nshape = box\nmin = %g -1 -1\nmax = %g 2 2\nconductivity.T = 0.02\n",
        20, 4, x[0], x[0], x[1], x[2], x[2] + 0.01);
    const double resistance = x[0] / 5 + 0.3 + (x[1] - x[0]) / 0.1 + 0.5 + (0.99 - x[1]) + 0.25;
    assert_within(flow_through(simulation, "cold"), 1 / resistance, 1e-5);
    assert_within(flow_through(simulation, "hot"), -flow_through(simulation, "cold"), 1e-7);
  }
}

// The fin's conductivity is so high that the fluid carries nothing. Its efficiency is
// tanh(m L) / (m L), with half of its thickness added to L for the tip.
static void a_fin_has_its_efficiency_however_thin(void **state) {
  const double fins[][2] = {{0.5, 0.05}, {0.49, 0.033}, {0.51, 0.004}, {0.498, 0.004}}, m = 2;
  for (int n = 0; n < COUNT_OF(fins); n++) {
    const double low = fins[n][0], thickness = fins[n][1], section = 1e7 * thickness;
    const Simulation *simulation = solve_simulation(
        *state,
        STILL_SQUARE
        "[boundary root]\nface = xmin\nvalue.T = 1\n"
        "[solid fin]\nshape = box\nmin = -1 %g -1\nmax = 0.81 %g 2\nconductivity.T = 1e7\n"
        "transfer.T = %g\nambient.T = 0\n",
        40, 40, low, low + thickness, section * m * m / 2);
    assert_within(-flow_through(simulation, "root"), section * m * tanh(m * (0.81 + thickness / 2)),
                  0.005);
  }
}

// It is a third of a cell thick, and rises by 30 degrees from one wall to the other.
static void a_thin_slanted_fin_has_its_section_and_its_area(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE "[boundary root]\nface = xmin\nvalue.T = 1\n"
                   "[solid fin]\nshape = formula\nlevel = abs(sqrt(0.75)*(y - 0.2) - x/2) - 0.004\n"
                   "conductivity.T = 1e7\ntransfer.T = 4e4\nambient.T = 0\n",
      40, 40);
  assert_within(-flow_through(simulation, "root"), 8e4 * tanh(1 / sqrt(0.75)), 0.02);
}

static void a_heated_rod_in_a_cooled_pipe_has_the_exact_peak(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE ROD("pipe", "0.45") "invert = yes\ntransfer.T = 3\nambient.T = 1\n" ROD(
          "rod", "0.2") "conductivity.T = 2\npower.T = 2\n",
      40, 40);
  assert_within(moments_of(simulation, 1).range.highest - 1,
                (1 / (3 * 0.45) + log(0.45 / 0.2) + 0.25) / M_PI, 0.002);
  assert_within(flow_through(simulation, "pipe"), 2, 1e-6);
  assert_within(flow_through(simulation, "rod"), -2, 1e-6);
}

// Where the pipe nears the box, its wall is a third of a cell thick and curved. Shifts that
// outweighed a cell's own value there would make the equations indefinite.
static void a_thin_curved_wall_passes_its_power_on(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE "[solid pipe]\nshape = formula\nlevel = 0.48 - sqrt((x-0.5)^2 + (y-0.5)^2)\n"
                   "conductivity.T = 600\npower.T = 1\n" ROD("rod", "0.2") "value.T = 0\n",
      18, 17);
  const SolidNetwork *network = simulation->flow.scalars.items[0].conjugate->network;
  for (int64_t n = 0; n < network->shifted.count * MEDIA; n++) {
    const int64_t *firsts = network->shifted.items[n / MEDIA].firsts + n % MEDIA;
    double own = 1, others = 0;
    for (int64_t k = firsts[0]; k < firsts[1]; k++) {
      own -= (double)network->terms.items[k].to_centre;
      others += fabs((double)network->terms.items[k].to_centre);
    }
    assert_below(others, own);
  }
  assert_within(flow_through(simulation, "rod"), 1, 1e-6);
  assert_within(moments_of(simulation, 0).mean, log(0.48 / 0.2) / (2 * M_PI), 0.02);
}

static void a_solid_with_a_value_cools_a_conductor_that_it_touches(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE
      "[boundary heater]\nface = xmax\nflux.T = 3\n"
      "[solid plate]\nshape = box\nmin = -1 -1 -1\nmax = 0.23 2 2\nvalue.T = 1\n"
      "[solid slab]\nshape = box\nmin = 0.23 -1 -1\nmax = 0.6 2 2\nconductivity.T = 2\n"
      "contact_resistance.T = 0.1\n",
      20, 4);
  assert_within(moments_of(simulation, 1).mean, 1 + 3 * (0.1 + 0.37 / 4), 1e-5);
  assert_within(flow_through(simulation, "plate"), 3, 1e-6);
}

// The chip is dry. With a flux it covers only 0.27 of the slab, and an insulator has the rest.
// That profile is not linear, so the grid leaves an error in its mean.
static void a_solid_that_does_not_conduct_heats_a_conductor_that_it_touches(void **state) {
  const struct {
    const char *keys;
    double flow;
  } chips[] = {{"min = -1 -1 -1\nmax = 0.23 2 2\npower.T = 3", 3},
               {"min = -1 -1 -1\nmax = 0.23 2 2\ntransfer.T = 2\nambient.T = 1.085", 1},
               {"min = -1 -1 -1\nmax = 0.23 2 2\n[boundary top]\non = chip\nvalue.T = 0.585", 1},
               {"min = -1 0.31 -1\nmax = 0.23 0.58 2\nflux.T = 3", 3 * 0.27}};
  for (int n = 0; n < COUNT_OF(chips); n++) {
    const Simulation *simulation = solve_simulation(
        *state,
        STILL_SQUARE
        "[solver]\ntolerance = 1e-9\n[boundary cold]\nface = xmax\nvalue.T = 0\n"
        "[solid slab]\nshape = box\nmin = 0.23 -1 -1\nmax = 0.6 2 2\nconductivity.T = 2\n"
        "[solid board]\nshape = box\nmin = -1 -1 -1\nmax = 0.23 2 2\n"
        "[solid chip]\nshape = box\n%s\n",
        20, 4, chips[n].keys);
    assert_within(flow_through(simulation, "cold"), chips[n].flow, 1e-5);
    const double tolerance = strstr(chips[n].keys, "flux") ? 1e-3 : 1e-5;
    assert_within(moments_of(simulation, 0).mean, chips[n].flow * (0.4 + 0.37 / 4), tolerance);
  }
}

// A rod within a cooled sleeve.
static void a_curved_contact_has_its_area_and_its_resistance(void **state) {
  const char *const keys[] = {"flux.T = 1/(0.2*log(2.25))", "value.T = 1"};
  for (int n = 0; n < COUNT_OF(keys); n++) {
    const Simulation *simulation = solve_simulation(
        *state,
        STILL_SQUARE ROD(
            "sleeve",
            "0.45") "conductivity.T = 1\ntransfer.T = 1e9\nambient.T = 0\n" ROD("rod",
                                                                                "0.2") "%s\n",
        32, 32, keys[n]);
    assert_within(-flow_through(simulation, "rod"), 2 * M_PI / log(2.25), 0.01);
  }
}

// The rock's layer of fluid has too few cells for the flow to keep it.
#define SEALED_LAYER                                                                               \
  "[solid rock]\nshape = formula\nlevel = max(x - 0.8, min(x - %g, %g - x))\n"                     \
  "conductivity.T = %g\ncontact_resistance.T = 7\n"

// The last layer lies within a cell.
static void a_sealed_layer_has_the_resistance_of_still_fluid(void **state) {
  const double layers[][2] = {{0.3, 0.4}, {0.313, 0.387}, {0.31, 0.33}}, ratios[] = {0.2, 1, 50};
  for (int n = 0; n < COUNT_OF(layers) * COUNT_OF(ratios); n++) {
    const double *x = layers[n / COUNT_OF(ratios)], ratio = ratios[n % COUNT_OF(ratios)];
    const Simulation *simulation =
        solve_simulation(*state,
                         STILL_SQUARE SEALED_LAYER "[solver]\ntolerance = 1e-9\n"
                                                   "[boundary hot]\nface = xmin\nvalue.T = 1\n"
                                                   "[boundary cold]\nface = xmax\nvalue.T = 0\n",
                         20, 2, x[0], x[1], ratio);
    assert_int_equal(simulation->flow.domain.cut_cells.regions.count, 1);
    const double fluid = 0.2 + x[1] - x[0];
    assert_within(flow_through(simulation, "cold"), 1 / (fluid + (1 - fluid) / ratio), 1e-5);
  }
}

// All comes to the value at which the rock and both layers of fluid hold the energy.
static void a_sealed_layer_stores_heat(void **state) {
  const Simulation *simulation =
      solve_simulation(*state,
                       STILL_SQUARE SEALED_LAYER
                       "density = 3\nheat_capacity.T = 2\npower.T = max(0, 1 - abs(t - 1))\n"
                       "[solver]\nmode = transient\nend_time = 5\ndt = 0.1\n",
                       20, 2, 0.313, 0.387, 50.0);
  assert_within(moments_of(simulation, 0).mean, 1 / (6 * 0.726 + 2 * 0.274), 1e-4);
}

static void a_power_and_a_source_leave_in_watts(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE
      "source = 5\n[boundary cold]\nface = xmin\nvalue.T = 0\n" ROD("rod", "0.2") "power.T = 2\n",
      20, 20);
  assert_within(flow_through(simulation, "rod"), -2, 1e-12);
  assert_within(flow_through(simulation, "cold"),
                2 + 5 * simulation->flow.domain.cut_cells.fluid_volume, 1e-6);
}

// The step is 1e4 times the one that explicit diffusion in the rod would allow.
static void an_insulated_box_keeps_the_energy_of_a_power(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE "[solver]\nmode = transient\nend_time = 0.1\ndt = 0.01\n" ROD(
          "rod", "0.2") "conductivity.T = 1e4\npower.T = 20*t\ndensity = 3\nheat_capacity.T = 2\n",
      16, 16);
  const Scalars *scalars = &simulation->flow.scalars;
  const double in_rod =
      6 * scalars->items[0].conjugate->network->volumes[0].volume * moments_of(simulation, 0).mean;
  const double in_fluid =
      2 * simulation->flow.domain.cut_cells.fluid_volume * scalar_mean(scalars, &scalars->items[0]);
  assert_within(in_rod + in_fluid, 0.1, 1e-6);
}

// The slab's slowest mode is sin(pi x), whose mean is 2 / pi. It holds so much heat that the
// fluid beside it takes nothing.
static void a_slab_cools_at_the_rate_of_its_diffusivity(void **state) {
  const Simulation *simulation = solve_simulation(
      *state,
      STILL_SQUARE
      "initial = sin(pi*x)\n[solver]\nmode = transient\nend_time = 0.2\ndt = 0.004\n"
      "[boundary ends]\nface = xmin xmax\nvalue.T = 0\n"
      "[solid slab]\nshape = box\nmin = -1 -1 -1\nmax = 2 0.6 2\nconductivity.T = 1e6 1 1\n"
      "density = 1e3\nheat_capacity.T = 2e3\n",
      32, 4);
  assert_within(moments_of(simulation, 0).mean, 2 / M_PI * exp(-0.1 * M_PI * M_PI), 0.01);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_rod_in_a_uniform_gradient_is_of_second_order_at_any_ratio),
      cmocka_unit_test(layers_add_their_resistances_wherever_they_lie),
      cmocka_unit_test(a_fin_has_its_efficiency_however_thin),
      cmocka_unit_test(a_thin_slanted_fin_has_its_section_and_its_area),
      cmocka_unit_test(a_heated_rod_in_a_cooled_pipe_has_the_exact_peak),
      cmocka_unit_test(a_thin_curved_wall_passes_its_power_on),
      cmocka_unit_test(a_solid_with_a_value_cools_a_conductor_that_it_touches),
      cmocka_unit_test(a_solid_that_does_not_conduct_heats_a_conductor_that_it_touches),
      cmocka_unit_test(a_curved_contact_has_its_area_and_its_resistance),
      cmocka_unit_test(a_sealed_layer_has_the_resistance_of_still_fluid),
      cmocka_unit_test(a_sealed_layer_stores_heat),
      cmocka_unit_test(a_power_and_a_source_leave_in_watts),
      cmocka_unit_test(an_insulated_box_keeps_the_energy_of_a_power),
      cmocka_unit_test(a_slab_cools_at_the_rate_of_its_diffusivity),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
