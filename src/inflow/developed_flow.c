#include "inflow/developed_flow.h"

#include "kernels/viscous/types.h"
#include "kernels/viscous/wall_law.h"

static const double TURBULENT_REYNOLDS = 2300;

// The logarithmic law gives the mean speed at this multiple of area / perimeter from the wall: 0.45
// in a pipe, and 0.37 between plates (Keulegan 1938).
static const double MEAN_SPEED_DISTANCE = 0.4;

// k / u_tau^2 in the logarithmic layer, and in the middle of a pipe or a channel.
static const double WALL_ENERGY = 1 / 0.3, CORE_ENERGY = 1.2;

static const double RESIDUAL_REDUCTION = 1e-8;

enum { WAYS = PLANE_AXES * SIDES };

static bool is_solved(const Opening *opening) {
  return opening && opening->patch->profile == PROFILE_DEVELOPED && opening->perimeter > 0;
}

static double friction_velocity_of(const Case *config, const Opening *opening, double speed) {
  const double viscosity = config->fluid.viscosity, diameter = opening_hydraulic_diameter(opening);
  if (config->fluid.turbulence == TURBULENCE_NONE || viscosity == 0 || opening->perimeter == 0 ||
      speed * diameter <= TURBULENT_REYNOLDS * viscosity)
    return 0;
  return friction_velocity(speed, MEAN_SPEED_DISTANCE * diameter / 4, opening->roughness,
                           viscosity);
}

// The law of the wall in one opening.
typedef struct {
  double inverse_length; // u_tau / nu, or 0 if it is laminar
  double roughness, depth;
} Law;

static Law law_of(const DevelopedFlow *flow, const Opening *opening) {
  const double u_tau = flow->friction_velocities[opening - flow->map->openings.items];
  return (Law){u_tau > 0 ? u_tau / flow->map->config->fluid.viscosity : 0, opening->roughness,
               opening->depth};
}

static LawPoint law_at(Law law, double distance) {
  return wall_law_at(distance * law.inverse_length, law.roughness * law.inverse_length);
}

// W = integral of nu / (nu + nu_t) from the wall = u+ nu / u_tau. Laminar flow has W = d.
static double viscous_distance(Law law, double distance) {
  return law.inverse_length > 0 ? law_at(law, distance).u_plus / law.inverse_length : distance;
}

static double outer_factor(Law law, double distance) { return 1 / (1 + 2 * distance / law.depth); }

// (nu + nu_t) / nu between two distances from the rim. Its harmonic mean makes the law of the wall
// an exact solution on any grid.
static double viscosity_ratio(Law law, double one, double other) {
  if (law.inverse_length == 0) return 1;
  const double middle = 0.5 * (one + other);
  const double inner =
      fabs(one - other) < 1e-3 * middle
          ? law_at(law, middle).viscosity_ratio
          : (one - other) / (viscous_distance(law, one) - viscous_distance(law, other));
  return 1 + (inner - 1) * outer_factor(law, middle);
}

// One node's equation. A link that the rim cuts is shortened, which keeps the system symmetric and
// of second order (Gibou, Fedkiw, Cheng & Kang 2002).
typedef struct {
  int32_t neighbours[WAYS];
  double coeffs[WAYS], diagonal;
  double solution, residual, direction, product;
} Row;

static Row row_of(const DevelopedFlow *flow, int64_t node) {
  const OpeningMap *map = flow->map;
  const MapPoint own = opening_map_node(map, node);
  if (!is_solved(own.opening)) return (Row){.diagonal = 1};
  const Law law = law_of(flow, own.opening);
  Row row = {.residual = opening_map_width(map, node, 0) * opening_map_width(map, node, 1)};
  for (int way = 0; way < WAYS; way++) {
    const int direction = way / SIDES;
    const int32_t piece = map->nodes[node].rims[direction][way % SIDES];
    const int64_t next = opening_map_neighbour(map, node, direction, way % SIDES);
    const double across = opening_map_width(map, node, 1 - direction);
    if (piece != NO_RIM)
      row.diagonal +=
          across * viscosity_ratio(law, own.distance, 0) / map->rim.items[piece].from_node;
    if (next == CLOSED_NODE) continue;
    const double gap =
        0.5 * (opening_map_width(map, node, direction) + opening_map_width(map, next, direction));
    row.neighbours[way] = (int32_t)next;
    row.coeffs[way] =
        across * viscosity_ratio(law, own.distance, opening_map_node(map, next).distance) / gap;
    row.diagonal += row.coeffs[way];
  }
  return row;
}

// Returns direction . product.
static double multiply(Row *rows, int64_t count) {
  double sum = 0;
  for (Row *row = rows; row < rows + count; row++) {
    row->product = row->diagonal * row->direction;
    for (int way = 0; way < WAYS; way++)
      row->product -= row->coeffs[way] * rows[row->neighbours[way]].direction;
    sum += row->direction * row->product;
  }
  return sum;
}

// Returns the square of the new residual's norm.
static double advance(Row *rows, int64_t count, double step) {
  double sum = 0;
  for (Row *row = rows; row < rows + count; row++) {
    row->solution += step * row->direction;
    row->residual -= step * row->product;
    sum += row->residual * row->residual / row->diagonal;
  }
  return sum;
}

// Conjugate gradients, with the diagonal as the preconditioner. Returns whether they converged.
static bool solve(Row *rows, int64_t count) {
  double norm = advance(rows, count, 0), memory = 0;
  const double goal = RESIDUAL_REDUCTION * RESIDUAL_REDUCTION * norm;
  for (int64_t iteration = 0; iteration < 10 * count && norm > goal; iteration++) {
    for (Row *row = rows; row < rows + count; row++)
      row->direction = row->residual / row->diagonal + memory * row->direction;
    const double before = norm;
    norm = advance(rows, count, before / multiply(rows, count));
    memory = norm / before;
  }
  return norm <= goal;
}

// Within the wall layer the solvers follow the law's tangent (kernels/viscous/wall_layer.h). An
// inflow that followed the law itself would have to develop again.
static double layer_viscous_distance(const DevelopedFlow *flow, MapPoint point) {
  const Law law = law_of(flow, point.opening);
  const double edge = fmax(LAYER_CELLS * point.rim->cell_extent, point.distance);
  if (law.inverse_length == 0) return point.distance;
  return viscous_distance(law, edge) - (edge - point.distance) / law_at(law, edge).viscosity_ratio;
}

double developed_flow_shape(const DevelopedFlow *flow, MapPoint point) {
  if (!point.opening) return 0;
  return point.rim ? flow->slopes[point.node] * layer_viscous_distance(flow, point) : 1;
}

static const Boundary *first_solved(const OpeningMap *map) {
  const Opening *opening = map->openings.items;
  while (!is_solved(opening)) opening++;
  return opening->patch;
}

// u / W is smooth up to the rim, so it serves for the cut faces around a node too.
static Status find_slopes(DevelopedFlow *flow, Arena *scratch, Error *error) {
  const OpeningMap *map = flow->map;
  Row *rows;
  double *means;
  TRY_ALLOC(scratch, rows, map->count, error);
  TRY_ALLOC(scratch, means, map->openings.count, error);
  for (int64_t node = 0; node < map->count; node++) rows[node] = row_of(flow, node);
  if (!solve(rows, map->count))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: profile = developed: no developed flow was found for [boundary %s]. Give "
                "its velocity as a formula",
                map->config->path, first_solved(map)->name);
  for (int64_t node = 0; node < map->count; node++) {
    const MapPoint point = opening_map_node(map, node);
    if (!is_solved(point.opening)) continue;
    flow->slopes[node] =
        rows[node].solution / viscous_distance(law_of(flow, point.opening), point.distance);
    means[map->nodes[node].opening] +=
        developed_flow_shape(flow, point) * opening_map_area(map, node) / point.opening->area;
  }
  for (int64_t node = 0; node < map->count; node++)
    if (flow->slopes[node] != 0) flow->slopes[node] /= means[map->nodes[node].opening];
  return STATUS_OK;
}

Status developed_flow_create(DevelopedFlow *flow, const OpeningMap *map, const double *speeds,
                             Arena *arena, Error *error) {
  *flow = (DevelopedFlow){.map = map};
  TRY_ALLOC(arena, flow->friction_velocities, map->openings.count, error);
  TRY_ALLOC(arena, flow->slopes, map->count, error);
  for (int64_t n = 0; n < map->openings.count; n++)
    flow->friction_velocities[n] =
        friction_velocity_of(map->config, &map->openings.items[n], speeds[n]);
  Arena scratch = {0};
  const Status status = find_slopes(flow, &scratch, error);
  arena_release(&scratch);
  return status;
}

// k follows the turbulent shear stress, u_tau^2 (1 - eta) nu_t / (nu + nu_t), and levels off where
// that vanishes in the middle.
DevelopedTurbulence developed_turbulence(const Case *config, MapPoint point, double speed) {
  const double u_tau = friction_velocity_of(config, point.opening, speed);
  const double viscosity = config->fluid.viscosity;
  if (u_tau == 0) return (DevelopedTurbulence){0, 0};
  const Law law = {u_tau / viscosity, point.opening->roughness, point.opening->depth};
  const double eta = fmin(point.distance / law.depth, 1);
  const double excess = law_at(law, point.distance).viscosity_ratio - 1;
  const double sheared = WALL_ENERGY * (1 - eta), diffused = CORE_ENERGY * eta;
  return (DevelopedTurbulence){.kinetic_energy = u_tau * u_tau * excess / (1 + excess) *
                                                 sqrt(sheared * sheared + diffused * diffused),
                               .eddy_viscosity =
                                   viscosity * excess * outer_factor(law, point.distance)};
}
