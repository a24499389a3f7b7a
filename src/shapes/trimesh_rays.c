#include "shapes/trimesh_rays.h"

// Long, thin facets overlap many bins. The bins are coarsened until the mean is below this limit.
enum { MAX_ENTRIES_PER_FACET = 24 };

// Two hits coincide within this fraction of the mesh's size.
static const double FOLD = 1e-6;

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
  RayHit hit = {.at = a[axis],
                .change = facet->kind != FACET_SHEET,
                .part = facet->part,
                .is_cap = facet->kind == FACET_CAP,
                .owner = facet->shell};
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
static void sort_hits(RayHit *hits, int64_t count) {
  for (int64_t n = 1; n < count; n++) {
    const RayHit hit = hits[n];
    int64_t place = n;
    for (; place > 0 && hits[place - 1].owner == hit.owner && hits[place - 1].at > hit.at; place--)
      hits[place] = hits[place - 1];
    hits[place] = hit;
  }
}

// The vertices of a batch are prefetched, since memory latency limits the speed.
static void hit_facets(const TriMesh *mesh, const Facet *const *facets, int count,
                       const double point[AXES], int axis, RayHits *hits) {
  for (int n = 0; n < 3 * count; n++)
    __builtin_prefetch(trimesh_corner(mesh, facets[n / 3], n % 3));
  for (int n = 0; n < count; n++) hit_facet(mesh, facets[n], point, axis, hits);
}

// The `change` of a hit is 0 on a sheet, and else 1.
static void find_hits(const TriMeshRays *caster, const double through[AXES], int axis,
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
  if (hits->count > before) sort_hits(hits->items + before, hits->count - before);
}

void trimesh_rays_pairs(const TriMeshRays *caster, const double through[AXES], int axis,
                        RayHits *hits) {
  int64_t kept = hits->count;
  const int64_t before = kept;
  find_hits(caster, through, axis, hits);
  for (int64_t n = before; n < hits->count; n++)
    if (hits->items[n].change != 0) hits->items[kept++] = hits->items[n];
  hits->count = kept;
}

// The fan that caps a hole which is not convex folds over itself outside the hole.
static bool is_fold(const TriMesh *mesh, const RayHit pair[2]) {
  return pair[0].is_cap && pair[1].is_cap &&
         pair[1].at - pair[0].at < FOLD * bounds_longest_side(&mesh->bounds);
}

void trimesh_rays_intersect(const TriMeshRays *caster, const double through[AXES], int axis,
                            RayHits *hits) {
  int64_t kept = hits->count;
  const int64_t before = kept;
  find_hits(caster, through, axis, hits);
  for (const RayHit *hit = hits->items + before; hit < hits->items + hits->count; hit++) {
    const RayHit own = *hit;
    if (own.change == 0 || hit + 1 == hits->items + hits->count) {
      hits->items[kept++] = own;
      continue;
    }
    const RayHit pair[2] = {own, *++hit};
    const int weight = caster->weights[own.owner];
    if (is_fold(caster->mesh, pair)) continue;
    const bool is_sheet = weight < 0 && pair[1].at - pair[0].at < caster->thinnest;
    for (int n = 0; n < (is_sheet ? 1 : 2); n++) {
      hits->items[kept] = pair[n];
      hits->items[kept++].change = is_sheet ? 0 : -outward(n) * weight;
    }
  }
  hits->count = kept;
}

Status trimesh_rays_create(TriMeshRays *caster, const TriMesh *mesh, Arena *arena, Error *error) {
  *caster = (TriMeshRays){.mesh = mesh};
  TRY_ALLOC(arena, caster->weights, mesh->vertices.count, error);
  for (int axis = 0; axis < AXES; axis++) TRY(fill_bins(caster, axis, arena, error));
  return STATUS_OK;
}
