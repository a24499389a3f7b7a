#include "shapes/nesting.h"

#include <inttypes.h>

// A shell is inside another if this many points on it are. The first are its outermost vertices.
enum { TEST_POINTS = 32, OUTERMOST = AXES * SIDES };

// A volume is sampled by a square of rays along each axis, at a few points on each chord.
enum { RAYS = 12, CHORD_POINTS = 6 };

// In an inverted solid, a shell of level n has the weight (-BASE)^n. The shell of the highest level
// that holds a point thus decides whether the point is fluid.
enum { BASE = 64, MOST_LEVELS = 4 };

// A shell with the first fraction of its volume in the fluid is a body. One with less than the
// second is more fluid if it is no small thing beside the largest shell, and one with less than the
// third only touches the fluid.
static const double MOSTLY = 2. / 3, PARTLY = 1. / 3, BARELY = 0.01, NO_SMALL_THING = 0.1;

typedef struct {
  const Facet *facets;
  int64_t count;
  Bounds bounds;
  double volume; // within the box; but an enclosed shell, which needs only an order, has its length
  int enclosures; // how many shells wholly hold it
} Shell;

typedef struct {
  TriMeshRays *caster;
  const Shape *shape;
  const Placement *placement;
  LIST_OF(Shell) shells;
  RayHits hits, more_hits;
  int *levels;   // for each shell's number: 0 for a vessel, 1 for a body in it, and so on
  int64_t pokes; // the number of bodies that stick far out of the fluid
  const Shell *poking;
  Error *error;
} Nester;

static void cast(const Nester *nester, const double point[AXES], int axis, RayHits *hits) {
  hits->count = 0;
  trimesh_rays_pairs(nester->caster, point, axis, hits);
}

static bool pair_holds(const RayHit pair[2], double at) {
  return pair[0].at < at && at < pair[1].at;
}

// Chooses the centres of facets from all over the shell, and its six outermost vertices.
static void choose_test_points(const TriMesh *mesh, const Shell *shell,
                               Vertex points[TEST_POINTS]) {
  for (int n = 0; n < TEST_POINTS; n++)
    trimesh_facet_centre(mesh, &shell->facets[shell->count * n / TEST_POINTS], points[n].at);
  for (int64_t n = 0; n < 3 * shell->count; n++) {
    const double *corner = trimesh_corner(mesh, &shell->facets[n / 3], (int)(n % 3));
    for (int face = 0; face < OUTERMOST; face++)
      if (outward(face % SIDES) * (corner[face / SIDES] - points[face].at[face / SIDES]) > 0)
        memcpy(points[face].at, corner, sizeof points[face].at);
  }
}

static bool holds_all(Nester *nester, int64_t shell, const Vertex points[TEST_POINTS]) {
  const RayHits *hits = &nester->more_hits;
  bool holds = true;
  for (int point = 1; point < TEST_POINTS && holds; point++) {
    cast(nester, points[point].at, 0, &nester->more_hits);
    holds = false;
    for (int64_t n = 0; n + 1 < hits->count; n += 2)
      holds |= hits->items[n].owner == shell && pair_holds(&hits->items[n], points[point].at[0]);
  }
  return holds;
}

// Counts the shells that wholly hold this one, and finds the highest of their levels.
static int count_enclosures(Nester *nester, const Shell *shell, int *level) {
  Vertex points[TEST_POINTS];
  choose_test_points(nester->caster->mesh, shell, points);
  cast(nester, points->at, 0, &nester->hits);
  int count = *level = 0;
  for (int64_t n = 0; n + 1 < nester->hits.count; n += 2) {
    const RayHit *pair = &nester->hits.items[n];
    if (pair->owner == shell->facets->shell || !pair_holds(pair, points->at[0]) ||
        !holds_all(nester, pair->owner, points))
      continue;
    count++;
    *level = (int)max_int(*level, nester->levels[pair->owner]);
  }
  return count;
}

// The sum of the weights of the other shells that hold a point of the last ray.
static int depth_at(const Nester *nester, const Shell *shell, double at) {
  int depth = 0;
  for (int64_t n = 0; n + 1 < nester->hits.count; n += 2) {
    const RayHit *pair = &nester->hits.items[n];
    if (pair->owner != shell->facets->shell && pair_holds(pair, at))
      depth += nester->caster->weights[pair->owner];
  }
  return depth;
}

// Whether a shell in the wall of a hollow body lies mostly in the hollow.
static bool stands_in_cavity(Nester *nester, const Shell *shell) {
  Vertex points[TEST_POINTS];
  choose_test_points(nester->caster->mesh, shell, points);
  int count = 0;
  for (int n = OUTERMOST; n < TEST_POINTS; n++) {
    cast(nester, points[n].at, 0, &nester->hits);
    count += depth_at(nester, shell, points[n].at[0]) <= 0;
  }
  return count > MOSTLY * (TEST_POINTS - OUTERMOST);
}

static void weigh_ordinary(Nester *nester) {
  for (int64_t n = 0; n < nester->shells.count; n++) {
    const Shell *shell = &nester->shells.items[n];
    const bool is_cavity = shell->enclosures % 2 && (nester->shape->overlap == OVERLAP_FLUID ||
                                                     !stands_in_cavity(nester, shell));
    nester->caster->weights[shell->facets->shell] = is_cavity ? -1 : 1;
  }
}

// How a shell's volume, and its sections with the open faces of the box, lie among the shells that
// have their weights.
typedef struct {
  double in_fluid, in_body, outside;
} Shares;

typedef struct {
  Shares volume, sections[AXES * SIDES];
} Overlaps;

static void add_share(Shares *shares, int depth, double amount) {
  *(depth > 0 ? &shares->in_fluid : depth < 0 ? &shares->in_body : &shares->outside) += amount;
}

static double total_of(Shares shares) { return shares.in_fluid + shares.in_body + shares.outside; }

static void add_chord(const Nester *nester, const Shell *shell, const RayHit pair[2], int axis,
                      const Bounds *bounds, double area, Overlaps *overlaps) {
  const Bounds *inside = &nester->placement->inside;
  const double from = fmax(pair[0].at, bounds->lo[axis]), to = fmin(pair[1].at, bounds->hi[axis]);
  for (int n = 0; n < CHORD_POINTS && to > from; n++) {
    const double at = from + (n + 0.5) / CHORD_POINTS * (to - from);
    add_share(&overlaps->volume, depth_at(nester, shell, at), area * (to - from) / CHORD_POINTS);
  }
  for (int side = 0; side < SIDES && !nester->placement->is_flat[axis]; side++) {
    const double at = side ? inside->hi[axis] : inside->lo[axis];
    if (nester->placement->is_open[SIDES * axis + side] && pair_holds(pair, at))
      add_share(&overlaps->sections[SIDES * axis + side], depth_at(nester, shell, at), area);
  }
}

// What lies outside the box counts only if all of the shell does. The rays are staggered, so that
// no two have a coordinate in common.
static Overlaps find_overlaps(Nester *nester, const Shell *shell) {
  Bounds bounds = shell->bounds;
  for (int axis = 0; axis < AXES; axis++) {
    if (placement_cover(nester->placement, &bounds, axis) == 0) continue;
    bounds.lo[axis] = fmax(bounds.lo[axis], nester->placement->inside.lo[axis]);
    bounds.hi[axis] = fmin(bounds.hi[axis], nester->placement->inside.hi[axis]);
  }
  Overlaps overlaps = {.volume = {0}};
  const Box rays = {{0, 0, 0}, {RAYS, RAYS, AXES}};
  FOR_EACH_CELL(ray, rays) {
    const int axis = (int)ray[2];
    double point[AXES] = {0}, area = 1. / AXES;
    for (int which = 0; which < 2; which++) {
      const int across = (axis + 1 + which) % AXES;
      const double width = (bounds.hi[across] - bounds.lo[across]) / RAYS;
      point[across] =
          bounds.lo[across] + width * ((double)ray[which] + ((double)ray[1 - which] + 0.5) / RAYS);
      area *= width;
    }
    cast(nester, point, axis, &nester->hits);
    for (int64_t n = 0; n + 1 < nester->hits.count; n += 2)
      if (nester->hits.items[n].owner == shell->facets->shell)
        add_chord(nester, shell, &nester->hits.items[n], axis, &bounds, area, &overlaps);
  }
  return overlaps;
}

// Whether at least two other shells that may be fluid hold points of this one.
static bool joins_shells(Nester *nester, const Shell *shell) {
  Vertex points[TEST_POINTS];
  choose_test_points(nester->caster->mesh, shell, points);
  int64_t met = -1;
  for (int point = 0; point < TEST_POINTS; point++) {
    cast(nester, points[point].at, 0, &nester->hits);
    for (int64_t n = 0; n + 1 < nester->hits.count; n += 2) {
      const RayHit *pair = &nester->hits.items[n];
      if (pair->owner == shell->facets->shell || nester->caster->weights[pair->owner] < 0 ||
          !pair_holds(pair, points[point].at[0]))
        continue;
      if (met >= 0 && met != pair->owner) return true;
      met = pair->owner;
    }
  }
  return false;
}

// Whether the shell has inlets or outlets, and most of their area lies outside the other shells.
static bool opens_outside(Nester *nester, const Shell *shell) {
  const TriMesh *mesh = nester->caster->mesh;
  Shares areas = {0};
  for (const Facet *facet = shell->facets; facet < shell->facets + shell->count; facet++) {
    double centre[AXES], normal[AXES];
    trimesh_facet_centre(mesh, facet, centre);
    if (!placement_is_opening(nester->placement, facet->part, centre)) continue;
    trimesh_facet_normal(mesh, facet, normal);
    cast(nester, centre, 0, &nester->hits);
    add_share(&areas, depth_at(nester, shell, centre[0]), sqrt(dot(normal, normal)));
  }
  return areas.outside > 0.5 * total_of(areas);
}

static Status refuse_overlap(const Nester *nester, const Shell *shell, double in_fluid) {
  const double *lo = shell->bounds.lo, *hi = shell->bounds.hi;
  return FAIL(nester->error, STATUS_BAD_INPUT,
              "has a shell from (%g, %g, %g) to (%g, %g, %g) that passes through the wall of "
              "another, with %.0f%% of its volume inside. Set overlap = solid if such a shell is a "
              "body in the flow, or overlap = fluid if it is more of the fluid; or give it a file "
              "of its own",
              lo[0], lo[1], lo[2], hi[0], hi[1], hi[2], 100 * in_fluid);
}

// Finds the level of a shell that no other wholly holds. It is a branch of the fluid if it leads to
// an open face of the box or to an opening of its own, and the bore of a tube if it does so within
// a body.
static Status choose_level(Nester *nester, const Shell *shell, int *level) {
  const Overlaps overlaps = find_overlaps(nester, shell);
  const double volume = total_of(overlaps.volume);
  const double inside = volume > 0 ? 1 - overlaps.volume.outside / volume : 0;
  *level = 0;
  if (inside < BARELY || nester->shape->overlap == OVERLAP_FLUID) return STATUS_OK;
  bool leads_out = false, is_bore = false;
  for (int face = 0; face < AXES * SIDES; face++) {
    const Shares *section = &overlaps.sections[face];
    leads_out |= section->outside > 0.5 * total_of(*section);
    is_bore |= section->in_body > 0 && overlaps.volume.in_body == volume;
  }
  if (leads_out || (inside < 1 - BARELY && opens_outside(nester, shell))) return STATUS_OK;
  *level = is_bore ? 2 : 1;
  if (nester->shape->overlap == OVERLAP_SOLID || inside > 1 - BARELY) return STATUS_OK;
  if (inside > MOSTLY) {
    if (nester->pokes++ == 0) nester->poking = shell;
    return STATUS_OK;
  }
  *level = 0;
  if ((inside < PARTLY && volume > NO_SMALL_THING * nester->shells.items->volume) ||
      joins_shells(nester, shell))
    return STATUS_OK;
  return refuse_overlap(nester, shell, inside);
}

// The enclosed shells come last, each after those that hold it.
static int compare_shells(const void *one, const void *other) {
  const Shell *a = one, *b = other;
  if (a->enclosures != b->enclosures) return ORDER_OF(a->enclosures, b->enclosures);
  return a->volume != b->volume ? ORDER_OF(b->volume, a->volume) : ORDER_OF(a->facets, b->facets);
}

static Status weigh_inverted(Nester *nester) {
  for (int64_t n = 0; n < nester->shells.count; n++) {
    const Shell *shell = &nester->shells.items[n];
    int level = 0, weight = 1;
    if (shell->enclosures > 0) {
      (void)count_enclosures(nester, shell, &level);
      level++;
    } else if (n > 0) {
      TRY(choose_level(nester, shell, &level));
    }
    if (level > MOST_LEVELS) level -= 2;
    nester->levels[shell->facets->shell] = level;
    for (; level > 0; level--) weight *= -BASE;
    nester->caster->weights[shell->facets->shell] = weight;
  }
  return STATUS_OK;
}

static Status list_shells(Nester *nester) {
  const TriMesh *mesh = nester->caster->mesh;
  for (int64_t first = 0, count = 0; first < mesh->facets.count; first += count) {
    const Facet *facets = &mesh->facets.items[first];
    count = trimesh_shell_size(mesh, first);
    if (facets->kind != FACET_SHEET)
      LIST_ADD(&nester->shells, (Shell){facets, count, trimesh_bounds(mesh, facets, count)});
  }
  for (int64_t n = 0; n < nester->shells.count && nester->shells.count > 1; n++) {
    Shell *shell = &nester->shells.items[n];
    int ignored;
    shell->enclosures = count_enclosures(nester, shell, &ignored);
    if (nester->placement->is_inverted && shell->enclosures == 0)
      shell->volume = total_of(find_overlaps(nester, shell).volume);
    else
      shell->volume = bounds_longest_side(&shell->bounds);
  }
  LIST_SORT(&nester->shells, compare_shells);
  return LIST_CHECK(&nester->shells, nester->error);
}

static Status weigh(Nester *nester, Arena *scratch, Text *notes) {
  TRY_ALLOC(scratch, nester->levels, nester->caster->mesh->vertices.count, nester->error);
  TRY(list_shells(nester));
  if (nester->placement->is_inverted)
    TRY(weigh_inverted(nester));
  else
    weigh_ordinary(nester);
  if (nester->poking) {
    const double *lo = nester->poking->bounds.lo, *hi = nester->poking->bounds.hi;
    text_append(
        notes,
        "has %" PRId64 " shell%s through the wall of another and mostly inside it, taken "
        "for solid; the largest runs from (%g, %g, %g) to (%g, %g, %g). Set overlap = solid "
        "to confirm this, or overlap = fluid\n",
        nester->pokes, nester->pokes > 1 ? "s" : "", lo[0], lo[1], lo[2], hi[0], hi[1], hi[2]);
  }
  TRY(LIST_CHECK(&nester->hits, nester->error));
  return LIST_CHECK(&nester->more_hits, nester->error);
}

Status nesting_find(TriMeshRays *caster, const Shape *shape, const Placement *placement,
                    Text *notes, Error *error) {
  Nester nester = {caster, shape, placement, .error = error};
  Arena scratch = {0};
  const Status status = weigh(&nester, &scratch, notes);
  arena_release(&scratch);
  free(nester.shells.items);
  free(nester.hits.items);
  free(nester.more_hits.items);
  return status;
}
