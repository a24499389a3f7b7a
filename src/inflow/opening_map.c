#include "inflow/opening_map.h"

#include "grid/periodic.h"

enum { UNLABELLED = -2, WAYS = PLANE_AXES * SIDES };

// A node keeps this fraction of its cell's width from the rim.
static const double LEAST_DISTANCE = 1e-6;

static const GridAxis *axis_of(const OpeningMap *map, int direction) {
  return &map->config->grid.axis[map->axes[direction]];
}

static Index3 cell_of(const OpeningMap *map, int64_t node) {
  Index3 cell;
  box_cell(map->cells, node, cell.at);
  return cell;
}

static const Boundary *patch_of(const OpeningMap *map, int64_t node) {
  return case_boundary_at(map->config, map->axis, map->side, cell_of(map, node).at);
}

// Returns the next node whatever lies between the two, or CLOSED_NODE if there is none.
static int64_t node_beside(const OpeningMap *map, int64_t node, int direction, int side) {
  const int axis = map->axes[direction];
  Index3 cell = cell_of(map, node);
  cell.at[axis] = axis_wrap(axis_of(map, direction), cell.at[axis] + outward(side));
  return box_contains(map->cells, cell.at) && !axis_is_flat(axis_of(map, direction))
             ? box_position(map->cells, cell.at)
             : CLOSED_NODE;
}

int64_t opening_map_neighbour(const OpeningMap *map, int64_t node, int direction, int side) {
  return map->nodes[node].rims[direction][side] == NO_RIM ? node_beside(map, node, direction, side)
                                                          : CLOSED_NODE;
}

void opening_map_position(const OpeningMap *map, int64_t node, double position[AXES]) {
  grid_position(&map->config->grid, cell_of(map, node).at, NO_AXIS, position);
}

double opening_map_width(const OpeningMap *map, int64_t node, int direction) {
  return axis_width(axis_of(map, direction), cell_of(map, node).at[map->axes[direction]]);
}

double opening_map_area(const OpeningMap *map, int64_t node) {
  const int along = axis_is_flat(axis_of(map, 0)) ? 1 : 0;
  double length = 0;
  for (int side = 0; side < SIDES; side++) {
    const int32_t piece = map->nodes[node].rims[along][side];
    length += piece == NO_RIM ? 0.5 * opening_map_width(map, node, along)
                              : map->rim.items[piece].from_node;
  }
  return length * opening_map_width(map, node, 1 - along);
}

// The offset of a point from a coordinate, or from its nearest periodic image.
static double offset_from(const OpeningMap *map, int direction, const double position[AXES],
                          double from) {
  const GridAxis *along = axis_of(map, direction);
  const double offset = position[map->axes[direction]] - from;
  if (axis_is_flat(along)) return 0;
  return along->periodic ? offset - axis_length(along) * round(offset / axis_length(along))
                         : offset;
}

static double distance_to(const OpeningMap *map, int32_t number, const double position[AXES]) {
  if (number == NO_RIM) return INFINITY;
  const RimPiece *piece = &map->rim.items[number];
  const double a = offset_from(map, 0, position, piece->at[0]),
               b = offset_from(map, 1, position, piece->at[1]);
  const double across = a * piece->normal[0] + b * piece->normal[1];
  const double beyond =
      fmax(fabs(a * piece->normal[1] - b * piece->normal[0]) - piece->half_length, 0);
  return fmax(sqrt(across * across + beyond * beyond), LEAST_DISTANCE * piece->half_length);
}

// A node on a line of the map, with the solids' surfaces before and after it, or NULL.
typedef struct {
  int64_t node;
  int direction;
  const Crossing *crossings[SIDES];
  bool is_in_fluid;
} LinePoint;

typedef void LineVisitor(OpeningMap *map, const LinePoint *point);

static void visit_line(OpeningMap *map, MapTracer tracer, int direction, Index3 cell,
                       LineVisitor *visit) {
  const int axis = map->axes[direction];
  const GridAxis *along = axis_of(map, direction);
  const Trace open = {.solid = NO_SOLID}, *trace = &open;
  double through[AXES];
  grid_position(&map->config->grid, cell.at, NO_AXIS, through);
  if (tracer.trace)
    trace = tracer.trace(tracer.self, ray_through(through, axis, axis_centre(along, -1),
                                                  axis_centre(along, along->cells)));
  const Crossing *crossings = trace->crossings.items;
  for (int64_t next = 0; cell.at[axis] < along->cells; cell.at[axis]++) {
    while (next < trace->crossings.count && crossings[next].at <= axis_centre(along, cell.at[axis]))
      next++;
    visit(map, &(LinePoint){.node = box_position(map->cells, cell.at),
                            .direction = direction,
                            .crossings = {next > 0 ? &crossings[next - 1] : NULL,
                                          next < trace->crossings.count ? &crossings[next] : NULL},
                            .is_in_fluid =
                                next > 0 ? !crossings[next - 1].enters : trace->solid == NO_SOLID});
  }
}

static void visit_lines(OpeningMap *map, MapTracer tracer, LineVisitor *visit) {
  for (int direction = 0; direction < PLANE_AXES; direction++) {
    const Box starts = box_with_range(map->cells, map->axes[direction], 0, 1);
    if (axis_is_flat(axis_of(map, direction))) continue;
    FOR_EACH_CELL(at, starts) {
      visit_line(map, tracer, direction, (Index3){{at[0], at[1], at[2]}}, visit);
    }
  }
}

static void close_if_solid(OpeningMap *map, const LinePoint *point) {
  if (!point->is_in_fluid) map->nodes[point->node].opening = CLOSED_NODE;
}

// `piece` has all but its place and its length.
static void add_piece(OpeningMap *map, const LinePoint *point, int side, RimPiece piece) {
  const int direction = point->direction;
  double position[AXES];
  opening_map_position(map, point->node, position);
  piece.from_node =
      fmax(piece.from_node, LEAST_DISTANCE * opening_map_width(map, point->node, direction));
  for (int n = 0; n < PLANE_AXES; n++) piece.at[n] = position[map->axes[n]];
  piece.at[direction] += outward(side) * piece.from_node;
  piece.half_length = 0.5 * opening_map_width(map, point->node, 1 - direction) /
                      fmax(fabs(piece.normal[direction]), M_SQRT1_2);
  const double a = piece.normal[0] * opening_map_width(map, point->node, 0),
               b = piece.normal[1] * opening_map_width(map, point->node, 1);
  piece.cell_extent = sqrt(a * a + b * b);
  map->nodes[point->node].rims[direction][side] = (int32_t)map->rim.count;
  LIST_ADD(&map->rim, piece);
}

static void take_solid(const OpeningMap *map, const Crossing *crossing, RimPiece *piece) {
  const double a = crossing->normal[map->axes[0]], b = crossing->normal[map->axes[1]];
  const double length = sqrt(a * a + b * b);
  piece->roughness =
      surface_roughness(patched_surface(map->config, crossing->solid, crossing->patch));
  piece->is_wall = true;
  if (!(length > 0)) return;
  piece->normal[0] = a / length;
  piece->normal[1] = b / length;
}

// An adjoining wall that moves with a stream does not confine it.
static bool adjoins_as_rim(const OpeningMap *map, const Boundary *own, const Boundary *adjoining) {
  return boundary_is_wall(adjoining) &&
         (own->profile == PROFILE_DEVELOPED || !boundary_surface(map->config, adjoining)->moves);
}

static void find_piece(OpeningMap *map, const LinePoint *point, int side) {
  const int direction = point->direction, axis = map->axes[direction];
  const GridAxis *along = axis_of(map, direction);
  const Index3 cell = cell_of(map, point->node);
  const int64_t next = node_beside(map, point->node, direction, side);
  const Boundary *own = patch_of(map, point->node);
  const Boundary *other = next == CLOSED_NODE ? case_boundary_at(map->config, axis, side, cell.at)
                                              : patch_of(map, next);
  const bool is_edge = next == CLOSED_NODE || other != own;
  RimPiece piece = {.from_node = is_edge ? 0.5 * axis_width(along, cell.at[axis])
                                         : axis_gap(along, cell.at[axis] + side),
                    .roughness = other->roughness,
                    .is_wall = !is_edge || boundary_is_wall(other)};
  piece.normal[direction] = -outward(side);
  const Crossing *crossing = point->crossings[side];
  const double to_solid =
      crossing ? fabs(crossing->at - axis_centre(along, cell.at[axis])) : INFINITY;
  if (crossing && to_solid <= (1 + LEAST_DISTANCE) * piece.from_node) {
    piece.from_node = to_solid;
    take_solid(map, crossing, &piece);
  } else if (next == CLOSED_NODE ? !adjoins_as_rim(map, own, other)
                                 : !is_edge && map->nodes[next].opening != CLOSED_NODE) {
    return;
  }
  add_piece(map, point, side, piece);
}

static void find_pieces(OpeningMap *map, const LinePoint *point) {
  for (int side = 0; side < SIDES && map->nodes[point->node].opening != CLOSED_NODE; side++)
    find_piece(map, point, side);
}

// Returns whether a piece that is nearest to a neighbour, or the node's own, was nearer.
static bool improve_nearest(const OpeningMap *map, int64_t node) {
  MapNode *own = &map->nodes[node];
  const int32_t before = own->nearest;
  double position[AXES];
  opening_map_position(map, node, position);
  double least = distance_to(map, own->nearest, position);
  for (int way = 0; way < WAYS; way++) {
    const int64_t next = opening_map_neighbour(map, node, way / SIDES, way % SIDES);
    const int32_t piece =
        next == CLOSED_NODE ? own->rims[way / SIDES][way % SIDES] : map->nodes[next].nearest;
    if (piece == own->nearest || !(distance_to(map, piece, position) < least)) continue;
    own->nearest = piece;
    least = distance_to(map, piece, position);
  }
  return own->nearest != before;
}

// The nearest piece is handed from node to node (Danielsson 1980), in sweeps from each corner.
static void find_nearest_pieces(const OpeningMap *map) {
  const int64_t row = axis_of(map, 0)->cells;
  for (int sweep = 0, changes = 1; changes; sweep++) {
    changes = 0;
    for (int64_t n = 0; n < map->count; n++) {
      const int64_t mirrored = sweep & 2 ? n + row - 1 - 2 * (n % row) : n;
      const int64_t node = sweep & 1 ? map->count - 1 - mirrored : mirrored;
      if (map->nodes[node].opening != CLOSED_NODE) changes |= improve_nearest(map, node);
    }
  }
}

// A line that cuts the rim stands for its projection. The two projections, weighted by the normal's
// components, add up to its length.
static void measure_node(const OpeningMap *map, int64_t node, Opening *opening) {
  opening->nodes++;
  opening->area += opening_map_area(map, node);
  opening->depth = fmax(opening->depth, opening_map_node(map, node).distance);
  for (int way = 0; way < WAYS; way++) {
    const int32_t number = map->nodes[node].rims[way / SIDES][way % SIDES];
    if (number == NO_RIM) continue;
    const RimPiece *piece = &map->rim.items[number];
    const double length =
        opening_map_width(map, node, 1 - way / SIDES) * fabs(piece->normal[way / SIDES]);
    opening->perimeter += length;
    opening->roughness += length * piece->roughness;
    for (int n = 0; n < PLANE_AXES; n++) opening->mean_normal[n] += length * piece->normal[n];
    opening->has_wall |= piece->is_wall;
  }
}

// A flood fill. `stack` has room for all nodes.
static void fill_opening(OpeningMap *map, int64_t first, int64_t *stack) {
  const int32_t label = (int32_t)map->openings.count - 1;
  Opening *opening = &map->openings.items[label];
  int64_t count = 0;
  map->nodes[first].opening = label;
  for (stack[count++] = first; count > 0;) {
    const int64_t node = stack[--count];
    measure_node(map, node, opening);
    for (int way = 0; way < WAYS; way++) {
      const int64_t next = opening_map_neighbour(map, node, way / SIDES, way % SIDES);
      if (next == CLOSED_NODE || map->nodes[next].opening != UNLABELLED) continue;
      map->nodes[next].opening = label;
      stack[count++] = next;
    }
  }
  if (opening->perimeter == 0) return;
  opening->roughness /= opening->perimeter;
  for (int n = 0; n < PLANE_AXES; n++) opening->mean_normal[n] /= opening->perimeter;
}

static Status find_openings(OpeningMap *map, Arena *scratch, Error *error) {
  int64_t *stack;
  TRY_ALLOC(scratch, stack, map->count, error);
  for (int64_t node = 0; node < map->count; node++) {
    if (map->nodes[node].opening != UNLABELLED) continue;
    LIST_ADD(&map->openings, (Opening){.patch = patch_of(map, node)});
    TRY(LIST_CHECK(&map->openings, error));
    fill_opening(map, node, stack);
  }
  return STATUS_OK;
}

Status opening_map_create(OpeningMap *map, const Case *config, MapTracer tracer, int axis, int side,
                          Arena *arena, Error *error) {
  *map = (OpeningMap){.config = config,
                      .axis = axis,
                      .side = side,
                      .axes = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2},
                      .cells = box_face_cells(&config->grid, axis, side)};
  map->count = box_cells(map->cells);
  TRY_ALLOC(arena, map->nodes, map->count, error);
  for (int64_t node = 0; node < map->count; node++)
    map->nodes[node] =
        (MapNode){.opening = boundary_is_permeable(patch_of(map, node)) ? UNLABELLED : CLOSED_NODE,
                  .nearest = NO_RIM,
                  .rims = {{NO_RIM, NO_RIM}, {NO_RIM, NO_RIM}}};
  visit_lines(map, tracer, close_if_solid);
  visit_lines(map, tracer, find_pieces);
  TRY(LIST_CHECK(&map->rim, error));
  find_nearest_pieces(map);
  Arena scratch = {0};
  const Status status = find_openings(map, &scratch, error);
  arena_release(&scratch);
  return status;
}

void opening_map_release(OpeningMap *map) {
  free(map->rim.items);
  free(map->openings.items);
}

static MapPoint point_near(const OpeningMap *map, int64_t node, const double position[AXES]) {
  if (node == CLOSED_NODE) return (MapPoint){.node = CLOSED_NODE, .distance = INFINITY};
  const MapNode *own = &map->nodes[node];
  return (MapPoint){.node = node,
                    .opening = &map->openings.items[own->opening],
                    .rim = own->nearest == NO_RIM ? NULL : &map->rim.items[own->nearest],
                    .distance = distance_to(map, own->nearest, position)};
}

MapPoint opening_map_node(const OpeningMap *map, int64_t node) {
  double position[AXES];
  opening_map_position(map, node, position);
  return point_near(map, map->nodes[node].opening == CLOSED_NODE ? CLOSED_NODE : node, position);
}

static bool is_open_in(const OpeningMap *map, int64_t node, const Boundary *patch) {
  const int32_t opening = map->nodes[node].opening;
  return opening != CLOSED_NODE && map->openings.items[opening].patch == patch;
}

// Searches the cells around one whose own node is closed.
static int64_t nearest_open_node(const OpeningMap *map, const Boundary *patch,
                                 const double position[AXES], Box around) {
  int64_t nearest = CLOSED_NODE;
  double least = INFINITY;
  FOR_EACH_CELL(at, around) {
    const Index3 cell = wrapped_index(&map->config->grid, at);
    if (!box_contains(map->cells, cell.at)) continue;
    const int64_t node = box_position(map->cells, cell.at);
    double squares = 0;
    for (int n = 0; n < PLANE_AXES; n++) {
      const double offset =
          offset_from(map, n, position, axis_centre(axis_of(map, n), at[map->axes[n]]));
      squares += offset * offset;
    }
    if (!is_open_in(map, node, patch) || squares >= least) continue;
    least = squares;
    nearest = node;
  }
  return nearest;
}

MapPoint opening_map_locate(const OpeningMap *map, const Boundary *patch,
                            const double position[AXES]) {
  Box cell = map->cells;
  for (int n = 0; n < PLANE_AXES; n++) {
    const int64_t index =
        axis_cell_at(axis_of(map, n), wrapped_coordinate(axis_of(map, n), position[map->axes[n]]));
    cell = box_with_range(cell, map->axes[n], index, index + 1);
  }
  int64_t node = box_position(map->cells, cell.lo);
  if (!is_open_in(map, node, patch))
    node = nearest_open_node(map, patch, position, box_grown(cell, (int64_t[AXES]){1, 1, 1}));
  return point_near(map, node, position);
}

double opening_hydraulic_diameter(const Opening *opening) {
  return opening->perimeter > 0 ? 4 * opening->area / opening->perimeter : INFINITY;
}
