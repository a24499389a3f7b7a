// What the open and the overlapping shells of a mesh become, judged by the solid that rays meet.
#include "support.h"

#include "shapes/solid_set.h"

enum { MOST_TRIANGLES = 400, ALL_SIDES = 63 };
enum { XMIN = 1, XMAX = 2, YMIN = 4, YMAX = 8, ZMIN = 16, ZMAX = 32 };

// The box runs from -1 to 5 along x, and from -1 to 2 along y and z. Its xmax is an outlet.
typedef struct {
  Triangle triangles[MOST_TRIANGLES];
  double nodes[AXES][3];
  Boundary outlet;
  Solid solid;
  Case config;
  SolidSet solid_set;
  Error error;
} Scene;

typedef double Point[AXES];

static int set_up(void **state) {
  Scene *scene = *state = calloc(1, sizeof *scene);
  if (!scene) return -1;
  scene->outlet = (Boundary){.faces = {false, true}, .type = BOUNDARY_OUTLET};
  scene->solid = (Solid){"s", {.kind = SHAPE_STL, .triangles = scene->triangles}};
  scene->config =
      (Case){.path = "case", .solids = {&scene->solid, 1}, .boundaries = {&scene->outlet, 1}};
  for (int axis = 0; axis < AXES; axis++) {
    memcpy(scene->nodes[axis], (Point){-1, 0, axis == 0 ? 5 : 2}, sizeof(Point));
    scene->config.grid.axis[axis] = (GridAxis){.cells = 2, .nodes = scene->nodes[axis]};
  }
  return 0;
}

static int tear_down(void **state) {
  solid_set_release(&((Scene *)*state)->solid_set);
  free(*state);
  return 0;
}

static void add_quad(Scene *scene, const Point a, const Point b, const Point c, const Point d) {
  const double *corners[] = {a, b, c, a, c, d};
  Triangle *pair = &scene->triangles[scene->solid.shape.triangle_count];
  for (int n = 0; n < 6; n++) memcpy(pair[n / 3].corner[n % 3], corners[n], sizeof(Point));
  scene->solid.shape.triangle_count += 2;
}

static void add_sides(Scene *scene, const Point lo, const Point hi, unsigned sides) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, u = (axis + 1) % AXES, v = (axis + 2) % AXES;
    Point corners[4];
    for (int n = 0; n < 4; n++) {
      corners[n][axis] = (face % SIDES ? hi : lo)[axis];
      corners[n][u] = (n == 1 || n == 2 ? hi : lo)[u];
      corners[n][v] = (n >= 2 ? hi : lo)[v];
    }
    if (sides >> face & 1) add_quad(scene, corners[0], corners[1], corners[2], corners[3]);
  }
}

static void add_box(Scene *scene, const Point lo, const Point hi) {
  add_sides(scene, lo, hi, ALL_SIDES);
}

// Starts a file anew.
static Scene *empty(void **state) {
  Scene *scene = *state;
  scene->solid = (Solid){"s", {.kind = SHAPE_STL, .triangles = scene->triangles}};
  return scene;
}

static Scene *tunnel(void **state) {
  Scene *scene = empty(state);
  scene->solid.invert = ANSWER_YES;
  add_box(scene, (Point){0, 0, 0}, (Point){4, 1, 1});
  return scene;
}

static Status build(Scene *scene) {
  solid_set_release(&scene->solid_set);
  return solid_set_create(&scene->solid_set, &scene->config, &scene->error);
}

static void assert_refused(Scene *scene, const char *cure) {
  assert_int_equal(build(scene), STATUS_BAD_INPUT);
  assert_non_null(strstr(scene->error.message, cure));
}

static bool is_solid(Scene *scene, double x, double y, double z) {
  bool along[AXES];
  assert_succeeds(build(scene));
  for (int axis = 0; axis < AXES; axis++) {
    const Point point = {x, y, z};
    const Ray ray = ray_through(point, axis, point[axis], point[axis]);
    along[axis] = solid_set_trace(&scene->solid_set, ray)->solid != NO_SOLID;
  }
  assert_true(along[0] == along[1] && along[1] == along[2]);
  return along[0];
}

// Counts the walls of no thickness on a line through the box.
static int sheets_along(Scene *scene, int axis, double x, double y, double z) {
  assert_succeeds(build(scene));
  const Trace *trace =
      solid_set_trace(&scene->solid_set, ray_through((Point){x, y, z}, axis, -1, 5));
  const Crossing *crossings = trace->crossings.items;
  int count = 0;
  for (int64_t n = 0; n + 1 < trace->crossings.count; n++)
    count += crossings[n].enters && crossings[n + 1].at - crossings[n].at < 1e-9;
  return count;
}

static void a_body_may_touch_or_pass_through_any_wall(void **state) {
  const double depths[] = {-1e-4, 0, 1e-7, 1e-4, 0.1};
  for (int n = 0; n < AXES * SIDES * COUNT_OF(depths); n++) {
    Scene *scene = tunnel(state);
    const int axis = n / SIDES % AXES, side = n % SIDES;
    Point lo = {1, 0.3, 0.3}, hi = {2, 0.7, 0.7};
    (side ? hi : lo)[axis] = side * (axis ? 1 : 4) + outward(side) * depths[n / (AXES * SIDES)];
    add_box(scene, lo, hi);
    assert_true(is_solid(scene, 1.5, 0.45, 0.52));
    assert_false(is_solid(scene, 1.5, 0.15, 0.12));
    assert_true(is_solid(scene, 1.5, 0.45, -0.05));
  }
}

static void a_branch_is_fluid_and_a_body_in_the_junction_is_solid(void **state) {
  Scene *scene = tunnel(state);
  add_box(scene, (Point){0.5, 0.2, 0.2}, (Point){5, 0.8, 0.8});
  add_box(scene, (Point){1, 0.4, 0.4}, (Point){2, 0.6, 0.6});
  assert_false(is_solid(scene, 4.5, 0.45, 0.52));
  assert_false(is_solid(scene, 3, 0.45, 0.52));
  assert_true(is_solid(scene, 1.5, 0.45, 0.52));
}

static void a_stub_with_an_outlet_at_its_end_is_fluid(void **state) {
  Scene *scene = tunnel(state);
  add_box(scene, (Point){1, 0.3, 0.5}, (Point){1.5, 0.7, 1.1});
  assert_true(is_solid(scene, 1.2, 0.45, 0.8));
  scene->triangles[22].part = scene->triangles[23].part = 1;
  bool has_parts[] = {false, true};
  scene->outlet = (Boundary){.type = BOUNDARY_OUTLET, .on = "s", .has_parts = has_parts};
  const Boundary *of_part[] = {NULL, &scene->outlet};
  scene->solid.patches.of_part = of_part;
  scene->config.solids_have_patches = true;
  assert_false(is_solid(scene, 1.2, 0.45, 0.8) || is_solid(scene, 1.2, 0.45, 1.05));
}

static void a_neck_between_two_vessels_and_a_large_annex_are_fluid(void **state) {
  Scene *scene = tunnel(state);
  add_box(scene, (Point){0, 1.4, 0}, (Point){2, 1.9, 1});
  add_box(scene, (Point){1, 0.8, 0.4}, (Point){1.2, 1.6, 0.6});
  add_box(scene, (Point){2.5, -0.9, 0.1}, (Point){3.5, 0.1, 0.9});
  assert_false(is_solid(scene, 1.1, 1.2, 0.52));
  assert_false(is_solid(scene, 1.1, 0.9, 0.52));
  assert_false(is_solid(scene, 3.1, -0.5, 0.52));
}

static void a_shell_that_is_half_inside_needs_the_users_word(void **state) {
  Scene *scene = tunnel(state);
  add_box(scene, (Point){1, 0.3, -0.4}, (Point){1.5, 0.7, 0.4});
  assert_refused(scene, "overlap = solid");
  scene->solid.shape.overlap = OVERLAP_SOLID;
  assert_true(is_solid(scene, 1.2, 0.45, 0.2) && is_solid(scene, 1.2, 0.45, -0.2));
  scene->solid.shape.overlap = OVERLAP_FLUID;
  assert_false(is_solid(scene, 1.2, 0.45, 0.2) || is_solid(scene, 1.2, 0.45, -0.2));
}

static void a_body_may_stand_in_the_wall_of_a_hollow_solid(void **state) {
  Scene *scene = tunnel(state);
  scene->solid.invert = ANSWER_NO;
  add_box(scene, (Point){-0.5, -0.5, -0.5}, (Point){4.5, 1.5, 1.5});
  add_box(scene, (Point){1, 0.3, -1e-4}, (Point){1.5, 0.7, 0.4});
  assert_true(is_solid(scene, 1.2, 0.45, 0.2));
  assert_false(is_solid(scene, 2.2, 0.45, 0.2));
}

static void a_baffle_is_a_wall_however_it_is_written(void **state) {
  for (int form = 0; form < 5; form++) {
    Scene *scene = tunnel(state);
    const double bottom = form == 1 ? -0.3 : 0.2;
    const Point a = {1.5, 0.2, bottom}, b = {1.5, 0.8, bottom}, c = {1.7, 0.8, 0.8},
                d = {1.7, 0.2, 0.8}, corner = {0, 0, 0};
    add_quad(scene, form == 2 ? corner : a, b, c, d);
    if (form == 3) add_quad(scene, a, d, c, b);
    if (form == 4) add_quad(scene, b, a, d, c);
    assert_int_equal(sheets_along(scene, 0, 0, 0.63, 0.52), 1);
    assert_int_equal(sheets_along(scene, 0, 0, 0.9, 0.52), 0);
    assert_int_equal(scene->solid_set.bodies->mesh.holes.count, 0);
  }
}

static void a_fin_and_a_partition_may_share_the_edges_of_their_shell(void **state) {
  for (int form = 0; form < 4; form++) {
    Scene *scene = empty(state);
    scene->solid.invert = form < 3 ? ANSWER_YES : ANSWER_NO;
    add_sides(scene, (Point){0, 0, 0}, (Point){2, 1, 1}, form == 0 ? ALL_SIDES - XMAX : ALL_SIDES);
    add_sides(scene, (Point){2, 0, 0}, (Point){4, 1, 1}, form == 2 ? ALL_SIDES : ALL_SIDES - XMIN);
    if (form == 0) add_sides(scene, (Point){2, 0, 0}, (Point){2, 1, 0.6}, XMIN);
    if (form == 3) add_sides(scene, (Point){2, 0, 1}, (Point){2, 1, 1.6}, XMIN);
    assert_int_equal(sheets_along(scene, 0, 0, 0.4, form == 3 ? 1.3 : 0.3), form != 2);
    assert_int_equal(sheets_along(scene, 0, 0, 0.4, 0.8), form == 1);
    if (form != 2) assert_int_equal(scene->solid_set.bodies->mesh.holes.count, 0);
    assert_int_equal(is_solid(scene, 3, 0.4, 0.3), form == 3);
  }
}

static void an_orifice_stays_open_and_a_channel_and_a_tube_hollow(void **state) {
  Scene *scene = empty(state);
  const Point outer[] = {{1, -2, -2}, {1, 3, -2}, {1, 3, 3}, {1, -2, 3}},
              inner[] = {{1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {1, 0, 1}};
  for (int n = 0; n < 4; n++)
    add_quad(scene, outer[n], outer[(n + 1) % 4], inner[(n + 1) % 4], inner[n]);
  assert_int_equal(sheets_along(scene, 0, 0, 0.4, 0.3), 0);
  assert_int_equal(sheets_along(scene, 0, 0, 1.4, 0.3), 1);
  for (int has_lid = 0; has_lid < 2; has_lid++) {
    add_sides(empty(state), (Point){0, 0, 0}, (Point){3, 1, 1},
              YMIN | YMAX | ZMIN | has_lid * ZMAX);
    assert_false(is_solid(scene, 1.4, 0.4, 0.3));
    assert_int_equal(sheets_along(scene, 0, 0, 0.4, 0.3), 0);
    assert_int_equal(sheets_along(scene, 1, 1.4, 0, 0.3), 2);
    scene->solid.shape.fill = FILL_CAP;
    assert_true(is_solid(scene, 1.4, 0.4, 0.3));
  }
}

static void bodies_that_are_open_beyond_the_box_stay_bodies(void **state) {
  Scene *scene = empty(state);
  add_sides(scene, (Point){0, 0, -1}, (Point){2, 1.5, -0.9}, ALL_SIDES - ZMIN);
  add_sides(scene, (Point){3, -1, 0}, (Point){4, 2, 1}, ALL_SIDES - YMIN - YMAX);
  assert_true(is_solid(scene, 1.1, 0.4, -0.95));
  assert_true(is_solid(scene, 3.3, 0.4, 0.55));
}

static void pieces_that_were_meshed_apart_are_one_body(void **state) {
  Scene *scene = empty(state);
  add_sides(scene, (Point){0, 0, 0}, (Point){0.2, 1, 1}, ALL_SIDES - XMAX);
  add_sides(scene, (Point){0.2, 1e-3, 1e-3}, (Point){1, 0.999, 0.999}, ALL_SIDES - XMIN - XMAX);
  assert_true(is_solid(scene, 0.1, 0.4, 0.55) && is_solid(scene, 0.6, 0.4, 0.55));
}

// A ridge along y, whose rim lies `margin` outside the box. One square may be missing.
static Scene *terrain(void **state, double base, double rise, double margin, bool has_hole) {
  Scene *scene = empty(state);
  const Box squares = {{0, 0, 0}, {6, 3, 1}};
  FOR_EACH_CELL(at, squares) {
    Point corners[4];
    for (int n = 0; n < 4; n++) {
      const int64_t i = at[0] + (n == 1 || n == 2), j = at[1] + (n >= 2);
      corners[n][0] = -1 - margin + (6 + 2 * margin) * (double)i / 6;
      corners[n][1] = -1 - margin + (3 + 2 * margin) * (double)j / 3;
      corners[n][2] = base + (i == 2 ? rise : 0);
    }
    if (!has_hole || at[0] != 4 || at[1] != 1)
      add_quad(scene, corners[0], corners[1], corners[2], corners[3]);
  }
  return scene;
}

static void low_terrain_is_solid_below(void **state) {
  for (int form = 0; form < 4; form++) {
    Scene *scene = terrain(state, form == 3 ? -1 : -0.7, 1, form == 1 ? 0 : 0.2, form == 2);
    assert_true(is_solid(scene, 0.9, 0.4, -0.3));
    assert_int_equal(is_solid(scene, 3.6, 0.4, -0.8), form != 3);
    assert_false(is_solid(scene, 3.6, 0.4, -0.5) || is_solid(scene, 0.9, 1.9, 1.9));
  }
}

static void any_other_sheet_that_spans_the_box_needs_fill(void **state) {
  assert_refused(terrain(state, -0.7, 0, 0.2, false), "fill = zmin or zmax");
  assert_refused(terrain(state, 2.1, -2, 0.2, false), "fill");
  Scene *scene = terrain(state, 0.3, 1, 0.2, false);
  assert_refused(scene, "fill");
  for (int side = 0; side < SIDES; side++) {
    scene->solid.shape.fill = FILL_FACES + SIDES * 2 + side;
    assert_int_equal(is_solid(scene, 0.9, 0.4, 0.7), side == SIDE_LOW);
    assert_int_equal(is_solid(scene, 3.6, 0.4, 0.7), side == SIDE_HIGH);
  }
  scene->solid.shape.fill = FILL_FACES + SIDES;
  assert_refused(scene, "faces along z");
  scene->solid.shape.fill = FILL_NONE;
  assert_int_equal(sheets_along(scene, 2, 0.9, 0.4, 0), 1);
  scene->solid.invert = ANSWER_YES;
  assert_refused(scene, "invert");
}

static void terrain_that_is_a_little_too_small_leaves_no_slit(void **state) {
  Scene *scene = terrain(state, -0.7, 1, -0.01, false);
  assert_refused(scene, "most of the box");
  scene->solid.shape.fill = FILL_FACES + SIDES * 2;
  assert_true(is_solid(scene, -0.995, 0.4, -0.8) && is_solid(scene, 4.995, 1.996, -0.8));
  assert_false(is_solid(scene, -0.995, 0.4, -0.6));
}

static void terrain_may_lie_in_a_tunnel(void **state) {
  Scene *scene = terrain(state, -0.7, 1, 0.2, false);
  scene->solid.invert = ANSWER_YES;
  add_box(scene, (Point){-1, -0.9, -0.9}, (Point){5, 1.9, 1.9});
  assert_true(is_solid(scene, 0.9, 0.4, -0.3));
  assert_false(is_solid(scene, 3.6, 0.4, -0.5));
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      SCENE_TEST(a_body_may_touch_or_pass_through_any_wall),
      SCENE_TEST(a_branch_is_fluid_and_a_body_in_the_junction_is_solid),
      SCENE_TEST(a_stub_with_an_outlet_at_its_end_is_fluid),
      SCENE_TEST(a_neck_between_two_vessels_and_a_large_annex_are_fluid),
      SCENE_TEST(a_shell_that_is_half_inside_needs_the_users_word),
      SCENE_TEST(a_body_may_stand_in_the_wall_of_a_hollow_solid),
      SCENE_TEST(a_baffle_is_a_wall_however_it_is_written),
      SCENE_TEST(a_fin_and_a_partition_may_share_the_edges_of_their_shell),
      SCENE_TEST(an_orifice_stays_open_and_a_channel_and_a_tube_hollow),
      SCENE_TEST(bodies_that_are_open_beyond_the_box_stay_bodies),
      SCENE_TEST(pieces_that_were_meshed_apart_are_one_body),
      SCENE_TEST(low_terrain_is_solid_below),
      SCENE_TEST(any_other_sheet_that_spans_the_box_needs_fill),
      SCENE_TEST(terrain_that_is_a_little_too_small_leaves_no_slit),
      SCENE_TEST(terrain_may_lie_in_a_tunnel)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
