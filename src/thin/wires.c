#include "thin/wires.h"

#include "base/elementary.h"
#include "grid/periodic.h"
#include "thin/wire_search.h"

static const double PEACEMAN_FACTOR = 0.14;

// A point within a thick wire is taken to lie this many radii from its centre line.
static const double LEAST_RADIUS = 1.05;

enum { RIM_POINTS = 8, MOST_NODES = 4 * RIM_POINTS };

static Status allocate(SolidSet *solid_set, Wire **all, int64_t count, Error *error) {
  TRY_ALLOC(&solid_set->arena, *all, count, error);
  return STATUS_OK;
}

// Each rank fills its own stretch of an array of zeros, so the sum of the words is the whole list.
static Status share(SolidSet *solid_set, const World *world, const WireList *own, Error *error) {
  const int64_t first = world_exclusive_sum(world, own->count);
  int64_t count = own->count;
  world_sum(world, &count, 1);
  if (count == 0) return STATUS_OK;
  Wire *all = NULL;
  TRY(world_agree(world, allocate(solid_set, &all, count, error), error));
  if (all && own->count > 0) memcpy(all + first, own->items, (size_t)own->count * sizeof *all);
  world_sum(world, (int64_t *)all, count * (int64_t)(sizeof *all / sizeof(int64_t)));
  count = wires_drop_repeated(all, count);
  return world_agree(
      world, wire_set_create(&solid_set->wires, all, count, &solid_set->config->grid, error),
      error);
}

// The cells of a conductor would give so thin a pin as little as half of its heat. The message
// names the thinnest, so that its cell size does for all.
static Status refuse_conducting_wires(const SolidSet *solid_set, Error *error) {
  const Case *config = solid_set->config;
  const Wire *pin = NULL;
  for (int64_t n = 0; n < solid_set->wires.count; n++) {
    const Wire *wire = &solid_set->wires.items[n];
    if (solid_models_thin_parts(&config->solids.items[wire->solid])) continue;
    if (!pin || wire->radius < pin->radius) pin = wire;
  }
  if (!pin) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: [solid %s] conducts, and has a pin near (%.4g, %.4g, %.4g) that is too thin "
              "for the grid. Use cells of at most %.2g there or, if its heat does not matter, set "
              "thin_parts = filled",
              config->path, config->solids.items[pin->solid].name, pin->centre[0], pin->centre[1],
              pin->centre[2], 2 * pin->radius / 3);
}

Status wires_find(SolidSet *solid_set, const Level *level, Error *error) {
  WireList own = {0};
  Status status =
      world_agree(level->world, wire_search(solid_set, level->owned, &own, error), error);
  if (status == STATUS_OK) status = share(solid_set, level->world, &own, error);
  free(own.items);
  return status == STATUS_OK ? refuse_conducting_wires(solid_set, error) : status;
}

// The points of one variable that share a wire's element, in one plane. Their indices go on beyond
// periodic faces.
typedef struct {
  const Grid *grid;
  const Wire *wire;
  int staggered;
  Index3 nodes[MOST_NODES];
  double weights[MOST_NODES];
  int count;
} Spread;

// Between the last point and a face of the box, that point has all the weight.
static Bracket bracket_of(const GridAxis *along, double at, bool staggered) {
  const int64_t periods = (int64_t)periods_before(along, at);
  Bracket bracket = axis_bracket(along, wrapped_coordinate(along, at), staggered);
  bracket.fraction = fmin(fmax(bracket.fraction, 0), 1);
  for (int n = 0; n < SIDES; n++) bracket.at[n] += periods * along->cells;
  return bracket;
}

static void add_point(Spread *spread, const double point[AXES], int64_t plane) {
  Bracket brackets[AXES];
  for (int n = 0; n < AXES; n++)
    brackets[n] = n == spread->wire->axis
                      ? (Bracket){{plane, plane}, 0}
                      : bracket_of(&spread->grid->axis[n], point[n], n == spread->staggered);
  for (int corner = 0; corner < CORNERS; corner++) {
    Index3 node;
    const double weight = brackets_corner(brackets, corner, node.at);
    if (weight < 1e-9) continue;
    int n = 0;
    while (n < spread->count && memcmp(&spread->nodes[n], &node, sizeof node) != 0) n++;
    if (n == spread->count) spread->nodes[spread->count++] = node;
    spread->weights[n] += weight / RIM_POINTS;
  }
}

// Projects points of the rim along the wire onto the plane, and interpolates there.
static void spread_rim(Spread *spread, int64_t plane) {
  static const double COSINES[RIM_POINTS] = {1,  M_SQRT1_2,  0, -M_SQRT1_2,
                                             -1, -M_SQRT1_2, 0, M_SQRT1_2};
  const Wire *wire = spread->wire;
  const int axis = (int)wire->axis;
  double across[2][AXES], point[AXES];
  find_normal_plane(wire->direction, across);
  for (int turn = 0; turn < RIM_POINTS; turn++) {
    const double cosine = COSINES[turn], sine = COSINES[(turn + RIM_POINTS / 4) % RIM_POINTS];
    for (int n = 0; n < AXES; n++)
      point[n] = wire->centre[n] + wire->radius * (cosine * across[0][n] + sine * across[1][n]);
    const double shift =
        (axis_position(&spread->grid->axis[axis], plane, axis == spread->staggered) - point[axis]) /
        wire->direction[axis];
    for (int n = 0; n < AXES; n++) point[n] += shift * wire->direction[n];
    add_point(spread, point, plane);
  }
}

// The square of r_0, for the cells as they are seen along the wire.
static double squared_own_radius(const Spread *spread) {
  const Wire *wire = spread->wire;
  double sum = 0;
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &spread->grid->axis[n];
    const double width = axis_width(along, axis_cell_at(along, wire->centre[n]));
    if (n != wire->axis) sum += width * width * (1 - wire->direction[n] * wire->direction[n]);
  }
  return PEACEMAN_FACTOR * PEACEMAN_FACTOR * sum;
}

// Half of a wire on a plane of symmetry has the other half's points beyond that plane.
static double equivalent_radius(const Spread *spread, int node) {
  const Wire *wire = spread->wire;
  const int images = wire->mirror == NO_AXIS ? 1 : 2;
  const double own = squared_own_radius(spread);
  double here[AXES], offset[AXES], mean = 0;
  grid_position(spread->grid, spread->nodes[node].at, spread->staggered, here);
  for (int other = 0; other < images * spread->count; other++) {
    grid_position(spread->grid, spread->nodes[other / images].at, spread->staggered, offset);
    if (other % images)
      offset[wire->mirror] = 2 * wire->centre[wire->mirror] - offset[wire->mirror];
    for (int n = 0; n < AXES; n++) offset[n] -= here[n];
    const double lengthwise = dot(offset, wire->direction);
    mean += spread->weights[other / images] / images *
            logarithm(dot(offset, offset) - lengthwise * lengthwise + own);
  }
  return fmax(exponential(0.5 * mean), LEAST_RADIUS * spread->wire->radius);
}

// A velocity along the plane's normal has its points on the cells' two faces, which share the
// element.
static void add_contacts(WireContacts *contacts, const Level *level, const Wire *wire,
                         int staggered) {
  const Grid *grid = &level->shape.grid;
  const int planes = staggered == wire->axis ? SIDES : 1;
  for (int side = 0; side < planes; side++) {
    Spread spread = {grid, wire, staggered};
    spread_rim(&spread, wire->plane + side);
    for (int n = 0; n < spread.count; n++) {
      const Index3 node = wrapped_index(grid, spread.nodes[n].at);
      if (!box_contains(level_points(level, staggered), node.at)) continue;
      LIST_ADD(contacts, (WireContact){{node.at[0], node.at[1], node.at[2]},
                                       staggered,
                                       wire,
                                       spread.weights[n] * wire->length / planes,
                                       equivalent_radius(&spread, n)});
    }
  }
}

void wires_list_contacts(const WireSet *wires, const Level *level, WireContacts *contacts) {
  for (const Wire *wire = wires->items; wire < wires->items + wires->count; wire++) {
    add_contacts(contacts, level, wire, NO_AXIS);
    for (int axis = 0; axis < AXES; axis++) add_contacts(contacts, level, wire, axis);
  }
}
