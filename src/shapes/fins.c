// A patch is a set of facets that are joined by edges with exactly two facets. It is bounded by
// free edges, which have one facet, and by junctions, which have more than two.
#include "shapes/fins.h"

#include "base/union_find.h"
#include "shapes/outline.h"

// One facet's use of an edge. The uses of the same edge share a `seam`, which is the first of them.
typedef struct {
  int64_t ends[2], facet, seam, patch;
} EdgeUse;

typedef struct {
  int64_t number;                     // its lowest facet
  int64_t first_facet, facet_count;   // in `by_patch`
  int64_t first_border, border_count; // in `borders`
  double openness;                    // the area within its border, over its own
  bool has_free_edge, is_two_sided, is_detached;
} Patch;

enum { NO_PATCH = -1, SEVERAL_PATCHES = -2 };

typedef struct {
  TriMesh *mesh;
  int64_t *patch_of, *by_patch; // for each facet; and the facets, sorted by patch
  int *valences;                // for each seam, the number of its one-sided facets
  bool *is_free;                // for each seam
  int64_t *owners, *rim_owners; // for each vertex, the patch that has it, or has it on a free edge
  LIST_OF(EdgeUse) borders;     // sorted by patch
  LIST_OF(Patch) candidates;
  LIST_OF(Facet) facets; // scratch
  Edges edges;           // scratch
  Arena arena;
  Error *error;
} Finder;

static bool are_twins(const Facet *a, const Facet *b) {
  return memcmp(a->corner, b->corner, sizeof a->corner) == 0;
}

// Twins differ only in their winding, and are neighbours in the mesh.
static bool is_first_twin(const TriMesh *mesh, int64_t n) {
  return n + 1 < mesh->facets.count &&
         are_twins(&mesh->facets.items[n], &mesh->facets.items[n + 1]);
}

static bool is_second_twin(const TriMesh *mesh, int64_t n) {
  return n > 0 && is_first_twin(mesh, n - 1);
}

static int compare_edges(const void *one, const void *other) {
  const EdgeUse *a = one, *b = other;
  for (int n = 0; n < 2; n++)
    if (a->ends[n] != b->ends[n]) return ORDER_OF(a->ends[n], b->ends[n]);
  return ORDER_OF(a->facet, b->facet);
}

static int compare_patches(const void *one, const void *other) {
  const EdgeUse *a = one, *b = other;
  return a->patch != b->patch ? ORDER_OF(a->patch, b->patch) : compare_edges(one, other);
}

static void add_seam(Finder *finder, EdgeUse *uses, int64_t count) {
  const TriMesh *mesh = finder->mesh;
  if (count == 2 && is_first_twin(mesh, uses[0].facet) == is_first_twin(mesh, uses[1].facet)) {
    union_find_join(finder->patch_of, uses[0].facet, uses[1].facet);
    return;
  }
  const int64_t seam = finder->borders.count;
  finder->is_free[seam] = count == 1;
  for (EdgeUse *use = uses; use < uses + count; use++) {
    finder->valences[seam] += !is_first_twin(mesh, use->facet);
    use->seam = seam;
    LIST_ADD(&finder->borders, *use);
  }
}

static Status find_patches(Finder *finder, Arena *scratch) {
  const TriMesh *mesh = finder->mesh;
  EdgeUse *uses;
  TRY_ALLOC(scratch, uses, 3 * mesh->facets.count, finder->error);
  int64_t count = 0;
  for (int64_t n = 0; n < mesh->facets.count; n++) {
    const int64_t *corner = mesh->facets.items[n].corner;
    finder->patch_of[n] = n;
    for (int side = 0; side < 3 && !is_second_twin(mesh, n); side++)
      uses[count++] = (EdgeUse){{corner[side == 2], corner[side == 0 ? 1 : 2]}, n};
  }
  sort_items(uses, count, sizeof *uses, compare_edges);
  for (int64_t first = 0, end = 0; first < count; first = end) {
    while (end < count && memcmp(uses[end].ends, uses[first].ends, sizeof uses->ends) == 0) end++;
    add_seam(finder, uses + first, end - first);
  }
  for (int64_t n = 0; n < mesh->facets.count; n++)
    finder->patch_of[n] = union_find_root(finder->patch_of, n);
  for (int64_t n = 0; n < finder->borders.count; n++)
    finder->borders.items[n].patch = finder->patch_of[finder->borders.items[n].facet];
  LIST_SORT(&finder->borders, compare_patches);
  return LIST_CHECK(&finder->borders, finder->error);
}

static void claim(int64_t *owner, int64_t patch) {
  *owner = *owner == NO_PATCH || *owner == patch ? patch : SEVERAL_PATCHES;
}

static void find_owners(const Finder *finder) {
  const TriMesh *mesh = finder->mesh;
  for (int64_t n = 0; n < mesh->vertices.count; n++)
    finder->owners[n] = finder->rim_owners[n] = NO_PATCH;
  for (int64_t n = 0; n < 3 * mesh->facets.count; n++)
    if (!is_second_twin(mesh, n / 3))
      claim(&finder->owners[mesh->facets.items[n / 3].corner[n % 3]], finder->patch_of[n / 3]);
  for (int64_t n = 0; n < 2 * finder->borders.count; n++) {
    const EdgeUse *use = &finder->borders.items[n / 2];
    if (finder->is_free[use->seam]) claim(&finder->rim_owners[use->ends[n % 2]], use->patch);
  }
}

// A patch without a free edge may be a partition. If the file has it twice, it is instead where two
// bodies touch.
static Status consider(Finder *finder, Patch patch) {
  const TriMesh *mesh = finder->mesh;
  bool is_repeated = patch.is_two_sided = is_first_twin(mesh, patch.number);
  finder->facets.count = finder->edges.count = 0;
  for (int64_t n = 0; n < patch.facet_count; n++) {
    const Facet *facet = &mesh->facets.items[finder->by_patch[patch.first_facet + n]];
    is_repeated |= facet->is_repeated;
    LIST_ADD(&finder->facets, *facet);
  }
  for (int64_t n = 0; n < patch.border_count; n++) {
    const EdgeUse *use = &finder->borders.items[patch.first_border + n];
    patch.has_free_edge |= finder->is_free[use->seam];
    LIST_ADD(&finder->edges, (Edge){{use->ends[0], use->ends[1]}});
  }
  const Outline surface = outline_of_facets(mesh, finder->facets.items, finder->facets.count);
  if (!patch.has_free_edge && (is_repeated || !outline_is_plane(&surface))) return STATUS_OK;
  Outline border;
  TRY(outline_of_edges(&border, mesh, finder->edges.items, finder->edges.count, finder->error));
  patch.openness = surface.area > 0 ? border.area / surface.area : 0;
  if (patch.is_two_sided || outline_is_of_sheet(&border, surface.area))
    LIST_ADD(&finder->candidates, patch);
  return STATUS_OK;
}

// The facets are put in order by a counting sort.
static Status find_candidates(Finder *finder) {
  const int64_t count = finder->mesh->facets.count;
  int64_t *firsts;
  TRY_ALLOC(&finder->arena, firsts, count + 1, finder->error);
  for (int64_t n = 0; n < count; n++) firsts[finder->patch_of[n]]++;
  for (int64_t n = 0; n < count; n++) firsts[n + 1] += firsts[n];
  for (int64_t n = count - 1; n >= 0; n--) finder->by_patch[--firsts[finder->patch_of[n]]] = n;
  const EdgeUse *borders = finder->borders.items;
  for (int64_t first = 0, end = 0; first < finder->borders.count; first = end) {
    const int64_t patch = borders[first].patch;
    while (end < finder->borders.count && borders[end].patch == patch) end++;
    TRY(consider(finder, (Patch){patch, firsts[patch], firsts[patch + 1] - firsts[patch], first,
                                 end - first}));
  }
  TRY(LIST_CHECK(&finder->facets, finder->error));
  TRY(LIST_CHECK(&finder->edges, finder->error));
  return LIST_CHECK(&finder->candidates, finder->error);
}

static int compare_candidates(const void *one, const void *other) {
  const Patch *a = one, *b = other;
  if (a->has_free_edge != b->has_free_edge) return ORDER_OF(b->has_free_edge, a->has_free_edge);
  return a->openness != b->openness ? ORDER_OF(b->openness, a->openness)
                                    : ORDER_OF(a->number, b->number);
}

// A fin is what makes the number of facets at a junction odd. Or it touches a shell only at
// vertices, and not as the unmatched faces of one body do, whose free edges meet.
static bool is_fin(const Finder *finder, const Patch *patch) {
  bool has_junction = false, is_odd = false, is_needed = false;
  bool touches = false, meets_rim = false;
  for (int64_t n = 0; n < patch->border_count; n++) {
    const EdgeUse *use = &finder->borders.items[patch->first_border + n];
    const int valence = finder->valences[use->seam];
    has_junction |= !finder->is_free[use->seam];
    is_odd |= valence > 2 && valence % 2;
    is_needed |= valence <= 2;
    for (int end = 0; end < 2; end++) {
      touches |= finder->owners[use->ends[end]] == SEVERAL_PATCHES;
      meets_rim |= finder->rim_owners[use->ends[end]] == SEVERAL_PATCHES;
    }
  }
  if (patch->is_two_sided) return true;
  if (!has_junction) return touches && !meets_rim;
  return is_odd && (patch->has_free_edge || !is_needed);
}

// Gives the patch copies of its vertices. `copies` holds the latest copy of each vertex. A second
// twin is made degenerate, so that it will be dropped.
static void detach(Finder *finder, Patch *patch, int64_t *copies) {
  TriMesh *mesh = finder->mesh;
  const int64_t first_copy = mesh->vertices.count;
  patch->is_detached = true;
  for (int64_t n = 0; n < patch->border_count; n++)
    finder->valences[finder->borders.items[patch->first_border + n].seam] -= !patch->is_two_sided;
  for (int64_t n = 0; n < patch->facet_count; n++) {
    Facet *facet = &mesh->facets.items[finder->by_patch[patch->first_facet + n]];
    facet->is_two_sided = patch->is_two_sided;
    if (patch->is_two_sided) {
      facet->part = (int)min_int(facet->part, facet[1].part);
      facet[1].corner[1] = facet[1].corner[0];
    }
    for (int64_t *corner = facet->corner; corner < facet->corner + 3; corner++) {
      if (copies[*corner] < first_copy) {
        const Vertex vertex = mesh->vertices.items[*corner];
        copies[*corner] = mesh->vertices.count;
        LIST_ADD(&mesh->vertices, vertex);
      }
      *corner = copies[*corner];
    }
  }
}

static Status detach_all(Finder *finder) {
  TriMesh *mesh = finder->mesh;
  Arena *arena = &finder->arena, scratch = {0};
  int64_t *copies;
  TRY_ALLOC(arena, finder->patch_of, mesh->facets.count, finder->error);
  TRY_ALLOC(arena, finder->by_patch, mesh->facets.count, finder->error);
  TRY_ALLOC(arena, finder->valences, 3 * mesh->facets.count, finder->error);
  TRY_ALLOC(arena, finder->is_free, 3 * mesh->facets.count, finder->error);
  TRY_ALLOC(arena, finder->owners, mesh->vertices.count, finder->error);
  TRY_ALLOC(arena, finder->rim_owners, mesh->vertices.count, finder->error);
  TRY_ALLOC(arena, copies, mesh->vertices.count, finder->error);
  const Status status = find_patches(finder, &scratch);
  arena_release(&scratch);
  TRY(status);
  find_owners(finder);
  TRY(find_candidates(finder));
  LIST_SORT(&finder->candidates, compare_candidates);
  // Two fins may stand on one edge, so there is a second pass.
  for (int64_t n = 0; n < 2 * finder->candidates.count; n++) {
    Patch *patch = &finder->candidates.items[n % finder->candidates.count];
    if (!patch->is_detached && is_fin(finder, patch)) detach(finder, patch, copies);
  }
  TRY(LIST_CHECK(&mesh->vertices, finder->error));
  mesh->is_open = true;
  trimesh_tidy(mesh);
  return STATUS_OK;
}

Status fins_detach(TriMesh *mesh, Error *error) {
  bool has_twins = false;
  for (int64_t n = 0; n < mesh->facets.count; n++) has_twins |= is_first_twin(mesh, n);
  if (!has_twins && !mesh->is_open) return STATUS_OK;
  Finder finder = {.mesh = mesh, .error = error};
  const Status status = detach_all(&finder);
  free(finder.borders.items);
  free(finder.candidates.items);
  free(finder.facets.items);
  free(finder.edges.items);
  arena_release(&finder.arena);
  return status;
}
