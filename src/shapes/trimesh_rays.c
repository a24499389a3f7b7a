#include "shapes/trimesh_rays.h"

// Long, thin facets fall on many squares. The lattice is made coarser until they are this few.
enum { ENTRIES_A_FACET = 24 };

// How many of its facets must be inside another shell for a shell to be a cavity.
enum { WITNESSES = 32 };

enum { BATCH = 32 };  // of facets that are tested together
enum { PARTS = 256 }; // of the side of a square

static int across(int axis, int which) { return (axis + 1 + which) % AXES; }

static int64_t part_along(const TriMeshRays *lines, int axis, int which, double coordinate) {
  const TriangleBins *shadows = &lines->shadows[axis];
  const double from_edge = coordinate - lines->mesh->bounds.lo[across(axis, which)];
  return min_int((int64_t)(from_edge * shadows->scale[which]), PARTS * shadows->squares - 1);
}

// In parts of squares.
static Box shadow_of(const TriMeshRays *lines, int axis, const Facet *facet) {
  Box box = {{INT64_MAX, INT64_MAX, 0}, {0, 0, 1}};
  for (int n = 0; n < 6; n++) {
    const int which = n % 2;
    const double coordinate = trimesh_corner(lines->mesh, facet, n / 2)[across(axis, which)];
    const int64_t part = part_along(lines, axis, which, coordinate);
    box.lo[which] = min_int(box.lo[which], part);
    box.hi[which] = max_int(box.hi[which], part + 1);
  }
  return box;
}

static Box squares_of(Box parts) {
  for (int which = 0; which < 2; which++)
    parts =
        box_with_range(parts, which, parts.lo[which] / PARTS, divide_up(parts.hi[which], PARTS));
  return parts;
}

static BinEntry shadow_on(Box parts, const int64_t square[AXES], int64_t facet) {
  BinEntry shadow = {(uint32_t)facet};
  for (int which = 0; which < 2; which++) {
    shadow.first[which] = (uint8_t)max_int(parts.lo[which] - PARTS * square[which], 0);
    shadow.last[which] = (uint8_t)min_int(parts.hi[which] - 1 - PARTS * square[which], PARTS - 1);
  }
  return shadow;
}

// Returns the number of entries.
static int64_t choose_lattice(TriMeshRays *lines, int axis) {
  const TriMesh *mesh = lines->mesh;
  TriangleBins *shadows = &lines->shadows[axis];
  for (shadows->squares = (int64_t)sqrt((double)mesh->facets.count) + 1;; shadows->squares /= 2) {
    for (int which = 0; which < 2; which++) {
      const double side =
          mesh->bounds.hi[across(axis, which)] - mesh->bounds.lo[across(axis, which)];
      shadows->scale[which] = side > 0 ? (double)(PARTS * shadows->squares) / side : 0;
    }
    int64_t entries = 0;
    for (int64_t n = 0; n < mesh->facets.count; n++)
      entries += box_cells(squares_of(shadow_of(lines, axis, &mesh->facets.items[n])));
    if (entries <= ENTRIES_A_FACET * max_int(mesh->facets.count, 100000)) return entries;
  }
}

static Status cast_shadows(TriMeshRays *lines, int axis, Arena *arena, Error *error) {
  TriangleBins *shadows = &lines->shadows[axis];
  const int64_t entries = choose_lattice(lines, axis), squares = shadows->squares;
  TRY_ALLOC(arena, shadows->entries, entries, error);
  TRY_ALLOC(arena, shadows->first, squares * squares + 1, error);
  for (int is_filling = 0; is_filling < 2; is_filling++) {
    for (int64_t n = 0; n < lines->mesh->facets.count; n++) {
      const Box parts = shadow_of(lines, axis, &lines->mesh->facets.items[n]),
                shadow = squares_of(parts);
      FOR_EACH_CELL(at, shadow) {
        int64_t *first = &shadows->first[at[1] * squares + at[0]];
        if (is_filling)
          shadows->entries[--*first] = shadow_on(parts, at, n);
        else
          ++*first;
      }
    }
    for (int64_t n = 0; n < squares * squares && !is_filling; n++)
      shadows->first[n + 1] += shadows->first[n];
  }
  return STATUS_OK;
}

// Whether a half-line from the point, in the plane of the shadows, crosses the edge. Both facets of
// an edge get the same answer, so a line meets a shell an even number of times whatever the
// rounding, even through its vertices.
static bool passes_edge(const double *a, const double *b, const double point[AXES], int axis) {
  const int u = across(axis, 0), v = across(axis, 1);
  if ((a[v] > point[v]) == (b[v] > point[v])) return false;
  if ((a[u] > point[u]) == (b[u] > point[u])) return a[u] > point[u];
  return a[u] + (point[v] - a[v]) / (b[v] - a[v]) * (b[u] - a[u]) > point[u];
}

static void hit_facet(const TriMesh *mesh, const Facet *facet, const double point[AXES], int axis,
                      RayHits *hits) {
  const double *a = trimesh_corner(mesh, facet, 0), *b = trimesh_corner(mesh, facet, 1),
               *c = trimesh_corner(mesh, facet, 2);
  if (!(passes_edge(a, b, point, axis) ^ passes_edge(a, c, point, axis) ^
        passes_edge(b, c, point, axis)))
    return;
  RayHit hit = {.at = a[axis], .owner = facet->shell};
  for (int n = 0; n < AXES; n++) {
    const int u = across(n, 0), v = across(n, 1);
    hit.normal[n] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
  }
  for (int n = 0; n < AXES && hit.normal[axis] != 0; n++)
    if (n != axis) hit.at -= hit.normal[n] / hit.normal[axis] * (point[n] - a[n]);
  Bounds bounds = bounds_of_nothing();
  for (int corner = 0; corner < 3; corner++)
    bounds_include(&bounds, trimesh_corner(mesh, facet, corner));
  hit.at = held_between(hit.at, bounds.lo[axis], bounds.hi[axis]);
  LIST_ADD(hits, hit);
}

// The facets come shell by shell, and so do the hits. Those of a shell enter and leave it in turn.
static void alternate(const TriMeshRays *lines, RayHit *hits, int64_t count) {
  for (int64_t n = 1; n < count; n++) {
    const RayHit hit = hits[n];
    int64_t place = n;
    for (; place > 0 && hits[place - 1].owner == hit.owner && hits[place - 1].at > hit.at; place--)
      hits[place] = hits[place - 1];
    hits[place] = hit;
  }
  for (int64_t n = 0; n < count; n++)
    hits[n].change = (n % 2 == 0) != lines->is_cavity[hits[n].owner] ? 1 : -1;
}

// The facets and then their corners are asked for together, since memory sets the pace.
static void hit_facets(const TriMesh *mesh, const Facet *const *facets, int count,
                       const double point[AXES], int axis, RayHits *hits) {
  for (int n = 0; n < 3 * count; n++)
    __builtin_prefetch(trimesh_corner(mesh, facets[n / 3], n % 3));
  for (int n = 0; n < count; n++) hit_facet(mesh, facets[n], point, axis, hits);
}

void trimesh_rays_intersect(const TriMeshRays *lines, const double through[AXES], int axis,
                            RayHits *hits) {
  const TriMesh *mesh = lines->mesh;
  const TriangleBins *shadows = &lines->shadows[axis];
  int64_t square = 0, part[2];
  for (int which = 1; which >= 0; which--) {
    const int other = across(axis, which);
    if (!(through[other] >= mesh->bounds.lo[other] && through[other] <= mesh->bounds.hi[other]))
      return;
    part[which] = part_along(lines, axis, which, through[other]);
    square = square * shadows->squares + part[which] / PARTS;
    part[which] %= PARTS;
  }
  const int64_t before = hits->count;
  for (int64_t entry = shadows->first[square], end = shadows->first[square + 1]; entry < end;) {
    const Facet *facets[BATCH];
    int count = 0;
    for (; entry < end && count < BATCH; entry++) {
      const BinEntry shadow = shadows->entries[entry];
      facets[count] = &mesh->facets.items[shadow.facet];
      count += (part[0] >= shadow.first[0]) & (part[0] <= shadow.last[0]) &
               (part[1] >= shadow.first[1]) & (part[1] <= shadow.last[1]);
    }
    hit_facets(mesh, facets, count, through, axis, hits);
  }
  if (hits->count > before) alternate(lines, hits->items + before, hits->count - before);
}

static bool shell_holds(const RayHits *hits, int64_t shell, double at) {
  for (int64_t n = 0; n + 1 < hits->count; n += 2)
    if (hits->items[n].owner == shell && hits->items[n].at < at && at < hits->items[n + 1].at)
      return true;
  return false;
}

// The centres of facets all over the shell, and the vertices that are furthest out.
static void choose_witnesses(const TriMesh *mesh, const Facet *facets, int64_t count,
                             Vertex witnesses[WITNESSES]) {
  for (int n = 0; n < WITNESSES; n++)
    trimesh_facet_centre(mesh, &facets[count * n / WITNESSES], witnesses[n].at);
  for (int64_t n = 0; n < 3 * count; n++) {
    const double *corner = trimesh_corner(mesh, &facets[n / 3], (int)(n % 3));
    for (int face = 0; face < AXES * SIDES; face++)
      if (outward(face % SIDES) * (corner[face / SIDES] - witnesses[face].at[face / SIDES]) > 0)
        memcpy(witnesses[face].at, corner, sizeof witnesses[face].at);
  }
}

// Whether an odd number of other shells hold all of this one.
static bool is_cavity(const TriMeshRays *lines, const Facet *facets, int64_t count,
                      RayHits hits[2]) {
  Vertex witnesses[WITNESSES];
  choose_witnesses(lines->mesh, facets, count, witnesses);
  hits[0].count = 0;
  trimesh_rays_intersect(lines, witnesses->at, 0, &hits[0]);
  bool is_odd = false;
  for (int64_t n = 0; n + 1 < hits[0].count; n += 2) {
    const RayHit *pair = &hits[0].items[n];
    bool holds = pair->owner != facets->shell && pair[0].at < witnesses->at[0] &&
                 witnesses->at[0] < pair[1].at;
    for (int witness = 1; witness < WITNESSES && holds; witness++) {
      hits[1].count = 0;
      trimesh_rays_intersect(lines, witnesses[witness].at, 0, &hits[1]);
      holds = shell_holds(&hits[1], pair->owner, witnesses[witness].at[0]);
    }
    is_odd ^= holds;
  }
  return is_odd;
}

Status trimesh_rays_create(TriMeshRays *lines, const TriMesh *mesh, Arena *arena, Error *error) {
  *lines = (TriMeshRays){.mesh = mesh};
  TRY_ALLOC(arena, lines->is_cavity, mesh->vertices.count, error);
  for (int axis = 0; axis < AXES; axis++) TRY(cast_shadows(lines, axis, arena, error));
  const Facet *facets = mesh->facets.items;
  RayHits hits[2] = {{0}, {0}};
  for (int64_t first = 0, end = 0; first < mesh->facets.count; first = end) {
    while (end < mesh->facets.count && facets[end].shell == facets[first].shell) end++;
    lines->is_cavity[facets[first].shell] = is_cavity(lines, facets + first, end - first, hits);
  }
  free(hits[0].items);
  free(hits[1].items);
  hits[0].out_of_memory |= hits[1].out_of_memory;
  return LIST_CHECK(&hits[0], error);
}
