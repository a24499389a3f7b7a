#include "surface/lattice.h"

// The nodes lie at these fractions of a cell, which no round number or diagonal hits.
static const double OFFSETS[AXES] = {0.4871393, 0.5093717, 0.4957129};

// The sides of a sheet are moved this fraction of an edge apart, so that a viewer can tell them.
static const double LEAST_THICKNESS = 0.02;

// An edge only grazes a surface if the cosine between the normals of two crossings is above this.
// That leaves no slit where a pipe touches the box.
static const double GRAZING_COSINE = 0.999;

EdgeLattice edge_lattice_create(SolidSet *solid_set, int divisions) {
  EdgeLattice lattice = {.solid_set = solid_set, .divisions = divisions};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &solid_set->config->grid.axis[axis];
    lattice.cubes.hi[axis] = axis_is_flat(along) ? 1 : along->cells * divisions + 1;
  }
  return lattice;
}

int64_t edge_lattice_key(const EdgeLattice *lattice, const int64_t at[AXES], int slot) {
  return AXES * box_position(box_grown(lattice->cubes, (int64_t[]){1, 1, 1}), at) + slot;
}

// The lattice reaches just across a periodic face, on which a surface may lie.
static double node_coordinate(const EdgeLattice *lattice, int axis, int64_t node) {
  const SolidSet *solid_set = lattice->solid_set;
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  const double margin = along->periodic && along->cells > 1 ? 2 * solid_set->tolerance[axis] : 0;
  if (node == 0) return solid_set->box.lo[axis] - margin;
  if (node == lattice->cubes.hi[axis]) return solid_set->box.hi[axis] + margin;
  const int64_t cell = (node - 1) / lattice->divisions, part = (node - 1) % lattice->divisions;
  return along->nodes[cell] +
         ((double)part + OFFSETS[axis]) / lattice->divisions * axis_width(along, cell);
}

Bounds edge_lattice_bounds(const EdgeLattice *lattice, const int64_t cube[AXES]) {
  Bounds bounds;
  for (int axis = 0; axis < AXES; axis++) {
    bounds.lo[axis] = node_coordinate(lattice, axis, cube[axis]);
    bounds.hi[axis] = node_coordinate(lattice, axis, cube[axis] + 1);
  }
  return bounds;
}

Box edge_lattice_around(const EdgeLattice *lattice, const int64_t cell[AXES]) {
  Box cubes;
  for (int axis = 0; axis < AXES; axis++) {
    cubes.lo[axis] = cell[axis] * lattice->divisions;
    cubes.hi[axis] = min_int(cubes.lo[axis] + lattice->divisions + 1, lattice->cubes.hi[axis]);
  }
  return cubes;
}

static Vertex node_point(const EdgeLattice *lattice, const int64_t at[AXES]) {
  return (Vertex){{node_coordinate(lattice, 0, at[0]), node_coordinate(lattice, 1, at[1]),
                   node_coordinate(lattice, 2, at[2])}};
}

static int solid_at_node(BrickEdges *brick, const int64_t at[AXES]) {
  const EdgeLattice *lattice = &brick->lattice;
  int *entry = &brick->solids[brick_node(brick, at)];
  if (*entry == 0)
    *entry = 1 + solid_set_solid_at(lattice->solid_set, node_point(lattice, at).at) - NO_SOLID;
  return *entry - 1 + NO_SOLID;
}

typedef struct {
  Crossing items[MOST_EDGE_CROSSINGS];
  int count;
} Crossings;

// Rays along different axes may disagree about a node that a surface all but touches.
static void reconcile(Crossings *found, int axis, double at, int before, int after) {
  if ((before == NO_SOLID) == (after == NO_SOLID)) return;
  Crossing *crossing = &found->items[found->count++];
  *crossing = (Crossing){.at = at, .enters = before == NO_SOLID};
  crossing->solid = crossing->enters ? after : before;
  crossing->normal[axis] = crossing->enters ? -1 : 1;
}

static int solid_after(const Crossing *crossing) {
  return crossing->enters ? crossing->solid : NO_SOLID;
}

// The ray is longer than the edge, since a formula shows no thin plate close to a ray's ends.
static Crossings trace_edge(BrickEdges *brick, const int64_t at[AXES], Ray ray) {
  const int start = solid_at_node(brick, at);
  const int end = solid_at_node(brick, index_beside(at, ray.axis, 1).at);
  const double margin = 0.6 * (ray.to - ray.from);
  const Trace *trace =
      solid_set_trace(brick->lattice.solid_set,
                      ray_through(ray.through, ray.axis, ray.from - margin, ray.to + margin));
  Crossings found;
  found.count = 0;
  int present = trace->solid;
  int64_t n = 0;
  for (; n < trace->crossings.count && trace->crossings.items[n].at <= ray.from; n++)
    present = solid_after(&trace->crossings.items[n]);
  reconcile(&found, ray.axis, ray.from, start, present);
  for (; n < trace->crossings.count && found.count < MOST_EDGE_CROSSINGS - 1; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (crossing->at > ray.to) break;
    if (found.count > 0 &&
        dot(found.items[found.count - 1].normal, crossing->normal) > GRAZING_COSINE)
      found.count--;
    else
      found.items[found.count++] = *crossing;
    present = solid_after(crossing);
  }
  reconcile(&found, ray.axis, ray.to, present, end);
  return found;
}

static void add_crossings(BrickEdges *brick, const int64_t at[AXES], int axis) {
  const EdgeLattice *lattice = &brick->lattice;
  Vertex point = node_point(lattice, at);
  const Ray ray =
      ray_through(point.at, axis, point.at[axis], node_coordinate(lattice, axis, at[axis] + 1));
  Crossings found = trace_edge(brick, at, ray);
  for (Crossing *crossing = found.items; crossing < found.items + found.count; crossing++) {
    if (crossing->enters && crossing + 1 < found.items + found.count) {
      const double lacking = LEAST_THICKNESS * (ray.to - ray.from) - crossing[1].at + crossing->at;
      crossing[0].at -= 0.5 * fmax(lacking, 0);
      crossing[1].at += 0.5 * fmax(lacking, 0);
    }
    point.at[axis] = crossing->at;
    const int64_t key =
        edge_lattice_key(lattice, at, axis) * MOST_EDGE_CROSSINGS + (crossing - found.items);
    LIST_ADD(&brick->crossings,
             (EdgeCrossing){point, vertex_of(crossing->normal),
                            crossing_surface(lattice->solid_set, crossing), crossing->enters, key});
  }
}

int brick_edge(BrickEdges *brick, const int64_t at[AXES], int axis, int64_t *first) {
  const int radix = MOST_EDGE_CROSSINGS + 1;
  int *entry = &brick->edges[brick_node(brick, at)][axis];
  if (*entry == 0) {
    const int64_t before = brick->crossings.count;
    if (!axis_is_flat(&brick->lattice.solid_set->config->grid.axis[axis]))
      add_crossings(brick, at, axis);
    *entry = (int)(1 + before * radix + brick->crossings.count - before);
  }
  *first = (*entry - 1) / radix;
  return (*entry - 1) % radix;
}
