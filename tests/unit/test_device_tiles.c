// Grids that are mostly solid: skipping the solid changes no bit, and the ranks share the fluid.
#include "simulations.h"

#include "flow/setup.h"
#include "grid/tiling.h"
#include "parallel/balance.h"

// No side is a whole number of tiles.
#define SLANTED_PIPE                                                                               \
  "[grid]\ncells = 37 18 27\nsize = 2.3 1.1 1.7\n[fluid]\nkinematic_viscosity = 0.01\n"            \
  "[solid pipe]\nshape = formula\nlevel = sqrt((x - 0.6 - 0.2*y)^2 + (z - 0.4)^2) - 0.3\n"         \
  "invert = yes\nvalue.T = 310\n[scalar T]\ndiffusivity = 0.01\ninitial = 300 + x\n"               \
  "[boundary in]\nface = ymin\ntype = inlet\nflow_rate = 0.2\nvalue.T = 305\n"                     \
  "[boundary out]\nface = ymax\ntype = outlet\n[initial]\nvelocity = 0 1 0\n"

#define IN_TIME SET("solver.mode = transient") SET("solver.max_steps = 2")
#define TURBULENT SET("fluid.kinematic_viscosity = 1e-5") SET("fluid.turbulence = sst")

// It sweeps all cells, and so keeps the even partition too.
static Simulation *make_without_tiles(Rig *rig, const char *text) {
  Simulation *simulation = load_simulation(rig, "%s", text);
  assert_succeeds(simulation_open_device(simulation, CHOOSE_CPU, &rig->error));
  assert_succeeds(flow_find_cut_cells(&simulation->flow, &simulation->config, rig->world,
                                      &simulation->partition, &simulation->warnings,
                                      &simulation->storage, &rig->error));
  simulation->flow.domain.level.shape.swept = NULL;
  simulation->has_cut_cells = true;
  assert_succeeds(simulation_build(simulation, &rig->error));
  assert_succeeds(simulation_begin(simulation, START_INITIAL, &rig->error));
  return simulation;
}

static void skipping_the_solid_changes_no_bit(void **state) {
  const char *const cases[] = {SLANTED_PIPE, SLANTED_PIPE IN_TIME, SLANTED_PIPE IN_TIME TURBULENT};
  for (int n = 0; n < COUNT_OF(cases); n++) {
    Simulation *tiled = make_simulation(*state, "%s", cases[n]);
    Simulation *plain = make_without_tiles(*state, cases[n]);
    assert_non_null(tiled->flow.domain.level.tiles);
    take_steps(tiled, 2);
    take_steps(plain, 2);
    assert_int_equal(simulation_digest(tiled), simulation_digest(plain));
    release_simulations(*state);
  }
}

static void the_ranks_share_the_fluid(void **state) {
  const Simulation *simulation = make_simulation(*state, SLANTED_PIPE);
  const Level *level = &simulation->flow.domain.level;
  const FluidMap *map = &level->shape.swept->map;
  const int ranks = level->world->ranks;
  assert_below((double)(ranks * fluid_map_count(map, level->owned)),
               1.35 * (double)fluid_map_count(map, map->whole));
  assert_true(ranks * box_cells(level->owned) <= MOST_CELLS_OVER_MEAN * box_cells(map->whole));
}

static void a_solid_that_moves_is_swept(void **state) {
  const Simulation *simulation =
      make_simulation(*state, SLANTED_PIPE SET("solid.pipe.velocity = 0.2 1 0"));
  assert_null(simulation->flow.domain.level.tiles);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(skipping_the_solid_changes_no_bit),
      cmocka_unit_test(the_ranks_share_the_fluid),
      cmocka_unit_test(a_solid_that_moves_is_swept),
  };
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
