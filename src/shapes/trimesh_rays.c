#include "shapes/trimesh_rays.h"

// Long, thin facets overlap many bins. The bins are coarsened until the mean is below this limit.
enum { MAX_ENTRIES_PER_FACET = 24 };

enum { FACETS_WORTH_THREADS = 10000 };

// Two hits coincide within this fraction of the mesh's size.
static const double FOLD = 1e-6;

enum { BATCH = 64 };     // entries that are sifted together
enum { LAYERS = 60000 }; // along the rays, within the mesh's bounds
enum { SUB_BINS = 256 }; // along each side of a bin

static int across(int axis, int which) { return (axis + 1 + which) % AXES; }

static int64_t sub_bin_along(const TriMeshRays *caster, int axis, int which, double coordinate) {
  const TriangleBins *bins = &caster->bins[axis];
  const double from_edge = coordinate - caster->mesh->bounds.lo[across(axis, which)];
  return min_int((int64_t)(from_edge * bins->scale[which]), SUB_BINS * bins->size - 1);
}

// Layers 0 and LAYERS + 1 lie outside the mesh.
static int layer_at(const TriMeshRays *caster, int axis, double coordinate) {
  const double layer =
      (coordinate - caster->mesh->bounds.lo[axis]) * caster->bins[axis].layer_scale;
  return (int)clamp_coordinate(layer + 1, 0, LAYERS + 1);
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

static BinEntry entry_of(const TriMeshRays *caster, int axis, int64_t facet) {
  BinEntry entry = {(uint32_t)facet, .layers = {LAYERS + 1, 0}};
  for (int corner = 0; corner < 3; corner++) {
    const int layer =
        layer_at(caster, axis,
                 trimesh_corner(caster->mesh, &caster->mesh->facets.items[facet], corner)[axis]);
    entry.layers[SIDE_LOW] = (uint16_t)min_int(entry.layers[SIDE_LOW], layer);
    entry.layers[SIDE_HIGH] = (uint16_t)max_int(entry.layers[SIDE_HIGH], layer);
  }
  return entry;
}

static BinEntry entry_in_bin(BinEntry entry, Box sub_bins, const int64_t bin[AXES]) {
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
#pragma omp parallel for reduction(+ : entries) if (mesh->facets.count > FACETS_WORTH_THREADS)
    for (int64_t n = 0; n < mesh->facets.count; n++)
      entries += box_cells(bins_of(projection_of(caster, axis, &mesh->facets.items[n])));
    if (entries <= MAX_ENTRIES_PER_FACET * max_int(mesh->facets.count, 100000)) return entries;
  }
}

static Status allocate_bins(TriMeshRays *caster, int axis, Arena *arena, Error *error) {
  TriangleBins *bins = &caster->bins[axis];
  const double depth = caster->mesh->bounds.hi[axis] - caster->mesh->bounds.lo[axis];
  bins->layer_scale = depth > 0 ? LAYERS / depth : 0;
  const int64_t entries = choose_bin_count(caster, axis);
  TRY_ALLOC(arena, bins->entries, entries, error);
  TRY_ALLOC(arena, bins->first, bins->size * bins->size + 1, error);
  return STATUS_OK;
}

// A counting sort: the first pass counts each bin's entries, and the second stores them.
static void fill_bins(const TriMeshRays *caster, int axis) {
  const TriangleBins *bins = &caster->bins[axis];
  const int64_t size = bins->size;
  for (int is_filling = 0; is_filling < 2; is_filling++) {
    for (int64_t n = 0; n < caster->mesh->facets.count; n++) {
      const Box sub_bins = projection_of(caster, axis, &caster->mesh->facets.items[n]),
                covered = bins_of(sub_bins);
      const BinEntry entry = is_filling ? entry_of(caster, axis, n) : (BinEntry){0};
      FOR_EACH_CELL(at, covered) {
        int64_t *first = &bins->first[at[1] * size + at[0]];
        if (is_filling)
          bins->entries[--*first] = entry_in_bin(entry, sub_bins, at);
        else
          ++*first;
      }
    }
    for (int64_t n = 0; n < size * size && !is_filling; n++) bins->first[n + 1] += bins->first[n];
  }
}

// The crossing-number test: whether a half-line from the point crosses the projected edge. Both
// facets of an edge get the same answer, so a ray hits a shell an even number of times whatever the
// rounding, even through vertices.
INLINE bool crosses_edge(const double *a, const double *b, const double point[AXES], int u, int v) {
  const bool a_is_beyond = a[u] > point[u], b_is_beyond = b[u] > point[u];
  const bool is_beyond = a[u] + (point[v] - a[v]) / (b[v] - a[v]) * (b[u] - a[u]) > point[u];
  return ((a[v] > point[v]) != (b[v] > point[v])) &
         ((a_is_beyond & b_is_beyond) | ((a_is_beyond | b_is_beyond) & is_beyond));
}

// It has no branches, since the processor could not predict them.
INLINE bool meets_facet(const TriMesh *mesh, const Facet *facet, const double point[AXES],
                        int axis) {
  const double *a = trimesh_corner(mesh, facet, 0), *b = trimesh_corner(mesh, facet, 1),
               *c = trimesh_corner(mesh, facet, 2);
  const int u = across(axis, 0), v = across(axis, 1);
  return crosses_edge(a, b, point, u, v) ^ crosses_edge(a, c, point, u, v) ^
         crosses_edge(b, c, point, u, v);
}

INLINE RayHit hit_on(const TriMesh *mesh, const Facet *facet, const double point[AXES], int axis) {
  const double *a = trimesh_corner(mesh, facet, 0), *b = trimesh_corner(mesh, facet, 1),
               *c = trimesh_corner(mesh, facet, 2);
  RayHit hit = {.at = a[axis],
                .change = facet->kind != FACET_SHEET,
                .part = facet->part,
                .is_cap = facet->kind == FACET_CAP,
                .owner = facet->shell};
  triangle_normal(a, b, c, hit.normal);
  for (int n = 0; n < AXES && hit.normal[axis] != 0; n++)
    if (n != axis) hit.at -= hit.normal[n] / hit.normal[axis] * (point[n] - a[n]);
  const double low = a[axis] < b[axis] ? a[axis] : b[axis],
               high = a[axis] > b[axis] ? a[axis] : b[axis];
  hit.at = clamp_coordinate(hit.at, c[axis] < low ? c[axis] : low, c[axis] > high ? c[axis] : high);
  return hit;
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

// A line, and the layers in which its hits are wanted. A line meets a closed shell an even number
// of times, so beyond those layers it is enough to count the hits on one side.
typedef struct {
  const double *through;
  int layers[SIDES], counted_side;
  int sub_bin[2];
} Line;

// A shell's second counted hit undoes its first.
static void count_hit(RayHits *hits, int64_t before, int64_t shell, int side) {
  for (int64_t n = hits->count - 1; n >= before && hits->items[n].owner == shell; n--) {
    if (!isinf(hits->items[n].at)) continue;
    hits->count--;
    memmove(hits->items + n, hits->items + n + 1, (size_t)(hits->count - n) * sizeof *hits->items);
    return;
  }
  LIST_ADD(hits, (RayHit){outward(side) * (double)INFINITY, .change = 1, .owner = shell});
}

// Keeps the entries that the line may meet, and that do not lie on its uncounted side.
INLINE int sift(const Line *line, const BinEntry *entries, int64_t count,
                const BinEntry *kept[BATCH]) {
  const int first = line->counted_side == SIDE_LOW ? 0 : line->layers[SIDE_LOW];
  const int last = line->counted_side == SIDE_LOW ? line->layers[SIDE_HIGH] : LAYERS + 1;
  int found = 0;
  for (const BinEntry *entry = entries; entry < entries + count; entry++) {
    kept[found] = entry;
    found += (line->sub_bin[0] >= entry->first[0]) & (line->sub_bin[0] <= entry->last[0]) &
             (line->sub_bin[1] >= entry->first[1]) & (line->sub_bin[1] <= entry->last[1]) &
             (entry->layers[SIDE_HIGH] >= first) & (entry->layers[SIDE_LOW] <= last);
  }
  return found;
}

INLINE void hit_facets(const TriMesh *mesh, const Line *line, int axis, const BinEntry *entries,
                       int64_t count, RayHits *hits, int64_t before) {
  const BinEntry *kept[BATCH];
  const int candidates = sift(line, entries, count, kept);
  int met = 0;
  for (int n = 0; n < candidates; n++) {
    kept[met] = kept[n];
    met += meets_facet(mesh, &mesh->facets.items[kept[n]->facet], line->through, axis);
  }
  for (int n = 0; n < met; n++) {
    const Facet *facet = &mesh->facets.items[kept[n]->facet];
    if (kept[n]->layers[SIDE_HIGH] >= line->layers[SIDE_LOW] &&
        kept[n]->layers[SIDE_LOW] <= line->layers[SIDE_HIGH])
      LIST_ADD(hits, hit_on(mesh, facet, line->through, axis));
    else if (facet->kind != FACET_SHEET)
      count_hit(hits, before, facet->shell, line->counted_side);
  }
}

// The `change` of a hit is 0 on a sheet, and else 1.
INLINE void find_hits_along(const TriMeshRays *caster, Line line, int axis, RayHits *hits) {
  const TriMesh *mesh = caster->mesh;
  const TriangleBins *bins = &caster->bins[axis];
  const double *through = line.through;
  int64_t bin = 0;
  for (int which = 1; which >= 0; which--) {
    const int other = across(axis, which);
    if (!(through[other] >= mesh->bounds.lo[other] && through[other] <= mesh->bounds.hi[other]))
      return;
    const uint64_t sub_bin = (uint64_t)sub_bin_along(caster, axis, which, through[other]);
    bin = bin * bins->size + (int64_t)(sub_bin / SUB_BINS);
    line.sub_bin[which] = (int)(sub_bin % SUB_BINS);
  }
  const int64_t before = hits->count;
  for (int64_t entry = bins->first[bin], end = bins->first[bin + 1]; entry < end; entry += BATCH)
    hit_facets(mesh, &line, axis, bins->entries + entry, min_int(end - entry, BATCH), hits, before);
  if (hits->count > before) sort_hits(hits->items + before, hits->count - before);
}

// Each axis gets its own code.
static void find_hits(const TriMeshRays *caster, Line line, int axis, RayHits *hits) {
  if (axis == 0) find_hits_along(caster, line, 0, hits);
  if (axis == 1) find_hits_along(caster, line, 1, hits);
  if (axis == 2) find_hits_along(caster, line, 2, hits);
}

void trimesh_rays_pairs(const TriMeshRays *caster, const double through[AXES], int axis,
                        RayHits *hits) {
  int64_t kept = hits->count;
  const int64_t before = kept;
  find_hits(caster, (Line){through, {0, LAYERS + 1}}, axis, hits);
  for (int64_t n = before; n < hits->count; n++)
    if (hits->items[n].change != 0) hits->items[kept++] = hits->items[n];
  hits->count = kept;
}

// The fan that caps a hole which is not convex folds over itself outside the hole.
static bool is_fold(const TriMesh *mesh, const RayHit pair[2]) {
  return pair[0].is_cap && pair[1].is_cap &&
         pair[1].at - pair[0].at < FOLD * bounds_longest_side(&mesh->bounds);
}

// The margin keeps both hits of any fold or thin cavity that reaches the segment.
static Line line_of(const TriMeshRays *caster, const Ray *ray) {
  const Bounds *bounds = &caster->mesh->bounds;
  double sides = 0;
  for (int axis = 0; axis < AXES; axis++) sides += bounds->hi[axis] - bounds->lo[axis];
  const double margin = 2 * (FOLD * sides + caster->thinnest);
  Line line = {ray->through,
               {layer_at(caster, ray->axis, ray->from - margin),
                layer_at(caster, ray->axis, ray->to + margin)}};
  line.counted_side = line.layers[SIDE_LOW] + line.layers[SIDE_HIGH] > LAYERS;
  return line;
}

// Gives each closed shell with an odd number of hits one more, on the uncounted side.
static void complete_pairs(RayHits *hits, int64_t before, int counted_side) {
  for (int64_t first = before, end = before; first < hits->count; first = end) {
    const RayHit added = {-outward(counted_side) * (double)INFINITY, .change = 1,
                          .owner = hits->items[first].owner};
    bool is_odd = false;
    for (; end < hits->count && hits->items[end].owner == added.owner; end++)
      is_odd ^= hits->items[end].change;
    if (!is_odd) continue;
    LIST_ADD(hits, added);
    if (hits->out_of_memory) return;
    const int64_t place = counted_side == SIDE_LOW ? end : first;
    for (int64_t n = hits->count - 1; n > place; n--) hits->items[n] = hits->items[n - 1];
    hits->items[place] = added;
    end++;
  }
}

void trimesh_rays_intersect(const TriMeshRays *caster, const Ray *ray, RayHits *hits) {
  int64_t kept = hits->count;
  const int64_t before = kept;
  const Line line = line_of(caster, ray);
  find_hits(caster, line, ray->axis, hits);
  complete_pairs(hits, before, line.counted_side);
  for (const RayHit *hit = hits->items + before; hit < hits->items + hits->count; hit++) {
    if (hit->change == 0 || hit + 1 == hits->items + hits->count) {
      hits->items[kept++] = *hit;
      continue;
    }
    const RayHit *pair = hit++;
    const int weight = caster->weights[pair->owner];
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
  for (int axis = 0; axis < AXES; axis++) TRY(allocate_bins(caster, axis, arena, error));
#pragma omp parallel for if (mesh->facets.count > FACETS_WORTH_THREADS)
  for (int axis = 0; axis < AXES; axis++) fill_bins(caster, axis);
  return STATUS_OK;
}
