// The pressure solver converges quickly with immersed solids and outlets.
#include "simulations.h"

#include "flow/setup.h"
#include "rk3/rk3.h"

enum { MAX_ITERATIONS = 20 };

#define THROUGH                                                                                    \
  "[boundary in]\nface = xmin\ntype = inlet\nvelocity = 1 0 0\n[boundary out]\nface = xmax\ntype " \
  "= outlet\n"

static const struct {
  const char *name, *text;
} CASES[] = {
    {"cylinder", "[grid]\ncells = 440 82 1\nsize = 2.2 0.41 1\nperiodic = z\n" THROUGH
                 "[solid s]\nshape = cylinder\ncenter = 0.2 0.2 0\naxis = z\nradius = 0.05\n"},
    {"focused sphere", "[grid]\ncells = 50 36 36\nsize = 36 24 24\norigin = -12 -12 -12\nspacing_x "
                       "= focus -0.75 1.75 20\n"
                       "spacing_y = focus -0.75 0.75 12\nspacing_z = focus -0.75 0.75 12\n" THROUGH
                       "[solid s]\nshape = sphere\ncenter = 0 0 0\nradius = 0.5\n"},
    {"pipe",
     "[grid]\ncells = 128 24 24\nsize = 12 1 1\n" THROUGH
     "[solid s]\nshape = cylinder\ncenter = 0 0.5 0.5\naxis = x\nradius = 0.4\ninvert = yes\n"},
    {"small outlet",
     "[grid]\ncells = 48 40 32\nsize = 1 1 1\n" THROUGH "where = y > 0.8 && z < 0.2\n"},
    {"baffle", "[grid]\ncells = 48 48 48\nsize = 1 1 1\n" THROUGH
               "[solid s]\nshape = box\nmin = 0.44 -1 -1\nmax = 0.47 0.8 2\n"},
    {"porous",
     "[grid]\ncells = 48 48 48\nsize = 1 1 1\nperiodic = x y z\n"
     "[solid s]\nshape = formula\nlevel = cos(4*pi*x) + cos(4*pi*y) + cos(4*pi*z) + 0.3\n"},
};

// Projects a uniform stream, or a fluid at rest behind an inlet.
static int count_iterations(Rk3 *rk3) {
  const Flow *flow = rk3->flow;
  level_fill_box(&flow->domain.level, flow->domain.level.owned, flow->solution.variables, 1,
                 flow->bc.outlets.count ? 0 : 1);
  flow_after_restart(rk3->flow);
  const double first = rk3_measure(rk3).max_divergence;
  const ProjectionJob job = {.from = flow->solution.variables,
                             .to = flow->solution.variables,
                             .scratch = workspace_borrow(rk3->workspace, SCRATCH_VECTOR, __func__),
                             .target = 1e-8 * first};
  assert_true(first > 0);
  assert_true(projection_refine(&rk3->projection, &job) <= job.target);
  workspace_return(rk3->workspace, SCRATCH_VECTOR, __func__);
  return (int)rk3->projection.cycles;
}

static void the_residual_falls_by_1e8_in_a_few_iterations(void **state) {
  Rig *rig = *state;
  for (int n = 0; n < COUNT_OF(CASES); n++) {
    Simulation *simulation = load_simulation(
        rig, "%s[fluid]\nkinematic_viscosity = 1\n[solver]\nmode = transient\nmax_steps = 1\n",
        CASES[n].text);
    Flow *flow = &simulation->flow;
    Storage *storage = &simulation->storage;
    Rk3 rk3;
    // The test needs the projection itself, so it builds the integrator in place of a solver.
    assert_succeeds(flow_find_cut_cells(flow, &simulation->config, rig->world,
                                        &simulation->partition, &simulation->warnings, storage,
                                        &rig->error));
    assert_succeeds(flow_create(flow, rig->world, &rig->device, storage, &rig->error));
    assert_succeeds(rk3_create(&rk3, flow, storage, &rig->error));
    assert_succeeds(flow_start(flow, &rig->error));
    assert_succeeds(rk3_start(&rk3, &rig->error));
    const int iterations = count_iterations(&rk3);
    if (rig->world->rank == 0) print_message("%s: %d iterations\n", CASES[n].name, iterations);
    assert_in_range(iterations, 1, MAX_ITERATIONS);
    release_simulations(rig);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_residual_falls_by_1e8_in_a_few_iterations)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
