#include "shapes/trimesh.h"

#include "base/union_find.h"

// The ends of boundary edges are welded if they are closer than this fraction of the mesh's size.
static const double WELD_TOLERANCE = 1e-6;

typedef struct {
  double key[AXES];
  int64_t index;
} Keyed;

static int compare_keyed(const void *one, const void *other) {
  const double *a = ((const Keyed *)one)->key, *b = ((const Keyed *)other)->key;
  for (int n = 0; n < AXES; n++)
    if (a[n] != b[n]) return ORDER_OF(a[n], b[n]);
  return 0;
}

static int compare_indices(const int64_t *a, const int64_t *b, int count) {
  for (int n = 0; n < count; n++)
    if (a[n] != b[n]) return ORDER_OF(a[n], b[n]);
  return 0;
}

static int compare_edges(const void *one, const void *other) {
  return compare_indices(((const Edge *)one)->ends, ((const Edge *)other)->ends, 2);
}

static int compare_facets(const void *one, const void *other) {
  const Facet *a = one, *b = other;
  if (a->shell != b->shell) return ORDER_OF(a->shell, b->shell);
  const int order = compare_indices(a->corner, b->corner, 3);
  return order ? order : ORDER_OF(a->is_turned, b->is_turned);
}

// Of a facet that several parts have, the copy in the first part stays.
static int compare_facets_and_parts(const void *one, const void *other) {
  const int order = compare_facets(one, other);
  return order ? order : ORDER_OF(((const Facet *)one)->part, ((const Facet *)other)->part);
}

static int compare_edges_and_parts(const void *one, const void *other) {
  const int order = compare_edges(one, other);
  return order ? order : ORDER_OF(((const Edge *)one)->part, ((const Edge *)other)->part);
}

static int compare_holes(const void *one, const void *other) {
  const Hole *a = one, *b = other;
  for (int axis = 0; axis < AXES && a->edges == b->edges; axis++)
    if (a->centre[axis] != b->centre[axis]) return ORDER_OF(a->centre[axis], b->centre[axis]);
  return ORDER_OF(b->edges, a->edges);
}

// Merges equal corners into one vertex, and numbers the vertices in the order of their coordinates.
static Status number_vertices(TriMesh *mesh, const Triangle *triangles, int64_t count,
                              Arena *scratch, Error *error) {
  Keyed *corners;
  TRY_ALLOC(scratch, corners, 3 * count, error);
  for (int64_t n = 0; n < 3 * count; n++) {
    const double *point = triangles[n / 3].corner[n % 3];
    corners[n] = (Keyed){{point[0] + 0, point[1] + 0, point[2] + 0}, n}; // -0 becomes 0.
    if (n % 3 == 0) LIST_ADD(&mesh->facets, (Facet){.part = triangles[n / 3].part});
  }
  TRY(LIST_CHECK(&mesh->facets, error));
  sort_items(corners, 3 * count, sizeof *corners, compare_keyed);
  for (const Keyed *corner = corners; corner < corners + 3 * count; corner++) {
    if (corner == corners || compare_keyed(corner - 1, corner) != 0)
      LIST_ADD(&mesh->vertices, (Vertex){{corner->key[0], corner->key[1], corner->key[2]}});
    mesh->facets.items[corner->index / 3].corner[corner->index % 3] = mesh->vertices.count - 1;
  }
  return LIST_CHECK(&mesh->vertices, error);
}

static void sort_corners(Facet *facet) {
  for (int pass = 0; pass < 3; pass++) {
    int64_t *pair = facet->corner + pass % 2;
    if (pair[0] <= pair[1]) continue;
    const int64_t first = pair[1];
    pair[1] = pair[0];
    pair[0] = first;
    facet->is_turned = !facet->is_turned;
  }
}

// Two facets that differ only in their winding both stay:
// they are where two bodies touch, or the two sides of a sheet.
void trimesh_tidy(TriMesh *mesh) {
  Facet *facets = mesh->facets.items;
  for (int64_t n = 0; n < mesh->facets.count; n++) sort_corners(&facets[n]);
  LIST_SORT(&mesh->facets, compare_facets_and_parts);
  int64_t kept = 0;
  for (const Facet *facet = facets; facet < facets + mesh->facets.count; facet++) {
    if (facet->corner[0] == facet->corner[1] || facet->corner[1] == facet->corner[2]) continue;
    if (kept == 0 || compare_facets(&facets[kept - 1], facet) != 0)
      facets[kept++] = *facet;
    else
      facets[kept - 1].is_repeated = true;
  }
  mesh->facets.count = kept;
}

Status trimesh_open_edges(const TriMesh *mesh, Edges *edges, Error *error) {
  edges->count = 0;
  for (int64_t n = 0; n < 3 * mesh->facets.count; n++) {
    const int64_t *corner = mesh->facets.items[n / 3].corner;
    LIST_ADD(edges, (Edge){{corner[n % 3 == 2], corner[n % 3 == 0 ? 1 : 2]},
                           mesh->facets.items[n / 3].part,
                           mesh->facets.items[n / 3].shell});
  }
  LIST_SORT(edges, compare_edges_and_parts);
  int64_t kept = 0;
  for (int64_t n = 0; n < edges->count; n++) {
    if (kept > 0 && compare_edges(&edges->items[kept - 1], &edges->items[n]) == 0)
      kept--;
    else
      edges->items[kept++] = edges->items[n];
  }
  edges->count = kept;
  return LIST_CHECK(edges, error);
}

static int64_t *singleton_sets(int64_t count, Arena *scratch, Error *error) {
  int64_t *parents = arena_alloc(scratch, count, sizeof *parents, error);
  for (int64_t n = 0; parents && n < count; n++) parents[n] = n;
  return parents;
}

static double separation(const double a[AXES], const double b[AXES]) {
  return fmax(fabs(a[0] - b[0]), fmax(fabs(a[1] - b[1]), fabs(a[2] - b[2])));
}

// Vertices that are close in space are close in their projection on any direction, so one sort
// finds the candidates. The direction is skew, so that flat faces do not collapse onto a point.
static Status weld(TriMesh *mesh, const Edges *open, Arena *scratch, Error *error) {
  const double skew[AXES] = {0.4142, 0.3183, 0.2675};
  const double reach = WELD_TOLERANCE * separation(mesh->bounds.lo, mesh->bounds.hi);
  const Vertex *vertices = mesh->vertices.items;
  const int64_t count = 2 * open->count;
  int64_t *parents = singleton_sets(mesh->vertices.count, scratch, error);
  if (!parents) return STATUS_SYSTEM;
  Keyed *ends;
  TRY_ALLOC(scratch, ends, count, error);
  for (int64_t n = 0; n < count; n++) {
    const int64_t vertex = open->items[n / 2].ends[n % 2];
    ends[n] = (Keyed){{dot(skew, vertices[vertex].at)}, vertex};
  }
  sort_items(ends, count, sizeof *ends, compare_keyed);
  for (const Keyed *end = ends; end < ends + count; end++)
    for (const Keyed *next = end + 1; next < ends + count && *next->key <= *end->key + reach;
         next++)
      if (separation(vertices[end->index].at, vertices[next->index].at) <= reach)
        union_find_join(parents, end->index, next->index);
  for (int64_t n = 0; n < 3 * mesh->facets.count; n++) {
    int64_t *corner = &mesh->facets.items[n / 3].corner[n % 3];
    *corner = union_find_root(parents, *corner);
  }
  trimesh_tidy(mesh);
  return STATUS_OK;
}

Status trimesh_find_shells(TriMesh *mesh, Error *error) {
  Arena scratch = {0};
  int64_t *shells = singleton_sets(mesh->vertices.count, &scratch, error);
  if (!shells) return STATUS_SYSTEM;
  Facet *first = mesh->facets.items, *end = first + mesh->facets.count;
  for (const Facet *facet = first; facet < end; facet++)
    for (int n = 1; n < 3; n++) union_find_join(shells, facet->corner[0], facet->corner[n]);
  for (Facet *facet = first; facet < end; facet++)
    facet->shell = union_find_root(shells, facet->corner[0]);
  arena_release(&scratch);
  LIST_SORT(&mesh->facets, compare_facets);
  return STATUS_OK;
}

Status trimesh_finish(TriMesh *mesh, Error *error) {
  TRY(LIST_CHECK(&mesh->vertices, error));
  TRY(LIST_CHECK(&mesh->facets, error));
  TRY(LIST_CHECK(&mesh->holes, error));
  LIST_SORT(&mesh->facets, compare_facets);
  LIST_SORT(&mesh->holes, compare_holes);
  mesh->bounds = trimesh_bounds(mesh, mesh->facets.items, mesh->facets.count);
  return STATUS_OK;
}

int64_t trimesh_shell_size(const TriMesh *mesh, int64_t first) {
  const Facet *facets = mesh->facets.items;
  int64_t end = first;
  while (end < mesh->facets.count && facets[end].shell == facets[first].shell) end++;
  return end - first;
}

Bounds trimesh_bounds(const TriMesh *mesh, const Facet *facets, int64_t count) {
  Bounds bounds = bounds_empty();
  for (int64_t n = 0; n < 3 * count; n++)
    bounds_include(&bounds, trimesh_corner(mesh, &facets[n / 3], (int)(n % 3)));
  return bounds;
}

static Status join_facets(TriMesh *mesh, Edges *open, Arena *scratch, Error *error) {
  trimesh_tidy(mesh);
  mesh->bounds = trimesh_bounds(mesh, mesh->facets.items, mesh->facets.count);
  TRY(trimesh_open_edges(mesh, open, error));
  mesh->is_open = open->count > 0;
  return mesh->is_open ? weld(mesh, open, scratch, error) : STATUS_OK;
}

Status trimesh_create(TriMesh *mesh, const Triangle *triangles, int64_t count, Error *error) {
  *mesh = (TriMesh){.bounds = bounds_empty()};
  Arena scratch = {0};
  Edges open = {0};
  Status status = number_vertices(mesh, triangles, count, &scratch, error);
  arena_release(&scratch);
  if (status == STATUS_OK) status = join_facets(mesh, &open, &scratch, error);
  arena_release(&scratch);
  free(open.items);
  return status;
}

void trimesh_release(TriMesh *mesh) {
  free(mesh->vertices.items);
  free(mesh->facets.items);
  free(mesh->holes.items);
  *mesh = (TriMesh){.bounds = bounds_empty()};
}

void trimesh_facet_centre(const TriMesh *mesh, const Facet *facet, double centre[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    centre[axis] = 0;
    for (int corner = 0; corner < 3; corner++)
      centre[axis] += trimesh_corner(mesh, facet, corner)[axis] / 3;
  }
}
