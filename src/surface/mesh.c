#include "surface/mesh.h"

#include "base/union_find.h"
#include "parallel/tasks.h"

enum { DROPPED = -1 };

int64_t mesh_add_point(SurfaceMesh *mesh, Vertex point) {
  const int64_t index = mesh->points.count;
  LIST_ADD(&mesh->points, point);
  LIST_ADD(&mesh->shells, index);
  return index;
}

Status mesh_check(const SurfaceMesh *mesh, Error *error) {
  TRY(LIST_CHECK(&mesh->points, error));
  TRY(LIST_CHECK(&mesh->shells, error));
  return LIST_CHECK(&mesh->triangles, error);
}

void mesh_connect(SurfaceMesh *mesh, int64_t one, int64_t other) {
  if (max_int(one, other) < mesh->shells.count) union_find_join(mesh->shells.items, one, other);
}

Vertex mesh_area_vector(const SurfaceMesh *mesh, MeshTriangle triangle) {
  const Vertex *points = mesh->points.items, first = points[triangle.corners[0]];
  return times(0.5, outer(minus(points[triangle.corners[1]], first),
                          minus(points[triangle.corners[2]], first)));
}

// Leaves 1 in `numbers` for each point that is still used.
static void drop_triangles(SurfaceMesh *mesh, const bool *is_wanted, int64_t *numbers) {
#pragma omp parallel for if (mesh->triangles.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    MeshTriangle *triangle = &mesh->triangles.items[n];
    bool is_kept = norm(mesh_area_vector(mesh, *triangle)) > 0;
    for (int corner = 0; corner < 3 && is_wanted; corner++)
      is_kept &= is_wanted[triangle->corners[corner]];
    if (!is_kept) triangle->corners[0] = DROPPED;
  }
  int64_t kept = 0;
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const MeshTriangle triangle = mesh->triangles.items[n];
    if (triangle.corners[0] == DROPPED) continue;
    for (int corner = 0; corner < 3; corner++) numbers[triangle.corners[corner]] = 1;
    mesh->triangles.items[kept++] = triangle;
  }
  mesh->triangles.count = kept;
}

// Leaves the points' new indices in `numbers`. `firsts` has a zero for each point.
static void drop_points(SurfaceMesh *mesh, int64_t *numbers, int64_t *firsts) {
  int64_t kept = 0, of_wires = 0;
  for (int64_t n = 0; n < mesh->points.count; n++)
    mesh->shells.items[n] = union_find_root(mesh->shells.items, n);
  for (int64_t n = 0; n < mesh->points.count; n++) {
    if (!numbers[n]) continue;
    int64_t *first = &firsts[mesh->shells.items[n]];
    if (*first == 0) *first = kept + 1;
    mesh->points.items[kept] = mesh->points.items[n];
    mesh->shells.items[kept] = *first - 1;
    numbers[n] = kept++;
    of_wires += mesh_is_wire(mesh, n);
  }
  mesh->wire_points = of_wires;
  mesh->points.count = mesh->shells.count = kept;
}

INLINE bool is_in(Batch points, int64_t point) {
  return (uint64_t)(point - points.first) < (uint64_t)(points.end - points.first);
}

INLINE bool touches(Batch points, const int64_t corners[3]) {
  return is_in(points, corners[0]) || is_in(points, corners[1]) || is_in(points, corners[2]);
}

// Each thread passes over all triangles and adds to its own points, so the sums keep their order.
static void sum_at_points(SurfaceMesh *mesh, int threads, Task *task) {
  const int64_t count = mesh->points.count, share = divide_up(count, threads);
  tasks_run((Tasks){task, mesh, count, max_int(share, POINTS_WORTH_THREADS)});
}

static void sum_areas(void *worker, void *context, Batch own) {
  (void)worker;
  const SurfaceMesh *mesh = context;
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const int64_t *corners = mesh->triangles.items[n].corners;
    if (!touches(own, corners)) continue;
    const Vertex third = times(1. / 3, mesh_area_vector(mesh, mesh->triangles.items[n]));
    for (int corner = 0; corner < 3; corner++) {
      if (!is_in(own, corners[corner])) continue;
      mesh->areas[corners[corner]] += norm(third);
      mesh->area_vectors[corners[corner]] = plus(mesh->area_vectors[corners[corner]], 1, third);
    }
  }
}

static void sum_centres(void *worker, void *context, Batch own) {
  (void)worker;
  const SurfaceMesh *mesh = context;
  const Vertex *points = mesh->points.items;
  for (int64_t n = own.first; n < own.end; n++) mesh->centres[n] = points[n];
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const int64_t *corners = mesh->triangles.items[n].corners;
    if (!touches(own, corners)) continue;
    const double area = norm(mesh_area_vector(mesh, mesh->triangles.items[n]));
    for (int pair = 0; pair < 3 * 3; pair++) {
      const int64_t point = corners[pair / 3], other = corners[pair % 3];
      if (is_in(own, point))
        mesh->centres[point] = plus(mesh->centres[point], area / 12 / mesh->areas[point],
                                    minus(points[other], points[point]));
    }
  }
}

Status mesh_measure(SurfaceMesh *mesh, const bool *is_wanted, int threads, Arena *arena,
                    Error *error) {
  int64_t *numbers, *firsts;
  TRY_ALLOC(arena, numbers, mesh->points.count, error);
  TRY_ALLOC(arena, firsts, mesh->points.count, error);
  drop_triangles(mesh, is_wanted, numbers);
  drop_points(mesh, numbers, firsts);
  TRY_ALLOC(arena, mesh->areas, mesh->points.count, error);
  TRY_ALLOC(arena, mesh->area_vectors, mesh->points.count, error);
#pragma omp parallel for if (mesh->triangles.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    int64_t *corners = mesh->triangles.items[n].corners;
    for (int corner = 0; corner < 3; corner++) corners[corner] = numbers[corners[corner]];
  }
  sum_at_points(mesh, threads, sum_areas);
  return STATUS_OK;
}

Status mesh_find_centres(SurfaceMesh *mesh, int threads, Arena *arena, Error *error) {
  TRY_ALLOC(arena, mesh->centres, mesh->points.count, error);
  sum_at_points(mesh, threads, sum_centres);
  return STATUS_OK;
}

void mesh_release(SurfaceMesh *mesh) {
  free(mesh->points.items);
  free(mesh->shells.items);
  free(mesh->triangles.items);
}
