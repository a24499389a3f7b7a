// The law of the wall, the wall distance and the walls' curvature, against exact values.
#include "simulations.h"

#include "flow/setup.h"
#include "kernels/viscous/wall_law.h"
#include "viscous/wall_curvature.h"

#define BOX_OF(cells, periodic)                                                                    \
  "[grid]\ncells = " cells "\nsize = 1 1 1\nperiodic = " periodic "\n"                             \
  "[fluid]\nkinematic_viscosity = 1e-5\nturbulence = sst\n"
#define BALL "[solid s]\nshape = sphere\ncenter = 0.2 0.5 0.51\nradius = 0.3\nwrap = yes\n"

static void test_the_law_is_linear_and_then_logarithmic(void **state) {
  (void)state;
  assert_close(wall_law_at(0.1, 0).u_plus, 0.1, 1e-8);
  assert_close(wall_law_at(2, 0).u_plus, 2, 1e-3);
  assert_close(wall_law_at(1e5, 0).u_plus, log(1e5) / 0.41 + 5.2, 0.01);
  assert_close(wall_law_at(1e5, 0).viscosity_ratio / (0.41 * 1e5), 1, 0.01);
}

// Nikuradse's fully rough law is u+ = ln(y / k) / kappa + 8.5, for kappa = 0.4.
static void test_a_fully_rough_wall_has_nikuradses_law(void **state) {
  (void)state;
  assert_close(wall_law_at(1e7, 1e6).u_plus / (log(10) / 0.4 + 8.5), 1, 0.04);
  assert_close(wall_law_at(1e9, 1e8).u_plus, wall_law_at(1e7, 1e6).u_plus, 0.01);
}

static void test_the_friction_velocity_inverts_the_law(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 3000; seed++) {
    const double y_plus = exp(5 + 10 * random_number(2 * seed));
    const double roughness_plus = seed % 3 ? exp(4 + 6 * random_number(2 * seed + 1)) : 0;
    const double speed = wall_law_at(y_plus, roughness_plus).u_plus;
    assert_below(fabs(friction_velocity(speed, y_plus, roughness_plus, 1) - 1), 1e-5);
  }
  assert_same_bits(friction_velocity(0, 1, 1, 1), 0.);
}

static const Domain *domain_of(Simulation *simulation) {
  Error error;
  assert_succeeds(flow_find_cut_cells(&simulation->flow, &simulation->config, simulation->world,
                                      &simulation->partition, &simulation->warnings,
                                      &simulation->storage, &error));
  return &simulation->flow.domain;
}

// The largest error in the cells that no wall cuts, beyond the search's allowance of 1%.
static double worst_distance(const Domain *domain, double (*exact)(const double x[AXES])) {
  const Box cells = grid_box(&domain->config->grid);
  double worst = 0, x[AXES];
  FOR_EACH_CELL(at, cells) {
    if (cut_cells_fluid_fraction(&domain->cut_cells, at) < 1) continue;
    grid_position(&domain->config->grid, at, NO_AXIS, x);
    const double error = wall_search_nearest(&domain->walls, at, false).distance - exact(x);
    worst = fmax(worst, fmax(-error, error - 0.0102 * exact(x)));
  }
  return worst;
}

static double from_balls(const double x[AXES]) {
  const double offset[AXES] = {fmin(fabs(x[0] - 0.2), 1.2 - x[0]), x[1] - 0.5, x[2] - 0.51};
  return sqrt(dot(offset, offset)) - 0.3;
}

// A facet is up to a cell's diagonal long, so it leaves the sphere by up to 3 h^2 / (2 R).
static void test_the_distance_from_a_periodic_sphere_is_of_second_order(void **state) {
  const Domain *coarse = domain_of(load_simulation(*state, BOX_OF("12 12 12", "x y z") BALL));
  const Domain *fine = domain_of(load_simulation(*state, BOX_OF("24 24 24", "x y z") BALL));
  assert_below(worst_distance(coarse, from_balls), 1.5 / (12 * 12 * 0.3));
  assert_below(worst_distance(fine, from_balls), 1.5 / (24 * 24 * 0.3));
}

// The floor is a wall only beyond the step, and the other faces are no walls at all.
static double from_step(const double x[AXES]) {
  return fmin(hypot(fmax(x[0] - 0.25, 0), fmax(x[1] - 0.5, 0)), hypot(fmax(0.5 - x[0], 0), x[1]));
}

static void test_the_distance_goes_round_edges_and_ignores_other_patches(void **state) {
  const Domain *domain = domain_of(load_simulation(
      *state, BOX_OF("16 16 1", "z") "[boundary sides]\nface = xmin xmax ymin ymax\ntype = slip\n"
                                     "[boundary floor]\nface = ymin\nwhere = x > 0.5\n"
                                     "[solid s]\nshape = box\nmin = -1 -1 -1\nmax = 0.25 0.5 2\n"));
  assert_below(worst_distance(domain, from_step), 1e-12);
}

// The mean over the cut cells of the curvature along z, and of the trace. Both are taken one step
// above the wall.
static void find_mean_curvature(const Domain *domain, double step, double *along, double *trace) {
  const CutCells *cut_cells = &domain->cut_cells;
  *along = *trace = 0;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const NearestWall wall =
        wall_search_nearest(&domain->walls, cut_cells->cells.items[n].at, true);
    float curvature[AXES][AXES];
    wall_curvature(&domain->walls, &wall, step, curvature);
    *along += curvature[2][2] / (double)cut_cells->cells.count;
    *trace +=
        (curvature[0][0] + curvature[1][1] + curvature[2][2]) / (double)cut_cells->cells.count;
  }
}

static void test_a_sphere_is_convex_and_a_pipe_is_concave_but_straight(void **state) {
  const double step = 1.5 / 32;
  double along, trace;
  find_mean_curvature(domain_of(load_simulation(*state, BOX_OF("32 32 32", "x y z") BALL)), step,
                      &along, &trace);
  assert_between(trace * (0.3 + step), 1.8, 2.1);
  find_mean_curvature(
      domain_of(load_simulation(
          *state,
          BOX_OF("32 32 6", "none") "[solid s]\nshape = cylinder\n"
                                    "center = 0.5 0.5 0\naxis = z\nradius = 0.45\ninvert = yes\n"
                                    "[boundary ends]\nface = zmin zmax\ntype = slip\n")),
      step, &along, &trace);
  assert_between(trace * (0.45 - step), -1.1, -0.9);
  assert_below(fabs(along), 1e-3);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_the_law_is_linear_and_then_logarithmic),
      cmocka_unit_test(test_a_fully_rough_wall_has_nikuradses_law),
      cmocka_unit_test(test_the_friction_velocity_inverts_the_law),
      cmocka_unit_test(test_the_distance_from_a_periodic_sphere_is_of_second_order),
      cmocka_unit_test(test_the_distance_goes_round_edges_and_ignores_other_patches),
      cmocka_unit_test(test_a_sphere_is_convex_and_a_pipe_is_concave_but_straight)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
