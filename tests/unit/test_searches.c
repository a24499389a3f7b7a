// The indexes that speed up searches must miss nothing that a plain search finds.
#include <omp.h>

#include "formula/sign_map.h"
#include "grid/row_list.h"
#include "ini/name_index.h"
#include "shapes/trimesh_rays.h"
#include "support.h"

enum { ROWS = 5, NEEDLES = 300 };

static int row_of(const void *context, int64_t number) {
  (void)context;
  return (int)(number * 7919 % 1013 % (ROWS + 1)) - 1;
}

static void rows_keep_their_order_with_any_threads(void **state) {
  (void)state;
  const RowItems items = {row_of, NULL, 20011};
  for (int threads = 1; threads <= 7; threads += 3) {
    omp_set_num_threads(threads);
    Arena arena = {0};
    Error error;
    RowIndex index;
    int64_t seen[ROWS] = {0};
    assert_succeeds(row_index_create(&index, items, ROWS, &arena, &error));
    for (int64_t n = 0; n < items.count; n++) {
      const int row = row_of(NULL, n);
      if (row != NO_ROW) assert_int_equal(row_index_at(index, row, seen[row]++), n);
    }
    for (int row = 0; row < ROWS; row++) assert_int_equal(row_index_count(index, row), seen[row]);
    arena_release(&arena);
  }
  omp_set_num_threads(1);
}

static void a_name_is_found_whatever_its_characters(void **state) {
  (void)state;
  static const char *const CASES[][2] = {{"fin-1", "fin-1.area - fin-2.area"},
                                         {"fin-2", "'fin-2'.area"},
                                         {"a.b", "a.b.area"},
                                         {"a", "a"},
                                         {"3\" pipe", "'3\" pipe'.area"},
                                         {"'x", "\"'x\".area"}};
  NameIndex index = {0};
  Error error;
  for (int n = 0; n < COUNT_OF(CASES); n++)
    assert_succeeds(name_index_add(&index, span_of(CASES[n][0]), (NamedItem){.number = n}, &error));
  for (int n = 0; n < COUNT_OF(CASES); n++) {
    const NamedItem *item = name_index_find(&index, span_of(CASES[n][1]));
    while (item && item->number != n) item = item->next;
    assert_non_null(item);
  }
  assert_null(name_index_find(&index, span_of("fin-3.area")));
  name_index_release(&index);
}

// A thin tetrahedron across the unit box.
static void make_needle(uint64_t seed, Triangle faces[4]) {
  for (int n = 0; n < 4 * 3 * AXES; n++) {
    const int face = n / (3 * AXES), corner = n / AXES % 3, axis = n % AXES;
    const int vertex = (face + corner) % 4;
    const uint64_t own = seed * 100 + (uint64_t)axis;
    faces[face].corner[corner][axis] = random_number(own + (vertex < 2 ? 10 : 20)) +
                                       2e-3 * random_number(own + 30 + 10 * (uint64_t)vertex);
  }
}

static void rays_meet_thin_facets_right_up_to_their_edges(void **state) {
  (void)state;
  static Triangle triangles[4 * NEEDLES];
  for (uint64_t n = 0; n < NEEDLES; n++) make_needle(n, &triangles[4 * n]);
  Arena arena = {0};
  Error error;
  TriMesh mesh;
  TriMeshRays caster;
  RayHits hits = {0};
  assert_succeeds(trimesh_create(&mesh, triangles, COUNT_OF(triangles), &error));
  assert_succeeds(trimesh_find_shells(&mesh, &error));
  assert_succeeds(trimesh_rays_create(&caster, &mesh, &arena, &error));
  for (int n = 0; n < COUNT_OF(triangles) * 3 * AXES; n++) {
    const Triangle *triangle = &triangles[n / (3 * AXES)];
    const int corner = n / AXES % 3, axis = n % AXES;
    const double along = 0.5 + 0.499 * random_number((uint64_t)n), inset = 1e-4;
    double point[AXES];
    for (int k = 0; k < AXES; k++)
      point[k] = inset * triangle->corner[corner][k] +
                 (1 - inset) * (along * triangle->corner[(corner + 1) % 3][k] +
                                (1 - along) * triangle->corner[(corner + 2) % 3][k]);
    hits.count = 0;
    trimesh_rays_pairs(&caster, point, axis, &hits);
    bool is_met = false;
    for (int64_t k = 0; k < hits.count; k++) is_met |= fabs(hits.items[k].at - point[axis]) < 1e-7;
    assert_true(is_met && hits.count % 2 == 0);
  }
  free(hits.items);
  trimesh_release(&mesh);
  arena_release(&arena);
}

// Returns how many of some short rays have a sure sign.
static int count_sure_rays(const char *source) {
  Arena arena = {0};
  Error error;
  Formula *owned = NULL, *formula;
  const FormulaScope scope = {.allows_space = true, .arena = &arena, .owned = &owned};
  assert_succeeds(formula_compile(&formula, span_of(source), "here", &scope, &error));
  Grid grid;
  for (int axis = 0; axis < AXES; axis++)
    grid.axis[axis] = make_axis(31 + axis, false, (Spacing){0}, &arena);
  SignMap map;
  assert_succeeds(sign_map_create(&map, formula, &grid, grid_box(&grid), &arena, &error));
  int sure = 0;
  for (uint64_t n = 0; n < 1000; n++) {
    double point[AXES], value;
    for (uint64_t k = 0; k < AXES; k++) point[k] = 0.45 + 0.45 * random_number(AXES * n + k);
    const int axis = (int)(n % AXES);
    const Ray ray = ray_through(point, axis, point[axis], point[axis] + 0.1);
    const Bounds segment = ray_bounds(&ray);
    const int sign = sign_map_within(&map, &segment);
    sure += sign != 0;
    for (int step = 0; step <= 100 && sign != 0; step++) {
      point[axis] = ray.from + 1e-3 * step;
      assert_succeeds(formula_evaluate(formula, point, 0, &value, &error));
      assert_true(sign * value > 0);
    }
  }
  arena_release(&arena);
  return sure;
}

static void a_sure_sign_holds_all_along_its_ray(void **state) {
  (void)state;
  assert_between(count_sure_rays("abs(x + 0.3*y - 0.6) - 0.002"), 700, 950);
  assert_between(count_sure_rays("x < 0.5 && z > 0.3 ? -1 : 1"), 700, 990);
  assert_between(count_sure_rays("1 + sqrt(x - 0.45)"), 350, 550); // Half of it is undefined.
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rows_keep_their_order_with_any_threads),
      cmocka_unit_test(a_name_is_found_whatever_its_characters),
      cmocka_unit_test(rays_meet_thin_facets_right_up_to_their_edges),
      cmocka_unit_test(a_sure_sign_holds_all_along_its_ray),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
