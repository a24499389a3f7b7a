#include "shapes/trimesh_rays.h"

// Long, thin facets overlap many bins. The bins are coarsened until the mean is below this limit.
enum { MAX_ENTRIES_PER_FACET = 24 };

// A shell is inside another if this many points on it are.
enum { TEST_POINTS = 32 };

enum { BATCH = 32 };     // facets that are tested together
enum { SUB_BINS = 256 }; // along each side of a bin

static int across(int axis, int which) { return (axis + 1 + which) % AXES; }

static int64_t sub_bin_along(const TriMeshRays *caster, int axis, int which, double coordinate) {
  const TriangleBins *bins = &caster->bins[axis];
  const double from_edge = coordinate - caster->mesh->bounds.lo[across(axis, which)];
  return min_int((int64_t)(from_edge * bins->scale[which]), SUB_BINS * bins->size - 1);
}

// The bounding rectangle of a facet's projection, in sub-bins.
static Box projection_of(const TriMeshRays *caster, int axis, const Facet *facet) {
  Box box = {{INT64_MAX, INT64_MAX, 0}, {0, 0, 1}};
  for (int n = 0; n < 6; n++) {
    const int which = n % 2;
    const double coordinate = trimesh_corner(caster->mesh, facet, n / 2)[across(axis, which)];
    const int64_t sub_bin = sub_bin_along(caster, axis, which, coordinate);
    box.lo[which] = min_int(box.lo[which], sub_bin);
    box.hi[which] = max_int(box.hi[which], sub_bin + 1);
  }
  return box;
}

static Box bins_of(Box sub_bins) {
  for (int which = 0; which < 2; which++)
    sub_bins = box_with_range(sub_bins, which, sub_bins.lo[which] / SUB_BINS,
                              divide_up(sub_bins.hi[which], SUB_BINS));
  return sub_bins;
}

static BinEntry entry_of(Box sub_bins, const int64_t bin[AXES], int64_t facet) {
  BinEntry entry = {(uint32_t)facet};
  for (int which = 0; which < 2; which++) {
    entry.first[which] = (uint8_t)max_int(sub_bins.lo[which] - SUB_BINS * bin[which], 0);
    entry.last[which] =
        (uint8_t)min_int(sub_bins.hi[which] - 1 - SUB_BINS * bin[which], SUB_BINS - 1);
  }
  return entry;
}

// Returns the number of entries.
static int64_t choose_bin_count(TriMeshRays *caster, int axis) {
  const TriMesh *mesh = caster->mesh;
  TriangleBins *bins = &caster->bins[axis];
  for (bins->size = (int64_t)sqrt((double)mesh->facets.count) + 1;; bins->size /= 2) {
    for (int which = 0; which < 2; which++) {
      const double side =
          mesh->bounds.hi[across(axis, which)] - mesh->bounds.lo[across(axis, which)];
      bins->scale[which] = side > 0 ? (double)(SUB_BINS * bins->size) / side : 0;
    }
    int64_t entries = 0;
    for (int64_t n = 0; n < mesh->facets.count; n++)
      entries += box_cells(bins_of(projection_of(caster, axis, &mesh->facets.items[n])));
    if (entries <= MAX_ENTRIES_PER_FACET * max_int(mesh->facets.count, 100000)) return entries;
  }
}

// A counting sort: the first pass counts each bin's entries, and the second stores them.
static Status fill_bins(TriMeshRays *caster, int axis, Arena *arena, Error *error) {
  TriangleBins *bins = &caster->bins[axis];
  const int64_t entries = choose_bin_count(caster, axis), size = bins->size;
  TRY_ALLOC(arena, bins->entries, entries, error);
  TRY_ALLOC(arena, bins->first, size * size + 1, error);
  for (int is_filling = 0; is_filling < 2; is_filling++) {
    for (int64_t n = 0; n < caster->mesh->facets.count; n++) {
      const Box sub_bins = projection_of(caster, axis, &caster->mesh->facets.items[n]),
                covered = bins_of(sub_bins);
      FOR_EACH_CELL(at, covered) {
        int64_t *first = &bins->first[at[1] * size + at[0]];
        if (is_filling)
          bins->entries[--*first] = entry_of(sub_bins, at, n);
        else
          ++*first;
      }
    }
    for (int64_t n = 0; n < size * size && !is_filling; n++) bins->first[n + 1] += bins->first[n];
  }
  return STATUS_OK;
}

// The crossing-number test: whether a half-line from the point crosses the projected edge. Both
// facets of an edge get the same answer, so a ray hits a shell an even number of times whatever the
// rounding, even through vertices.
static bool crosses_edge(const double *a, const double *b, const double point[AXES], int axis) {
  const int u = across(axis, 0), v = across(axis, 1);
  if ((a[v] > point[v]) == (b[v] > point[v])) return false;
  if ((a[u] > point[u]) == (b[u] > point[u])) return a[u] > point[u];
  return a[u] + (point[v] - a[v]) / (b[v] - a[v]) * (b[u] - a[u]) > point[u];
}

static void hit_facet(const TriMesh *mesh, const Facet *facet, const double point[AXES], int axis,
                      RayHits *hits) {
  const double *a = trimesh_corner(mesh, facet, 0), *b = trimesh_corner(mesh, facet, 1),
               *c = trimesh_corner(mesh, facet, 2);
  if (!(crosses_edge(a, b, point, axis) ^ crosses_edge(a, c, point, axis) ^
        crosses_edge(b, c, point, axis)))
    return;
  RayHit hit = {.at = a[axis], .part = facet->part, .owner = facet->shell};
  triangle_normal(a, b, c, hit.normal);
  for (int n = 0; n < AXES && hit.normal[axis] != 0; n++)
    if (n != axis) hit.at -= hit.normal[n] / hit.normal[axis] * (point[n] - a[n]);
  Bounds bounds = bounds_empty();
  for (int corner = 0; corner < 3; corner++)
    bounds_include(&bounds, trimesh_corner(mesh, facet, corner));
  hit.at = clamp_coordinate(hit.at, bounds.lo[axis], bounds.hi[axis]);
  LIST_ADD(hits, hit);
}

// Sorts each shell's hits along the ray, where they enter and leave the shell in turn. The hits
// arrive grouped by shell, as the facets are.
static void assign_parity(const TriMeshRays *caster, RayHit *hits, int64_t count) {
  for (int64_t n = 1; n < count; n++) {
    const RayHit hit = hits[n];
    int64_t place = n;
    for (; place > 0 && hits[place - 1].owner == hit.owner && hits[place - 1].at > hit.at; place--)
      hits[place] = hits[place - 1];
    hits[place] = hit;
  }
  for (int64_t n = 0; n < count; n++)
    hits[n].change = (n % 2 == 0) != caster->is_cavity[hits[n].owner] ? 1 : -1;
}

// The vertices of a batch are prefetched, since memory latency limits the speed.
static void hit_facets(const TriMesh *mesh, const Facet *const *facets, int count,
                       const double point[AXES], int axis, RayHits *hits) {
  for (int n = 0; n < 3 * count; n++)
    __builtin_prefetch(trimesh_corner(mesh, facets[n / 3], n % 3));
  for (int n = 0; n < count; n++) hit_facet(mesh, facets[n], point, axis, hits);
}

void trimesh_rays_intersect(const TriMeshRays *caster, const double through[AXES], int axis,
                            RayHits *hits) {
  const TriMesh *mesh = caster->mesh;
  const TriangleBins *bins = &caster->bins[axis];
  int64_t bin = 0, sub_bin[2];
  for (int which = 1; which >= 0; which--) {
    const int other = across(axis, which);
    if (!(through[other] >= mesh->bounds.lo[other] && through[other] <= mesh->bounds.hi[other]))
      return;
    sub_bin[which] = sub_bin_along(caster, axis, which, through[other]);
    bin = bin * bins->size + sub_bin[which] / SUB_BINS;
    sub_bin[which] %= SUB_BINS;
  }
  const int64_t before = hits->count;
  for (int64_t entry = bins->first[bin], end = bins->first[bin + 1]; entry < end;) {
    const Facet *facets[BATCH];
    int count = 0;
    for (; entry < end && count < BATCH; entry++) {
      const BinEntry candidate = bins->entries[entry];
      facets[count] = &mesh->facets.items[candidate.facet];
      count += (sub_bin[0] >= candidate.first[0]) & (sub_bin[0] <= candidate.last[0]) &
               (sub_bin[1] >= candidate.first[1]) & (sub_bin[1] <= candidate.last[1]);
    }
    hit_facets(mesh, facets, count, through, axis, hits);
  }
  if (hits->count > before) assign_parity(caster, hits->items + before, hits->count - before);
}

static bool shell_holds(const RayHits *hits, int64_t shell, double at) {
  for (int64_t n = 0; n + 1 < hits->count; n += 2)
    if (hits->items[n].owner == shell && hits->items[n].at < at && at < hits->items[n + 1].at)
      return true;
  return false;
}

// Chooses the centres of facets from all over the shell, and its six outermost vertices.
static void choose_test_points(const TriMesh *mesh, const Facet *facets, int64_t count,
                               Vertex points[TEST_POINTS]) {
  for (int n = 0; n < TEST_POINTS; n++)
    trimesh_facet_centre(mesh, &facets[count * n / TEST_POINTS], points[n].at);
  for (int64_t n = 0; n < 3 * count; n++) {
    const double *corner = trimesh_corner(mesh, &facets[n / 3], (int)(n % 3));
    for (int face = 0; face < AXES * SIDES; face++)
      if (outward(face % SIDES) * (corner[face / SIDES] - points[face].at[face / SIDES]) > 0)
        memcpy(points[face].at, corner, sizeof points[face].at);
  }
}

// A shell is a cavity if an odd number of other shells enclose it.
static bool is_cavity(const TriMeshRays *caster, const Facet *facets, int64_t count,
                      RayHits hits[2]) {
  Vertex points[TEST_POINTS];
  choose_test_points(caster->mesh, facets, count, points);
  hits[0].count = 0;
  trimesh_rays_intersect(caster, points->at, 0, &hits[0]);
  bool is_odd = false;
  for (int64_t n = 0; n + 1 < hits[0].count; n += 2) {
    const RayHit *pair = &hits[0].items[n];
    bool holds =
        pair->owner != facets->shell && pair[0].at < points->at[0] && points->at[0] < pair[1].at;
    for (int point = 1; point < TEST_POINTS && holds; point++) {
      hits[1].count = 0;
      trimesh_rays_intersect(caster, points[point].at, 0, &hits[1]);
      holds = shell_holds(&hits[1], pair->owner, points[point].at[0]);
    }
    is_odd ^= holds;
  }
  return is_odd;
}

Status trimesh_rays_create(TriMeshRays *caster, const TriMesh *mesh, Arena *arena, Error *error) {
  *caster = (TriMeshRays){.mesh = mesh};
  TRY_ALLOC(arena, caster->is_cavity, mesh->vertices.count, error);
  for (int axis = 0; axis < AXES; axis++) TRY(fill_bins(caster, axis, arena, error));
  const Facet *facets = mesh->facets.items;
  RayHits hits[2] = {{0}, {0}};
  for (int64_t first = 0, end = 0; first < mesh->facets.count; first = end) {
    while (end < mesh->facets.count && facets[end].shell == facets[first].shell) end++;
    caster->is_cavity[facets[first].shell] = is_cavity(caster, facets + first, end - first, hits);
  }
  free(hits[0].items);
  free(hits[1].items);
  hits[0].out_of_memory |= hits[1].out_of_memory;
  return LIST_CHECK(&hits[0], error);
}
