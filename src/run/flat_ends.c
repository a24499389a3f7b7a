#include "run/flat_ends.h"

#include <inttypes.h>

#include "base/union_find.h"
#include "shapes/body.h"

// Neighbouring facets are of one face if the cosine between them exceeds the first number. An edge
// is sharp if it is below the second.
static const double SAME_FACE = 0.996, SHARP = 0.75;

// An end has so much of its perimeter sharp, and leaves its plane by at most so much of its radius.
static const double SHARP_SHARE = 0.8, FLATNESS = 0.02;

// The `where` reaches this many radii beyond an end.
static const double MARGIN = 0.02;

enum { ENDS_SHOWN = 24 };

// A set of facets. `normal` is the sum of their area vectors, turned to one side.
typedef struct {
  double area, centre[AXES], normal[AXES];
  double perimeter, sharp_perimeter;
  double radius, depth; // the largest distances from the centre, and from the plane
  int64_t facets;
  bool is_cap;
} Face;

typedef struct {
  int64_t ends[2], facet;
} FacetEdge;

typedef struct {
  const TriMesh *mesh;
  FacetEdge *edges; // three for each facet, sorted
  int64_t *roots;   // of each facet's face
  Face *faces;      // at their roots
} Finder;

static int compare_edges(const void *one, const void *other) {
  const FacetEdge *a = one, *b = other;
  for (int n = 0; n < 2; n++)
    if (a->ends[n] != b->ends[n]) return ORDER_OF(a->ends[n], b->ends[n]);
  return ORDER_OF(a->facet, b->facet);
}

// Returns the cosine between the facets of the edge `n` and of the next, or -1 if those differ.
static double cosine_at(const Finder *finder, int64_t n) {
  const FacetEdge *edges = &finder->edges[n];
  if (memcmp(edges[0].ends, edges[1].ends, sizeof edges->ends) != 0) return -1;
  const Facet *one = &finder->mesh->facets.items[edges[0].facet];
  const Facet *other = &finder->mesh->facets.items[edges[1].facet];
  if (one->kind == FACET_CAP || other->kind == FACET_CAP) return one->kind == other->kind;
  double a[AXES], b[AXES];
  trimesh_facet_normal(finder->mesh, one, a);
  trimesh_facet_normal(finder->mesh, other, b);
  const double lengths = sqrt(dot(a, a) * dot(b, b));
  return lengths > 0 ? fabs(dot(a, b)) / lengths : 0;
}

static Face *face_of(const Finder *finder, int64_t facet) {
  return &finder->faces[union_find_root(finder->roots, facet)];
}

static double distance_between(const double a[AXES], const double b[AXES]) {
  const double way[AXES] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return sqrt(dot(way, way));
}

static void join_facets(const Finder *finder) {
  const TriMesh *mesh = finder->mesh;
  const int64_t count = 3 * mesh->facets.count;
  for (int64_t n = 0; n < count; n++) {
    const int64_t *corner = mesh->facets.items[n / 3].corner;
    const int64_t from = corner[n % 3], to = corner[(n + 1) % 3];
    finder->edges[n] = (FacetEdge){{min_int(from, to), max_int(from, to)}, n / 3};
    finder->roots[n / 3] = n / 3;
  }
  sort_items(finder->edges, count, sizeof *finder->edges, compare_edges);
  for (int64_t n = 0; n + 1 < count; n++)
    if (cosine_at(finder, n) > SAME_FACE)
      union_find_join(finder->roots, finder->edges[n].facet, finder->edges[n + 1].facet);
  for (int64_t n = 0; n + 1 < count; n++) {
    const FacetEdge *edges = &finder->edges[n];
    const double cosine = cosine_at(finder, n);
    if (cosine < 0 || face_of(finder, edges[0].facet) == face_of(finder, edges[1].facet)) continue;
    const double length = distance_between(mesh->vertices.items[edges->ends[0]].at,
                                           mesh->vertices.items[edges->ends[1]].at);
    for (int side = 0; side < SIDES; side++) {
      face_of(finder, edges[side].facet)->perimeter += length;
      face_of(finder, edges[side].facet)->sharp_perimeter += cosine < SHARP ? length : 0;
    }
  }
}

static void add_facet(Face *face, const TriMesh *mesh, const Facet *facet) {
  double normal[AXES], centre[AXES];
  trimesh_facet_normal(mesh, facet, normal);
  trimesh_facet_centre(mesh, facet, centre);
  const double area = 0.5 * sqrt(dot(normal, normal)),
               sign = dot(normal, face->normal) < 0 ? -1 : 1;
  face->area += area;
  face->facets++;
  face->is_cap = facet->kind == FACET_CAP;
  for (int axis = 0; axis < AXES && area > 0; axis++) {
    face->centre[axis] += area / face->area * (centre[axis] - face->centre[axis]);
    face->normal[axis] += sign * normal[axis];
  }
}

static void add_corner(Face *face, const double corner[AXES]) {
  const double height = dot(face->normal, corner) - dot(face->normal, face->centre);
  face->radius = fmax(face->radius, distance_between(corner, face->centre));
  face->depth = fmax(face->depth, fabs(height) / sqrt(dot(face->normal, face->normal)));
}

static bool is_end(const Face *face) {
  return face->facets > 1 && face->area > 0 && face->perimeter > 0 &&
         (face->is_cap || (face->sharp_perimeter >= SHARP_SHARE * face->perimeter &&
                           face->depth <= FLATNESS * face->radius));
}

static int by_falling_area(const void *one, const void *other) {
  const Face *a = one, *b = other;
  for (int axis = 0; axis < AXES && a->area == b->area; axis++)
    if (a->centre[axis] != b->centre[axis]) return ORDER_OF(a->centre[axis], b->centre[axis]);
  return ORDER_OF(b->area, a->area);
}

// Moves the ends to the front of the faces, and returns their number.
static int64_t find_ends(const Finder *finder) {
  const TriMesh *mesh = finder->mesh;
  const Facet *facets = mesh->facets.items;
  join_facets(finder);
  for (int64_t n = 0; n < mesh->facets.count; n++) add_facet(face_of(finder, n), mesh, &facets[n]);
  for (int64_t n = 0; n < 3 * mesh->facets.count; n++)
    add_corner(face_of(finder, n / 3), trimesh_corner(mesh, &facets[n / 3], (int)(n % 3)));
  int64_t count = 0;
  for (int64_t n = 0; n < mesh->facets.count; n++)
    if (is_end(&finder->faces[n])) finder->faces[count++] = finder->faces[n];
  sort_items(finder->faces, count, sizeof *finder->faces, by_falling_area);
  return count;
}

static void append_offset(int axis, double centre, bool is_bare, Text *text) {
  if (centre == 0)
    text_append(text, "%c", AXIS_NAMES[axis]);
  else
    text_append(text, is_bare ? "%c %c %.12g" : "(%c %c %.12g)", AXIS_NAMES[axis],
                centre > 0 ? '-' : '+', fabs(centre));
}

static void append_height(const Face *end, const double centre[AXES], Text *text) {
  double sign = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double cosine = end->normal[axis] / sqrt(dot(end->normal, end->normal));
    const bool is_along = 1 - cosine * cosine < 1e-7;
    if (fabs(cosine) < 5e-4) continue;
    if (sign != 0) text_append(text, " %c ", sign * cosine < 0 ? '-' : '+');
    if (sign == 0) sign = cosine;
    if (!is_along) text_append(text, "%.3f*", fabs(cosine));
    append_offset(axis, centre[axis], is_along, text);
  }
}

// The `where` is a disc. Its numbers have the digits that its thickness needs.
static void append_end(const Face *end, Text *text) {
  const double margin = MARGIN * end->radius;
  double step = 1, centre[AXES];
  while (step < margin) step *= 10;
  while (step > 0.1 * margin) step /= 10;
  for (int axis = 0; axis < AXES; axis++) centre[axis] = step * round(end->centre[axis] / step) + 0;
  text_append(text, "#   %s end of area %.4g at (%.12g, %.12g, %.12g)\n#     where = abs(",
              end->is_cap ? "open" : "flat", end->area, centre[0], centre[1], centre[2]);
  append_height(end, centre, text);
  text_append(text, ") < %.3g && ", end->depth + 0.25 * margin);
  for (int axis = 0; axis < AXES; axis++) {
    append_offset(axis, centre[axis], false, text);
    text_append(text, "^2 %c ", axis + 1 < AXES ? '+' : '<');
  }
  text_append(text, "%.4g^2\n", end->radius + margin);
}

static Status append_ends(const TriMesh *mesh, Text *text, Arena *scratch, Error *error) {
  Finder finder = {mesh};
  TRY_ALLOC(scratch, finder.edges, 3 * mesh->facets.count, error);
  TRY_ALLOC(scratch, finder.roots, mesh->facets.count, error);
  TRY_ALLOC(scratch, finder.faces, mesh->facets.count, error);
  const int64_t count = find_ends(&finder);
  for (int64_t n = 0; n < count && n < ENDS_SHOWN; n++) append_end(&finder.faces[n], text);
  if (count > ENDS_SHOWN)
    text_append(text, "#   and %" PRId64 " smaller ends\n", count - ENDS_SHOWN);
  return STATUS_OK;
}

void flat_ends_append(const Case *config, const Solid *solid, Text *text) {
  const Placement placement = placement_of(config, solid);
  Arena scratch = {0};
  Error ignored;
  Body body;
  Status status = body_create(&body, &solid->shape, &placement, &scratch, &ignored);
  if (status == STATUS_OK) status = append_ends(&body.mesh, text, &scratch, &ignored);
  text->out_of_memory |= status == STATUS_SYSTEM;
  body_release(&body);
  arena_release(&scratch);
}
