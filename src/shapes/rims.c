#include "shapes/rims.h"

#include "base/union_find.h"

// A rim that ends within this fraction of the box from one of its sides was meant to reach it.
static const double ALMOST_AT_THE_SIDE = 0.01;

// Two rims are mated if their bounds agree within this fraction of their size, as a lid's may.
static const double MATED = 0.05;

static int compare_edges(const void *one, const void *other) {
  const Edge *a = one, *b = other;
  if (a->shell != b->shell) return ORDER_OF(a->shell, b->shell);
  if (a->rim != b->rim) return ORDER_OF(a->rim, b->rim);
  return a->ends[0] != b->ends[0] ? ORDER_OF(a->ends[0], b->ends[0])
                                  : ORDER_OF(a->ends[1], b->ends[1]);
}

static Status sort_by_rim(Edges *edges, int64_t vertex_count, Arena *scratch, Error *error) {
  int64_t *roots;
  TRY_ALLOC(scratch, roots, vertex_count, error);
  for (int64_t n = 0; n < vertex_count; n++) roots[n] = n;
  Edge *first = edges->items, *end = first + edges->count;
  for (const Edge *edge = first; edge < end; edge++)
    union_find_join(roots, edge->ends[0], edge->ends[1]);
  for (Edge *edge = first; edge < end; edge++) edge->rim = union_find_root(roots, edge->ends[0]);
  LIST_SORT(edges, compare_edges);
  return STATUS_OK;
}

typedef struct {
  double key;
  Rim *rim;
} KeyedRim;

static int compare_keys(const void *one, const void *other) {
  return ORDER_OF(((const KeyedRim *)one)->key, ((const KeyedRim *)other)->key);
}

static double reach_of(const Rim *rim) { return MATED * bounds_longest_side(&rim->outline.bounds); }

static bool are_mated(const Rim *one, const Rim *other) {
  const Bounds *a = &one->outline.bounds, *b = &other->outline.bounds;
  for (int axis = 0; axis < AXES; axis++)
    if (fmax(fabs(a->lo[axis] - b->lo[axis]), fabs(a->hi[axis] - b->hi[axis])) >
        fmin(reach_of(one), reach_of(other)))
      return false;
  return one->shell != other->shell;
}

// Rims that are close are close along a skew direction too, so one sort finds the candidates.
static Status find_mates(Rims *rims, Error *error) {
  const double skew[AXES] = {0.4142, 0.3183, 0.2675};
  LIST_OF(KeyedRim) sorted = {0};
  for (Rim *rim = rims->list.items; rim < rims->list.items + rims->list.count; rim++)
    LIST_ADD(&sorted, (KeyedRim){dot(skew, rim->outline.bounds.lo), rim});
  LIST_SORT(&sorted, compare_keys);
  const KeyedRim *end = sorted.items + sorted.count;
  for (const KeyedRim *one = sorted.items; one < end; one++)
    for (const KeyedRim *other = one + 1;
         other < end && other->key <= one->key + reach_of(one->rim); other++)
      if (are_mated(one->rim, other->rim)) one->rim->is_mated = other->rim->is_mated = true;
  free(sorted.items);
  return LIST_CHECK(&sorted, error);
}

Status rims_find(Rims *rims, const TriMesh *mesh, Error *error) {
  *rims = (Rims){0};
  if (mesh->is_open) TRY(trimesh_open_edges(mesh, &rims->edges, error));
  Arena scratch = {0};
  const Status status = sort_by_rim(&rims->edges, mesh->vertices.count, &scratch, error);
  arena_release(&scratch);
  TRY(status);
  const Edge *end = rims->edges.items + rims->edges.count;
  for (const Edge *edge = rims->edges.items; edge < end;) {
    Rim rim = {edge, .shell = edge->shell};
    for (; edge < end && edge->rim == rim.edges->rim; edge++, rim.count++)
      for (int n = 0; n < 2 * AXES; n++)
        rim.centre[n / 2] += mesh->vertices.items[edge->ends[n % 2]].at[n / 2];
    for (int axis = 0; axis < AXES; axis++) rim.centre[axis] /= 2 * (double)rim.count;
    TRY(outline_of_edges(&rim.outline, mesh, rim.edges, rim.count, error));
    LIST_ADD(&rims->list, rim);
  }
  TRY(LIST_CHECK(&rims->list, error));
  return find_mates(rims, error);
}

void rims_release(Rims *rims) {
  free(rims->edges.items);
  free(rims->list.items);
}

// Tests each edge, with the centre as a third corner if `corners` is 3.
static bool meets_box(const TriMesh *mesh, const Rim *rim, const Placement *placement,
                      int corners) {
  const Vertex *vertices = mesh->vertices.items;
  for (const Edge *edge = rim->edges; edge < rim->edges + rim->count; edge++) {
    const double *points[] = {vertices[edge->ends[0]].at, vertices[edge->ends[1]].at, rim->centre};
    if (placement_meets(placement, points, corners)) return true;
  }
  return false;
}

bool rim_meets_box(const TriMesh *mesh, const Rim *rim, const Placement *placement) {
  return meets_box(mesh, rim, placement, 2);
}

bool rim_cap_meets_box(const TriMesh *mesh, const Rim *rim, const Placement *placement) {
  return meets_box(mesh, rim, placement, 3);
}

static int64_t add_vertex(TriMesh *mesh, Vertex vertex) {
  LIST_ADD(&mesh->vertices, vertex);
  return mesh->vertices.count - 1;
}

static void add_facet(TriMesh *mesh, const Edge *edge, int64_t a, int64_t b, int64_t c) {
  LIST_ADD(&mesh->facets,
           (Facet){{a, b, c}, .shell = edge->shell, .part = edge->part, .kind = FACET_CAP});
}

// An opening is meant if an inlet or an outlet lies on it, if a vessel leaves the box there, or if
// a wall of the box covers it. A body that is open to a face where fluid crosses may be a sheet.
static bool is_meant(const TriMesh *mesh, const Rim *rim, const Placement *placement) {
  if (placement_is_opening(placement, rim->edges->part, rim->centre)) return true;
  bool is_covered = placement->is_inverted;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const double limit = (side == SIDE_LOW ? placement->inside.lo : placement->inside.hi)[axis];
    is_covered |= !placement->is_open[face] && outward(side) * (rim->centre[axis] - limit) >= 0;
  }
  return is_covered && !rim_cap_meets_box(mesh, rim, placement);
}

void rim_add_cap(TriMesh *mesh, const Rim *rim, const Placement *placement) {
  const double *at = rim->centre;
  const int64_t centre = add_vertex(mesh, (Vertex){{at[0], at[1], at[2]}});
  if (!is_meant(mesh, rim, placement))
    LIST_ADD(&mesh->holes, (Hole){{at[0], at[1], at[2]}, rim->count});
  for (const Edge *edge = rim->edges; edge < rim->edges + rim->count; edge++)
    add_facet(mesh, edge, edge->ends[0], edge->ends[1], centre);
}

// Else a slit would stay open between the skirt and the side of the box.
static Vertex moved_to_sides(Vertex vertex, const Placement *placement, int along) {
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = placement->box.lo[axis], hi = placement->box.hi[axis];
    double *at = &vertex.at[axis];
    if (axis == along) continue;
    if (*at < lo + ALMOST_AT_THE_SIDE * (hi - lo)) *at = fmin(*at, lo);
    if (*at > hi - ALMOST_AT_THE_SIDE * (hi - lo)) *at = fmax(*at, hi);
  }
  return vertex;
}

// Each edge gets an apron to the sides of the box, a wall from there, and a piece of the base. The
// pieces of two edges have vertices of their own, which are equal and in the same order, so that a
// ray still meets exactly one of them.
void rim_add_skirt(TriMesh *mesh, const Rim *rim, const Placement *placement, int face,
                   const Bounds *bounds) {
  const int axis = face / SIDES;
  const double height = placement->box.hi[axis] - placement->box.lo[axis];
  Vertex centre = {{rim->centre[0], rim->centre[1], rim->centre[2]}};
  centre.at[axis] = face % SIDES ? fmax(bounds->hi[axis], placement->box.hi[axis]) + height
                                 : fmin(bounds->lo[axis], placement->box.lo[axis]) - height;
  for (const Edge *edge = rim->edges; edge < rim->edges + rim->count; edge++) {
    int64_t upper[2] = {edge->ends[0], edge->ends[1]}, lower[2];
    for (int step = 0; step < 2; step++) {
      for (int end = 0; end < 2; end++) {
        Vertex vertex = moved_to_sides(mesh->vertices.items[edge->ends[end]], placement, axis);
        if (step == 1) vertex.at[axis] = centre.at[axis];
        lower[end] = add_vertex(mesh, vertex);
      }
      add_facet(mesh, edge, upper[0], upper[1], lower[0]);
      add_facet(mesh, edge, upper[1], lower[0], lower[1]);
      memcpy(upper, lower, sizeof upper);
    }
    add_facet(mesh, edge, upper[0], upper[1], add_vertex(mesh, centre));
  }
}
