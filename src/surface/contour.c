#include "surface/contour.h"

#include "surface/features.h"

enum {
  FACE_CROSSINGS = 4 * MOST_EDGE_CROSSINGS,
  CUBE_SEGMENTS = AXES * SIDES * FACE_CROSSINGS / 2,
  SEGMENT_RADIX = FACE_CROSSINGS / 2 + 1
};

// A piece of the surface's trace on a face. Seen from the high side of the face, the solid lies to
// the right of the way from the first end to the second.
typedef struct {
  int64_t ends[2]; // among the lattice's crossings
  Bend bend;
  int64_t points[2]; // the bend's in the mesh, as each end has it
} Segment;

typedef struct {
  SurfaceMesh *mesh;
  EdgeLattice *lattice;
  int surface;
  IndexMap faces, seen;
  LIST_OF(Segment) segments;
  LIST_OF(Index3) cubes; // to be visited
} Contour;

static EdgeCrossing *crossing_at(const Contour *contour, int64_t index) {
  return &contour->lattice->crossings.items[index];
}

static bool is_own(const Contour *contour, int64_t crossing) {
  return crossing_at(contour, crossing)->surface == contour->surface;
}

// Lists a face's crossings anticlockwise, and says whether the first leads into a solid.
static int walk_around(Contour *contour, const int64_t at[AXES], int axis,
                       int64_t ring[FACE_CROSSINGS], bool *first_enters) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  int count = 0;
  for (int edge = 0; edge < 4; edge++) {
    const Index3 node = index_beside(at, edge == 1 ? next : last, edge == 1 || edge == 2);
    const bool is_backward = edge >= 2;
    int64_t first;
    const int found = edge_lattice_edge(contour->lattice, node.at, edge % 2 ? last : next, &first);
    for (int n = 0; n < found; n++) {
      ring[count] = first + (is_backward ? found - 1 - n : n);
      if (count++ == 0) *first_enters = crossing_at(contour, ring[0])->enters != is_backward;
    }
  }
  return count;
}

// How far the chords depart from the tangents, if the pairs begin with crossing `shift`.
static double misfit_of_pairs(const Contour *contour, const int64_t *ring, int count, int shift) {
  double misfit = 0;
  for (int n = shift; n < count; n += 2) {
    const EdgeCrossing *one = crossing_at(contour, ring[n]);
    const EdgeCrossing *other = crossing_at(contour, ring[(n + 1) % count]);
    const Vertex chord = unit(minus(other->point, one->point));
    misfit += fabs(inner(chord, one->normal)) + fabs(inner(chord, other->normal)) -
              inner(one->normal, other->normal);
  }
  return misfit;
}

static void add_segment(Contour *contour, const int64_t at[AXES], int axis, int64_t from,
                        int64_t to) {
  Segment segment = {{from, to}};
  Index3 cube = index_beside(at, axis, -(at[axis] == contour->lattice->cubes.hi[axis]));
  segment.bend =
      bend_between(contour->lattice->solid_set, edge_lattice_bounds(contour->lattice, cube.at),
                   axis, crossing_at(contour, from), crossing_at(contour, to));
  if (segment.bend.kind != BEND_NONE)
    segment.points[0] = segment.points[1] = mesh_add_point(contour->mesh, segment.bend.point);
  if (segment.bend.kind == BEND_SHARP) {
    segment.points[1] = mesh_add_point(contour->mesh, segment.bend.point);
    mesh_connect(contour->mesh, segment.points[0], segment.points[1]);
  }
  LIST_ADD(&contour->segments, segment);
}

// Returns the number of segments on a cube's low face, and the index of the first.
static int find_segments(Contour *contour, const int64_t at[AXES], int axis, int64_t *first) {
  const int64_t key = edge_lattice_key(contour->lattice, at, axis);
  int64_t entry = index_map_find(&contour->faces, key), ring[FACE_CROSSINGS];
  if (entry == NO_INDEX) {
    const int64_t before = contour->segments.count;
    bool first_enters = false;
    const int count = walk_around(contour, at, axis, ring, &first_enters);
    const int shift = count > 2 && misfit_of_pairs(contour, ring, count, 1) <
                                       misfit_of_pairs(contour, ring, count, 0);
    const bool is_forward = first_enters != shift;
    for (int n = shift; n < count && count % 2 == 0; n += 2)
      add_segment(contour, at, axis, ring[(n + !is_forward) % count],
                  ring[(n + is_forward) % count]);
    entry = before * SEGMENT_RADIX + contour->segments.count - before;
    if (count > 0) index_map_add(&contour->faces, key, entry);
  }
  *first = entry / SEGMENT_RADIX;
  return (int)(entry % SEGMENT_RADIX);
}

static int64_t point_of(Contour *contour, int64_t crossing) {
  EdgeCrossing *own = crossing_at(contour, crossing);
  if (own->index == NO_INDEX) own->index = mesh_add_point(contour->mesh, own->point);
  return own->index;
}

static void add_triangle(Contour *contour, int64_t first, int64_t second, int64_t third) {
  LIST_ADD(&contour->mesh->triangles, (MeshTriangle){{first, second, third}});
  mesh_connect(contour->mesh, first, second);
  mesh_connect(contour->mesh, first, third);
}

// The fan starts from the lowest point, so that the two sides of a sheet get the same triangles.
static void fill_flat_loop(Contour *contour, const Segment *loop, int count) {
  int hub = 0;
  const Vertex slant = {{1, 0.618, 0.382}};
  for (int n = 1; n < count; n++)
    if (inner(slant, crossing_at(contour, loop[n].ends[0])->point) <
        inner(slant, crossing_at(contour, loop[hub].ends[0])->point))
      hub = n;
  const int64_t first = point_of(contour, loop[hub].ends[0]);
  for (int n = 1; n < count - 1; n++) {
    const int64_t second = point_of(contour, loop[(hub + n) % count].ends[0]);
    add_triangle(contour, first, second, point_of(contour, loop[(hub + n) % count].ends[1]));
  }
}

// The fan's middle has a point of its own for each stretch of the loop between sharp bends.
static void fill_bent_loop(Contour *contour, Bounds cube, const Segment *loop, int count) {
  EdgeCrossing crossings[CUBE_SEGMENTS];
  Bend bends[CUBE_SEGMENTS];
  int start = 0;
  for (int n = 0; n < count; n++) {
    crossings[n] = *crossing_at(contour, loop[n].ends[0]);
    bends[n] = loop[n].bend;
    if (bends[n].kind == BEND_SHARP) start = n;
  }
  const Vertex middle = middle_of_loop(cube, crossings, bends, count);
  int64_t hub = NO_INDEX;
  for (int n = start; n < start + count; n++) {
    const Segment *before = &loop[n % count], *after = &loop[(n + 1) % count];
    if (!is_own(contour, after->ends[0])) continue;
    if (hub == NO_INDEX || before->bend.kind == BEND_SHARP)
      hub = mesh_add_point(contour->mesh, middle);
    const int64_t own = point_of(contour, after->ends[0]);
    if (before->bend.kind != BEND_NONE) add_triangle(contour, hub, before->points[1], own);
    add_triangle(contour, hub, own,
                 after->bend.kind == BEND_NONE ? point_of(contour, after->ends[1])
                                               : after->points[0]);
  }
}

// Moves the segments of one loop to the front, in their order, and returns their number.
static int chain_loop(Segment *segments, int count) {
  int length = 1;
  for (int n = 1; n < count && segments[length - 1].ends[1] != segments[0].ends[0]; n++) {
    if (segments[n].ends[0] != segments[length - 1].ends[1]) continue;
    const Segment found = segments[n];
    segments[n] = segments[length];
    segments[length] = found;
    n = length++;
  }
  return length;
}

static void add_cube(Contour *contour, Index3 cube) {
  const int64_t key = edge_lattice_key(contour->lattice, cube.at, 0);
  if (!box_contains(contour->lattice->cubes, cube.at) ||
      index_map_find(&contour->seen, key) != NO_INDEX)
    return;
  index_map_add(&contour->seen, key, 0);
  if (!contour->seen.out_of_memory) LIST_ADD(&contour->cubes, cube);
}

static void visit_cube(Contour *contour, Index3 cube) {
  Segment segments[CUBE_SEGMENTS];
  int count = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    int64_t first;
    const int found = find_segments(contour, index_beside(cube.at, axis, side).at, axis, &first);
    for (int n = 0; n < found; n++) {
      const Segment own = contour->segments.items[first + n];
      segments[count++] = (Segment){
          {own.ends[!side], own.ends[side]}, own.bend, {own.points[!side], own.points[side]}};
      if (is_own(contour, own.ends[0]) || is_own(contour, own.ends[1]))
        add_cube(contour, index_beside(cube.at, axis, outward(side)));
    }
  }
  for (Segment *loop = segments; loop < segments + count;) {
    const int length = chain_loop(loop, (int)(segments + count - loop));
    bool is_bent = false;
    for (int n = 0; n < length; n++) is_bent |= loop[n].bend.kind != BEND_NONE;
    if (is_bent)
      fill_bent_loop(contour, edge_lattice_bounds(contour->lattice, cube.at), loop, length);
    else if (is_own(contour, loop->ends[0]))
      fill_flat_loop(contour, loop, length);
    loop += length;
  }
}

static Status contour_status(const Contour *contour, Error *error) {
  TRY(LIST_CHECK(&contour->faces, error));
  TRY(LIST_CHECK(&contour->seen, error));
  TRY(LIST_CHECK(&contour->segments, error));
  TRY(LIST_CHECK(&contour->cubes, error));
  TRY(mesh_check(contour->mesh, error));
  return edge_lattice_status(contour->lattice, error);
}

Status contour_surface(SurfaceMesh *mesh, EdgeLattice *lattice, int surface,
                       const WallSample *samples, int64_t count, Error *error) {
  const Grid *grid = &lattice->solid_set->config->grid;
  Contour contour = {mesh, lattice, surface};
  *mesh = (SurfaceMesh){0};
  Status status = STATUS_OK;
  for (int64_t n = 0; n < count && status == STATUS_OK; n++) {
    int64_t cell[AXES];
    for (int axis = 0; axis < AXES; axis++)
      cell[axis] = axis_cell_at(&grid->axis[axis], samples[n].position[axis]);
    const Box around = edge_lattice_around(lattice, cell);
    FOR_EACH_CELL(at, around) add_cube(&contour, index_beside(at, 0, 0));
    while (contour.cubes.count > 0 && (status = contour_status(&contour, error)) == STATUS_OK)
      visit_cube(&contour, contour.cubes.items[--contour.cubes.count]);
  }
  if (status == STATUS_OK) status = contour_status(&contour, error);
  free(contour.faces.slots);
  free(contour.seen.slots);
  free(contour.segments.items);
  free(contour.cubes.items);
  return status;
}
