// The Reynolds number that a case is given before it is solved, and the model that follows from it.
#include "simulations.h"

#include "case/keys.h"

#define BOX(cells, size, viscosity)                                                                \
  "[grid]\ncells = " cells "\nsize = " size "\n[fluid]\nkinematic_viscosity = " viscosity "\n"
#define INLET(keys) "[boundary in]\nface = xmin\ntype = inlet\n" keys "\n"
#define OUTLET "[boundary out]\nface = xmax\ntype = outlet\n"
#define STREAM INLET("velocity = 1 0 0") OUTLET
#define SLIP(faces) "[boundary sides]\nface = " faces "\ntype = slip\n"
#define PERIODIC(axes) SET("grid.periodic = " axes)
#define IN_TIME SET("solver.mode = transient") SET("solver.max_steps = 1")

// Of diameter 0.8, in a box whose sides across it are 1.
#define PIPE                                                                                       \
  "[solid pipe]\nshape = cylinder\ncenter = 0 0.5 0.5\naxis = x\nradius = 0.4\ninvert = yes\n"
#define ROD "[solid rod]\nshape = cylinder\ncenter = 10 20 0\naxis = z\nradius = 0.5\n"
#define LID(face) "[boundary lid]\nface = " face "\nvelocity = 1 0 0\n"
#define HEAT(viscosity, rest)                                                                      \
  BOX("16 16 1", "1 1 1", viscosity)                                                               \
  "gravity = 0 -1 0\n[scalar T]\ndiffusivity = " viscosity                                         \
  "\nexpansion = 1\nreference = 0\n" rest PERIODIC("z")
#define HOT_AND_COLD(hot, cold)                                                                    \
  "[boundary hot]\nface = " hot "\nvalue.T = 1\n[boundary cold]\nface = " cold "\nvalue.T = 0\n"

typedef struct {
  const char *text;
  double reynolds; // exact, or by the published law that the comment names
  const char *model;
} Example;

static void check_examples(Rig *rig, const Example *examples, int count) {
  for (const Example *example = examples; example < examples + count; example++) {
    const Case *config = &load_simulation(rig, "%s", example->text)->config;
    assert_between(config->scales.reynolds, 0.96 * example->reynolds, 1.04 * example->reynolds);
    assert_string_equal(turbulence_name(config->fluid.turbulence), example->model);
    assert_between(config->scales.speed, 1e-30, 1e30);
    assert_between(config->scales.length, 1e-30, 1e30);
  }
}

static void a_duct_has_its_mean_speed_and_hydraulic_diameter(void **state) {
  static const Example EXAMPLES[] = {
      {BOX("20 16 16", "10 1 1", "1e-5") PIPE STREAM, 8e4, "sst"},
      {BOX("20 16 16", "10 1 1", "1e-5") PIPE STREAM IN_TIME, 8e4, "wale"},
      {BOX("20 16 16", "10 1 1", "4e-4") PIPE STREAM, 2000, "none"},
      {BOX("2e3 300 300", "1 1 1", "1e-5") PIPE INLET("flow_rate = pi*0.16") OUTLET, 8e4, "sst"},
      {BOX("20 8 8", "4 1 3", "1e-4") INLET("velocity = 6*y*(1-y), 0, 0") OUTLET, 1.5e4, "sst"},
      {BOX("20 8 1", "30 1 1", "1e-4") STREAM SLIP("ymax") PERIODIC("z"), 4e4, "sst"},
      {BOX("1 16 16", "1 1 1", "8e-5") "bulk_velocity_x = pi*0.16\n" PIPE PERIODIC("x"), 1e4,
       "sst"},
      {BOX("20 8 8", "9 1 1", "1e-5") INLET("velocity = min(t/3, 1), 0, 0") OUTLET IN_TIME, 1e5,
       "wale"},
      // A channel at a slope of 1, whose walls are 1 / sqrt(8) apart.
      {BOX("32 32 1", "1 1 1", "1e-5") "bulk_velocity_x = 8^-0.5\nbulk_velocity_y = 8^-0.5\n"
                                       "[solid wall]\nshape = formula\n"
                                       "level = cos(2*pi*(y - x))\n" PERIODIC("x y z"),
       70711, "sst"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

#define PRESSURES(high) "[boundary in]\nface = xmin\ntype = outlet\npressure = " high "\n" OUTLET

static void a_force_drives_the_speed_of_its_friction_law(void **state) {
  static const Example EXAMPLES[] = {
      // Poiseuille's law, with U = 1.
      {BOX("4 16 1", "1 1 1", "1e-2") "acceleration = 0.12 0 0\n" PERIODIC("x z"), 200, "none"},
      {BOX("20 16 16", "10 1 1", "1e-2") PIPE PRESSURES("5"), 80, "none"},
      // Moody's chart has f = 0.018 at 1e5.
      {BOX("20 16 16", "10 1 1", "8e-6") PIPE PRESSURES("0.018*12.5/2"), 1e5, "sst"},
      {BOX("1 16 16", "1 1 1", "8e-6") "acceleration = 0.018/1.6, 0, 0\n" PIPE PERIODIC("x"), 1e5,
       "sst"},
      // Torricelli's speed, through a hole of 0.25 x 0.25.
      {BOX("16 16 16", "1 1 1", "1e-5") PRESSURES("0.5") "where = y < 0.25 && z < 0.25\n", 2.5e4,
       "sst"},
      // The pressure balances these forces.
      {BOX("8 8 8", "1 1 1", "1e-6") "acceleration = x, -9.81, z^2\n", 0, "none"},
      {BOX("8 8 8", "2 1 1", "1e-6") "acceleration = -1 0 0\n" PRESSURES("2"), 0, "none"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

static void jets_bodies_and_plates_have_their_own_sizes(void **state) {
  static const Example EXAMPLES[] = {
      {BOX("16 16 16", "4 4 4", "1e-4") INLET("velocity = 1 0 0\nwhere = abs(y-2) < 0.5 && z < 1")
           OUTLET,
       1e4, "sst"},
      {BOX("80 80 1", "40 40 1", "1e-4") ROD STREAM SLIP("ymin ymax") PERIODIC("z"), 1e4, "sst"},
      // The walls of a wind tunnel make no duct.
      {BOX("80 80 1", "40 40 1", "1e-2") ROD STREAM PERIODIC("z"), 100, "none"},
      // A ball that is smaller than the survey's cells.
      {BOX("400 400 400", "40 40 40", "1e-4") STREAM SLIP(
           "ymin ymax zmin zmax") "[solid ball]\nshape = sphere\ncenter = 10 20 20\nradius = 0.2\n",
       4000, "sst"},
      {BOX("20 8 1", "2 1 1", "1e-6") STREAM SLIP("ymax") PERIODIC("z"), 2e6, "sst"},
      {BOX("20 8 1", "2 1 1", "1e-5") STREAM SLIP("ymax") PERIODIC("z"), 2e5, "none"},
      {BOX("20 8 1", "2 1 1", "1e-9") STREAM SLIP("ymin ymax") PERIODIC("z"), 0, "none"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

static void walls_stir_by_their_relative_speed(void **state) {
  static const Example EXAMPLES[] = {
      {BOX("8 8 1", "1 1 1", "1e-4") LID("ymax") PERIODIC("z"), 1e4, "none"},
      {BOX("8 8 8", "1 1 1", "1e-5") LID("ymax"), 1e5, "sst"},
      {BOX("8 8 1", "1 1 1", "1e-4") LID("ymax") PERIODIC("x z"), 1e4, "sst"},
      {BOX("8 8 1", "1 1 1", "1e-6") LID("ymin ymax") PERIODIC("x z"), 0, "none"},
      {BOX("200 200 1", "40 40 1", "1e-5") ROD "velocity = 40 - 2*y, 2*x - 20, 0\n" PERIODIC("z"),
       1e5, "sst"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

static void buoyancy_counts_unless_it_is_stable(void **state) {
  static const Example EXAMPLES[] = {
      {HEAT("1e-4", HOT_AND_COLD("xmin", "xmax")), 1e4, "none"},
      {HEAT("1e-5", HOT_AND_COLD("xmin", "xmax")), 1e5, "sst"},
      {HEAT("5e-5", HOT_AND_COLD("ymin", "ymax")), 2e4, "sst"},
      {HEAT("1e-6", HOT_AND_COLD("ymax", "ymin")), 0, "none"},
      {HEAT("1e-6", "initial = y\n") IN_TIME, 0, "none"},
      {HEAT("1e-6", "initial = x < 0.5\n") IN_TIME, 1e6, "wale"},
      // A chimney.
      {HEAT("1e-5", "[boundary ends]\nface = ymin ymax\ntype = outlet\n"
                    "[boundary hot]\nface = xmin\nvalue.T = 1\n"),
       1e5, "sst"},
      // Deardorff's speed is 0.1.
      {HEAT("1e-6", "[boundary floor]\nface = ymin\nflux.T = 1e-3\n") IN_TIME, 1e5, "wale"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

#define CHANNEL(cells)                                                                             \
  BOX(cells, "4*pi, 2, 4*pi/3", "1/2793") "bulk_velocity_x = 1\n" PERIODIC("x z") IN_TIME
#define VORTEX(viscosity)                                                                          \
  BOX("32 32 32", "2*pi 2*pi 2*pi", viscosity)                                                     \
  "[initial]\nvelocity = sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0\n" PERIODIC("x y z") IN_TIME

// The channel's finer grid is that of Moser, Kim & Mansour (1999).
static void a_transient_run_needs_a_model_unless_its_cells_resolve_the_eddies(void **state) {
  static const Example EXAMPLES[] = {
      {CHANNEL("128 128 128"), 11172, "none"},
      {CHANNEL("48 48 48"), 11172, "wale"},
      {CHANNEL("48 48 48") SET("fluid.turbulence = none"), 11172, "none"},
      {VORTEX("1/1600"), 1600 * 2 * M_PI, "none"},
      {VORTEX("1e-5"), 1e5 * 2 * M_PI, "wale"},
      {VORTEX("0"), INFINITY, "none"}};
  check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES));
}

static void the_end_of_a_run_does_not_change_its_scales(void **state) {
  const char *text =
      BOX("20 8 8", "9 1 1", "1e-5") INLET("velocity = 2 + sin(t), 0, 0") OUTLET IN_TIME;
  const Simulation *brief = load_simulation(*state, "%s" SET("solver.end_time = 0.1"), text);
  const Simulation *lasting = load_simulation(*state, "%s" SET("solver.end_time = 100"), text);
  assert_same_bits(brief->config.scales.speed, lasting->config.scales.speed);
  assert_between(brief->config.scales.speed, 2.8, 3);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_duct_has_its_mean_speed_and_hydraulic_diameter),
      cmocka_unit_test(a_force_drives_the_speed_of_its_friction_law),
      cmocka_unit_test(jets_bodies_and_plates_have_their_own_sizes),
      cmocka_unit_test(walls_stir_by_their_relative_speed),
      cmocka_unit_test(buoyancy_counts_unless_it_is_stable),
      cmocka_unit_test(a_transient_run_needs_a_model_unless_its_cells_resolve_the_eddies),
      cmocka_unit_test(the_end_of_a_run_does_not_change_its_scales)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
