#include "surface/bricks.h"

#include "surface/features.h"

enum { SEGMENT_RADIX = FACE_CROSSINGS / 2 + 1 };

// A piece of the surface's trace on a face. Seen from the high side of the face, the solid lies to
// the right of the way from the first end to the second.
typedef struct {
  int64_t ends[2]; // among the brick's crossings
  Bend bend;
  int64_t points[2]; // the bend's in the present cube, as each end has it
} Segment;

typedef struct {
  BrickEdges edges;
  Brick *brick;
  int surface;
  int faces[BRICK_NODES][AXES]; // 0 until their segments have been found
  LIST_OF(Segment) segments;
  int64_t first_point; // of the present cube
} Contour;

static const EdgeCrossing *crossing_at(const Contour *contour, int64_t index) {
  return &contour->edges.crossings.items[index];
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
    const int found = brick_edge(&contour->edges, node.at, edge % 2 ? last : next, &first);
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
  const EdgeLattice *lattice = &contour->edges.lattice;
  const Index3 cube = index_beside(at, axis, -(at[axis] == lattice->cubes.hi[axis]));
  const Bend bend = bend_between(lattice->solid_set, edge_lattice_bounds(lattice, cube.at), axis,
                                 crossing_at(contour, from), crossing_at(contour, to));
  LIST_ADD(&contour->segments, (Segment){{from, to}, bend});
}

// Returns the number of segments on a cube's low face, and the index of the first.
static int find_segments(Contour *contour, const int64_t at[AXES], int axis, int64_t *first) {
  int *entry = &contour->faces[brick_node(&contour->edges, at)][axis];
  if (*entry == 0) {
    int64_t ring[FACE_CROSSINGS];
    const int64_t before = contour->segments.count;
    bool first_enters = false;
    const int count = walk_around(contour, at, axis, ring, &first_enters);
    const int shift = count > 2 && misfit_of_pairs(contour, ring, count, 1) <
                                       misfit_of_pairs(contour, ring, count, 0);
    const bool is_forward = first_enters != shift;
    for (int n = shift; n < count && count % 2 == 0; n += 2)
      add_segment(contour, at, axis, ring[(n + !is_forward) % count],
                  ring[(n + is_forward) % count]);
    *entry = (int)(1 + before * SEGMENT_RADIX + contour->segments.count - before);
  }
  *first = (*entry - 1) / SEGMENT_RADIX;
  return (*entry - 1) % SEGMENT_RADIX;
}

// Returns the point's index in the present cube.
static int64_t add_point(Contour *contour, CubePoint point) {
  const int64_t index = contour->brick->points.count - contour->first_point;
  LIST_ADD(&contour->brick->points, point);
  return index;
}

// The keys of crossings' points are even, and those of bends' points odd.
static int64_t point_of(Contour *contour, int64_t crossing) {
  const EdgeCrossing *own = crossing_at(contour, crossing);
  for (int64_t n = contour->first_point; n < contour->brick->points.count; n++)
    if (contour->brick->points.items[n].key == 2 * own->key) return n - contour->first_point;
  return add_point(contour, (CubePoint){own->point, 2 * own->key});
}

// `face` is the key of the segment's face, and `number` its place among that face's segments.
static Segment with_bend_points(Contour *contour, Segment segment, int64_t face, int number) {
  const int64_t key = 2 * (face * FACE_CROSSINGS + 2 * (int64_t)number) + 1;
  if (segment.bend.kind != BEND_NONE)
    segment.points[0] = segment.points[1] =
        add_point(contour, (CubePoint){segment.bend.point, key});
  if (segment.bend.kind == BEND_SHARP)
    segment.points[1] = add_point(contour, (CubePoint){segment.bend.point, key + 2, true});
  return segment;
}

static void add_triangle(Contour *contour, int64_t first, int64_t second, int64_t third) {
  LIST_ADD(&contour->brick->triangles,
           (CubeTriangle){{(int16_t)first, (int16_t)second, (int16_t)third}});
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
      hub = add_point(contour, (CubePoint){middle, NO_INDEX});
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

static void fill_loops(Contour *contour, Index3 cube, Segment *segments, int count) {
  for (Segment *loop = segments; loop < segments + count;) {
    const int length = chain_loop(loop, (int)(segments + count - loop));
    bool is_bent = false;
    for (int n = 0; n < length; n++) is_bent |= loop[n].bend.kind != BEND_NONE;
    if (is_bent)
      fill_bent_loop(contour, edge_lattice_bounds(&contour->edges.lattice, cube.at), loop, length);
    else if (is_own(contour, loop->ends[0]))
      fill_flat_loop(contour, loop, length);
    loop += length;
  }
}

void brick_want(Brick *brick, Index3 cube) {
  int16_t *state = brick_state(brick, cube);
  if (*state != CUBE_UNWANTED) return;
  *state = CUBE_WANTED;
  LIST_ADD(&brick->waiting, cube);
}

static void lead_on(Contour *contour, Index3 cube) {
  if (!box_contains(contour->edges.lattice.cubes, cube.at)) return;
  if (brick_holds(contour->brick, cube))
    brick_want(contour->brick, cube);
  else
    LIST_ADD(&contour->brick->exits, cube);
}

static void visit_cube(Contour *contour, Index3 cube) {
  Brick *brick = contour->brick;
  CutCube cut = {.first_point = (int)brick->points.count,
                 .first_triangle = (int)brick->triangles.count};
  contour->first_point = cut.first_point;
  Segment segments[CUBE_SEGMENTS];
  int count = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Index3 node = index_beside(cube.at, axis, side);
    int64_t first;
    const int found = find_segments(contour, node.at, axis, &first);
    for (int n = 0; contour->segments.items && n < found; n++) {
      const Segment own =
          with_bend_points(contour, contour->segments.items[first + n],
                           edge_lattice_key(&contour->edges.lattice, node.at, axis), n);
      segments[count++] = (Segment){
          {own.ends[!side], own.ends[side]}, own.bend, {own.points[!side], own.points[side]}};
      cut.leads_on[face] |= is_own(contour, own.ends[0]) || is_own(contour, own.ends[1]);
    }
    if (cut.leads_on[face]) lead_on(contour, index_beside(cube.at, axis, outward(side)));
  }
  if (count == 0) return;
  fill_loops(contour, cube, segments, count);
  cut.points = (int)brick->points.count - cut.first_point;
  cut.triangles = (int)brick->triangles.count - cut.first_triangle;
  *brick_state(brick, cube) = (int16_t)(CUBE_CUT + brick->cubes.count);
  LIST_ADD(&brick->cubes, cut);
}

void brick_triangulate(Brick *brick, EdgeLattice lattice, int surface) {
  Contour contour = {{lattice, brick->corner}, brick, surface};
  while (brick->waiting.count > 0)
    visit_cube(&contour, brick->waiting.items[--brick->waiting.count]);
  brick->out_of_memory |= contour.edges.crossings.out_of_memory || contour.segments.out_of_memory ||
                          brick->waiting.out_of_memory || brick->exits.out_of_memory ||
                          brick->cubes.out_of_memory || brick->points.out_of_memory ||
                          brick->triangles.out_of_memory;
  free(contour.edges.crossings.items);
  free(contour.segments.items);
}

void brick_release(Brick *brick) {
  free(brick->waiting.items);
  free(brick->exits.items);
  free(brick->cubes.items);
  free(brick->points.items);
  free(brick->triangles.items);
}
