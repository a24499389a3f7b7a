// The cut-cell geometry against exact values: fractions, ray casting, the wall coefficient and the
// regions.
#include "simulations.h"

#include "flow/setup.h"
#include "shapes/fractions.h"

#define UNIT_BOX "[grid]\ncells = %d %d %d\nsize = 1 1 1\n[fluid]\nkinematic_viscosity = 1\n"
#define STRETCHED SET("grid.spacing_x = tanh 1") SET("grid.spacing_z = tanh_min 1.5")
#define HALF_SPACE "[solid s]\nshape = formula\nlevel = %.17g*x + %.17g*y + %.17g*z - %.17g\n"
#define BOX(name, min, max) "[solid " name "]\nshape = box\nmin = " min "\nmax = " max "\n"

// Rays along the edges of cells run 1e-6 inside them, and the fields are in single precision.
static const double FRACTION_TOLERANCE = 2e-5;

// Stops the set-up after the geometry, while the host still has the fields.
static CutCells *cut_cells_of(Simulation *simulation) {
  Error error;
  assert_succeeds(flow_find_cut_cells(&simulation->flow, &simulation->config, simulation->world,
                                      &simulation->partition, &simulation->warnings,
                                      &simulation->storage, &error));
  return &simulation->flow.domain.cut_cells;
}

// The fluid is where d = normal . x - offset is positive.
typedef struct {
  double normal[AXES], offset;
} Plane;

static Plane plane_at(double azimuth, double elevation) {
  Plane plane = {{cos(azimuth) * cos(elevation), sin(azimuth) * cos(elevation), sin(elevation)}};
  plane.offset = dot(plane.normal, (double[AXES]){0.513, 0.471, 0.538});
  return plane;
}

// The mean of max(d, 0)^power / power! over a cell or its low face. Integrating once along each
// axis gives an alternating sum over the corners. No component of the normal may be zero.
static double exact_mean(const Grid *grid, Plane plane, const int64_t at[AXES], int staggered,
                         int power) {
  Box corners = {{0, 0, 0}, {2, 2, 2}};
  double sum = 0, divisor = 1;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis == staggered)
      corners.hi[axis] = 1;
    else
      divisor *= -++power * plane.normal[axis] * axis_width(&grid->axis[axis], at[axis]);
  }
  FOR_EACH_CELL(corner, corners) {
    double distance = -plane.offset;
    for (int axis = 0; axis < AXES; axis++)
      distance += plane.normal[axis] * axis_node(&grid->axis[axis], at[axis] + corner[axis]);
    sum += ((corner[0] + corner[1] + corner[2]) % 2 ? -1 : 1) * pow(fmax(distance, 0), power);
  }
  return sum / divisor;
}

static void test_fractions_are_exact_for_planes_at_any_angle(void **state) {
  for (int n = 0; n < 8; n++) {
    const Plane plane = plane_at(0.1 + 0.83 * n, -1.3 + 0.38 * n);
    CutCells *cut_cells = cut_cells_of(load_simulation(*state, UNIT_BOX HALF_SPACE STRETCHED, 5, 4,
                                                       6, plane.normal[0], plane.normal[1],
                                                       plane.normal[2], plane.offset));
    const Grid *grid = &cut_cells->config->grid;
    const Box cells = grid_box(grid);
    FOR_EACH_CELL(at, cells) {
      const double volume = fraction_of(&cut_cells->solid_set, at, NO_AXIS, 0).fluid;
      assert_below(fabs(volume - exact_mean(grid, plane, at, NO_AXIS, 0)), FRACTION_TOLERANCE);
      for (int axis = 0; axis < AXES; axis++) {
        const double area = exact_mean(grid, plane, at, axis, 0);
        assert_below(fabs(fraction_of(&cut_cells->solid_set, at, axis, 0).fluid - area),
                     FRACTION_TOLERANCE);
        if (at[axis] == 0) continue;                // It may belong to a sealed pocket.
        const double kept = area < 0.01 ? 0 : area; // Slivers of faces are closed.
        assert_below(fabs(cut_cells_aperture(cut_cells, at, axis) - kept), FRACTION_TOLERANCE);
      }
    }
  }
}

static double wall_area(const CutCells *cut_cells) {
  double area = 0;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) area += cut_cells->cells.items[n].area;
  return area;
}

static void test_a_tilted_wall_has_its_exact_area_along_any_axis(void **state) {
  for (int axis = 0; axis < AXES; axis++) {
    double normal[AXES] = {0.2, 0.2, 0.2};
    normal[axis] = 1;
    const CutCells *cut_cells = cut_cells_of(load_simulation(
        *state, UNIT_BOX HALF_SPACE, 8, 8, 8, normal[0], normal[1], normal[2], 0.713));
    assert_between(wall_area(cut_cells) / sqrt(1.08), 0.999, 1.001);
  }
}

// The fraction of a cell or its low face that lies within the bounds.
static double overlap(const Grid *grid, Bounds bounds, const int64_t at[AXES], int staggered) {
  double fraction = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = axis_node(&grid->axis[axis], at[axis]),
                 hi = axis_node(&grid->axis[axis], at[axis] + 1);
    fraction *= axis == staggered
                    ? lo > bounds.lo[axis] && lo < bounds.hi[axis]
                    : fmax(fmin(hi, bounds.hi[axis]) - fmax(lo, bounds.lo[axis]), 0) / (hi - lo);
  }
  return fraction;
}

static void test_fractions_and_area_are_exact_for_the_corners_of_a_box(void **state) {
  const Bounds box = {{0.21, 0.33, 0.17}, {0.74, 0.81, 0.66}};
  const CutCells *cut_cells = cut_cells_of(load_simulation(
      *state, UNIT_BOX BOX("b", "0.21 0.33 0.17", "0.74 0.81 0.66") STRETCHED, 7, 8, 6));
  const Grid *grid = &cut_cells->config->grid;
  const Box cells = grid_box(grid);
  FOR_EACH_CELL(at, cells) {
    assert_close(cut_cells_fluid_fraction(cut_cells, at), 1 - overlap(grid, box, at, NO_AXIS),
                 1e-7);
    for (int axis = 0; axis < AXES; axis++)
      assert_close(cut_cells_aperture(cut_cells, at, axis), 1 - overlap(grid, box, at, axis), 1e-7);
  }
  assert_close(cut_cells->fluid_volume, 1 - 0.53 * 0.48 * 0.49, 1e-7);
  assert_close(wall_area(cut_cells), 2 * (0.53 * 0.48 + 0.48 * 0.49 + 0.49 * 0.53), 1e-6);
}

// The relative errors of volume and area must fall as (h / radius)^2. Flat facets of size h lose
// about a twelfth of that from the area of a sphere.
static void assert_second_order(Rig *rig, const char *shape, double volume, double area) {
  for (int cells = 8; cells <= 32; cells *= 2) {
    const CutCells *cut_cells =
        cut_cells_of(load_simulation(rig, UNIT_BOX "[solid s]\n%s", cells, cells, cells, shape));
    const double h_squared = pow(1 / (0.3 * cells), 2);
    assert_below(fabs((1 - cut_cells->fluid_volume) / volume - 1), 0.02 * h_squared);
    assert_below(fabs(wall_area(cut_cells) / area - 1), 0.1 * h_squared);
  }
}

static void test_round_shapes_converge_at_second_order(void **state) {
  const double volume = 4 * M_PI * 0.027 / 3, area = 4 * M_PI * 0.09;
  assert_second_order(*state, "shape = sphere\ncenter = 0.51 0.47 0.54\nradius = 0.3", volume,
                      area);
  assert_second_order(
      *state, "shape = formula\nlevel = (x-0.51)^2 + (y-0.47)^2 + (z-0.54)^2 - 0.09", volume, area);
  assert_second_order(
      *state, "shape = cylinder\naxis = y\nlength = 0.5\ncenter = 0.51 0.5 0.54\nradius = 0.3",
      M_PI * 0.09 * 0.5, 2 * M_PI * (0.09 + 0.3 * 0.5));
}

enum { OCTAHEDRON = 8 }; // facets

// The surface |x - shift| + |y| + |z| = radius. Half of its facets are wound inside out.
static void make_octahedron(Triangle triangles[OCTAHEDRON], double shift, double radius) {
  for (int n = 0; n < OCTAHEDRON; n++) {
    triangles[n] = (Triangle){{{shift}, {shift}, {shift}}};
    for (int axis = 0; axis < AXES; axis++)
      triangles[n].corner[axis][axis] += n >> axis & 1 ? radius : -radius;
  }
}

typedef struct {
  Shape shape;
  Body body;
  RayHits hits;
} Mesh;

static void mesh_create(Mesh *mesh, Rig *rig, const Triangle *triangles, int count) {
  *mesh = (Mesh){.shape = {.kind = SHAPE_STL, .triangles = triangles, .triangle_count = count}};
  const Bounds box = {{-2, -2, -2}, {2, 2, 2}};
  const Placement placement = {.box = box, .inside = box, .floor = NO_FACE};
  assert_succeeds(body_create(&mesh->body, &mesh->shape, &placement, &rig->arena, &rig->error));
}

static void mesh_release(Mesh *mesh) {
  body_release(&mesh->body);
  free(mesh->hits.items);
}

// Returns the number of shells that hold the point, less the cavities.
static int depth_at(Mesh *mesh, const double point[AXES], int axis) {
  int depth = 0;
  mesh->hits.count = 0;
  const Ray ray = ray_through(point, axis, point[axis], point[axis]);
  trimesh_rays_intersect(&mesh->body.caster, &ray, &mesh->hits);
  for (int64_t n = 0; n < mesh->hits.count; n++)
    if (mesh->hits.items[n].at < point[axis]) depth += mesh->hits.items[n].change;
  return depth;
}

static double taxicab_norm(const double point[AXES]) {
  return fabs(point[0]) + fabs(point[1]) + fabs(point[2]);
}

// Many of these rays pass exactly through edges and vertices.
static void assert_is_unit_octahedron(Mesh *mesh) {
  const Box lattice = {{-9, -9, 0}, {10, 10, AXES}};
  FOR_EACH_CELL(at, lattice) {
    const int axis = (int)at[2];
    double point[AXES] = {0};
    for (int n = 0; n < 2; n++) point[(axis + 1 + n) % AXES] = (double)at[n] / 8;
    const double half_chord = 1 - taxicab_norm(point);
    depth_at(mesh, point, axis);
    assert_true(mesh->hits.count == (half_chord > 0 ? 2 : 0) ||
                (half_chord == 0 && mesh->hits.count == 2));
    for (int side = 0; side < mesh->hits.count; side++) {
      const RayHit *hit = &mesh->hits.items[side];
      assert_close(hit->at, outward(side) * half_chord, 1e-15);
      assert_int_equal(hit->change, -outward(side));
      assert_close(fabs(hit->normal[axis]) / sqrt(dot(hit->normal, hit->normal)), 1 / sqrt(3),
                   1e-15);
    }
  }
}

static void test_rays_hit_a_mesh_exactly_even_through_edges_and_vertices(void **state) {
  Triangle triangles[OCTAHEDRON];
  make_octahedron(triangles, 0, 1);
  Mesh mesh;
  mesh_create(&mesh, *state, triangles, OCTAHEDRON);
  assert_int_equal(mesh.body.mesh.holes.count, 0);
  assert_is_unit_octahedron(&mesh);
  mesh_release(&mesh);
}

static void test_a_missing_facet_is_capped_and_a_repeated_one_dropped(void **state) {
  Triangle triangles[OCTAHEDRON];
  make_octahedron(triangles, 0, 1);
  triangles[7] = triangles[2];
  Mesh mesh;
  mesh_create(&mesh, *state, triangles, OCTAHEDRON);
  assert_true(mesh.body.mesh.holes.count == 1 && mesh.body.mesh.holes.items->edges == 3);
  assert_is_unit_octahedron(&mesh);
  mesh_release(&mesh);
}

static void test_overlapping_shells_unite_and_an_enclosed_one_is_a_cavity(void **state) {
  Triangle triangles[3][OCTAHEDRON];
  make_octahedron(triangles[0], 0, 1);
  make_octahedron(triangles[1], -0.25, 0.5);
  make_octahedron(triangles[2], 1, 0.6);
  Mesh mesh;
  mesh_create(&mesh, *state, (const Triangle *)triangles, 3 * OCTAHEDRON);
  for (uint64_t n = 0; n < 3000; n++) {
    const double x = 0.3 + 1.4 * random_number(3 * n), y = 0.5 * random_number(3 * n + 1),
                 z = 0.5 * random_number(3 * n + 2);
    const bool is_inside = (taxicab_norm((double[AXES]){x, y, z}) < 1 &&
                            taxicab_norm((double[AXES]){x + 0.25, y, z}) > 0.5) ||
                           taxicab_norm((double[AXES]){x - 1, y, z}) < 0.6;
    assert_int_equal(depth_at(&mesh, (double[AXES]){x, y, z}, (int)(n % AXES)) > 0, is_inside);
  }
  mesh_release(&mesh);
}

// Returns h^2 (lap(u) - lambda u) / (h du/dn) at a face, for the exact face means of u = max(d, 0).
static double viscous_defect(const CutCells *cut_cells, Plane plane, const WallFace *face) {
  const Grid *grid = &cut_cells->config->grid;
  const double h = axis_width(&grid->axis[0], 0);
  const double own = exact_mean(grid, plane, face->at, face->axis, 1);
  double sum = -h * h * face->wall_coeff * own;
  for (int n = 0; n < AXES * SIDES; n++) {
    const Index3 other = index_beside(face->at, n / SIDES, outward(n % SIDES));
    sum += exact_mean(grid, plane, other.at, face->axis, 1) - own;
  }
  return sum / h;
}

static void test_the_wall_coefficient_is_exact_for_a_linear_profile(void **state) {
  const Box interior = {{2, 2, 2}, {6, 6, 6}};
  for (int n = 0; n < 8; n++) {
    const Plane plane = plane_at(0.1 + 0.83 * n, -1.3 + 0.38 * n);
    const CutCells *cut_cells =
        cut_cells_of(load_simulation(*state, UNIT_BOX HALF_SPACE, 8, 8, 8, plane.normal[0],
                                     plane.normal[1], plane.normal[2], plane.offset));
    int sheared_faces = 0;
    for (int64_t k = 0; k < cut_cells->wall_faces.count; k++) {
      const WallFace *face = &cut_cells->wall_faces.items[k];
      assert_string_equal(face->surface->name, "s");
      assert_true(face->wall_coeff >= 0);
      if (face->aperture == 0 || !box_contains(interior, face->at)) continue;
      assert_below(fabs(viscous_defect(cut_cells, plane, face)), 1e-6);
      sheared_faces += face->wall_coeff > 0;
    }
    assert_true(sheared_faces > 40);
  }
}

// Both walls cut cells, and the upper one moves at 3. The gap is 0.55, and the area 1.
static void test_couette_flow_between_immersed_walls_has_the_exact_shear(void **state) {
  const Simulation *simulation =
      solve_simulation(*state,
                       UNIT_BOX BOX("floor", "-1 -1 -1", "2 0.23 2")
                           BOX("lid", "-1 0.78 -1", "2 2 2") SET("solid.lid.velocity = 3 0 0")
                               SET("grid.periodic = x z") SET("solver.tolerance = 1e-10"),
                       4, 12, 1);
  assert_close(read_load(simulation, "floor").force[0], 3 / 0.55, 1e-5);
  assert_close(read_load(simulation, "lid").force[0], -3 / 0.55, 1e-5);
}

#define PARTITION BOX("partition", "0.37 -1 -1", "0.58 2 2")

static void test_a_partition_makes_two_regions_unless_they_join_periodically(void **state) {
  const CutCells *split = cut_cells_of(load_simulation(
      *state, UNIT_BOX PARTITION "[boundary out]\nface = xmax\ntype = outlet\n", 10, 4, 4));
  assert_int_equal(split->regions.count, 2);
  assert_false(split->regions.items[0].has_outlet);
  assert_true(split->regions.items[1].has_outlet);
  const Box cells = grid_box(&split->config->grid);
  FOR_EACH_CELL(at, cells)
    assert_int_equal(cut_cells_region(split, at), at[0] < 4 ? 0 : at[0] > 4 ? 1 : NO_REGION);
  const CutCells *joined =
      cut_cells_of(load_simulation(*state, UNIT_BOX PARTITION SET("grid.periodic = x"), 10, 4, 4));
  assert_int_equal(joined->regions.count, 1);
  assert_close(joined->fluid_volume, 0.79, 1e-7);
}

// The solid is a square tube, whose bore runs along a periodic axis with one cell.
#define TUBE                                                                                       \
  "[solid tube]\nshape = formula\nlevel = abs(max(abs(x - 0.5), abs(y - 0.5)) - 0.27) - "          \
  "0.09\n" SET("grid.periodic = z")

static void test_a_sealed_pocket_counts_as_solid_unless_something_drives_it(void **state) {
  const int64_t bore[AXES] = {8, 8, 0};
  const CutCells *sealed = cut_cells_of(load_simulation(*state, UNIT_BOX TUBE, 16, 16, 1));
  assert_int_equal(sealed->regions.count, 1);
  assert_int_equal(cut_cells_region(sealed, bore), NO_REGION);
  assert_true(cut_cells_is_closed(sealed, bore));
  assert_close(sealed->fluid_volume, 1 - 0.72 * 0.72, FRACTION_TOLERANCE);
  const CutCells *driven = cut_cells_of(
      load_simulation(*state, UNIT_BOX TUBE SET("fluid.acceleration = 0 0 1"), 16, 16, 1));
  assert_int_equal(cut_cells_region(driven, bore), 1);
  assert_close(driven->fluid_volume, 1 - 0.72 * 0.72 + 0.36 * 0.36, FRACTION_TOLERANCE);
}

// This also fails for a type that has been given no row.
static void test_each_boundary_type_fixes_the_normal_velocity_or_the_pressure(void **state) {
  (void)state;
  for (int type = 0; type < BOUNDARY_TYPES; type++) {
    const BoundaryTraits traits = BOUNDARY_TRAITS[type];
    assert_true(traits.fixes_normal_velocity != traits.fixes_pressure);
    assert_true(traits.is_permeable || !traits.fixes_pressure);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_fractions_and_area_are_exact_for_the_corners_of_a_box),
      cmocka_unit_test(test_rays_hit_a_mesh_exactly_even_through_edges_and_vertices),
      cmocka_unit_test(test_a_missing_facet_is_capped_and_a_repeated_one_dropped),
      cmocka_unit_test(test_overlapping_shells_unite_and_an_enclosed_one_is_a_cavity),
      cmocka_unit_test(test_the_wall_coefficient_is_exact_for_a_linear_profile),
      cmocka_unit_test(test_couette_flow_between_immersed_walls_has_the_exact_shear),
      cmocka_unit_test(test_a_partition_makes_two_regions_unless_they_join_periodically),
      cmocka_unit_test(test_a_sealed_pocket_counts_as_solid_unless_something_drives_it),
      cmocka_unit_test(test_each_boundary_type_fixes_the_normal_velocity_or_the_pressure),
      cmocka_unit_test(test_fractions_are_exact_for_planes_at_any_angle),
      cmocka_unit_test(test_a_tilted_wall_has_its_exact_area_along_any_axis),
      cmocka_unit_test(test_round_shapes_converge_at_second_order)};
  return run_on_device(argc, argv, tests, COUNT_OF(tests));
}
