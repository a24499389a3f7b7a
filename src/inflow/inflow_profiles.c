#include "inflow/inflow_profiles.h"

#include "base/hash.h"

// The least mean normal of a rim that counts as the ground. A quarter of a pipe has 0.9.
static const double ONE_SIDED = 0.95;

static double area_of_face(const OpeningMap *map) {
  return grid_volume(&map->config->grid) / axis_length(&map->config->grid.axis[map->axis]);
}

static bool is_sheared(const Surface *inlet) {
  return formula_varies_in_space(inlet->velocity[0]) ||
         formula_varies_in_space(inlet->velocity[1]) || formula_varies_in_space(inlet->velocity[2]);
}

bool opening_is_free_stream(const OpeningMap *map, const Opening *opening) {
  if (!opening || opening->area < WIDE_OPENING * area_of_face(map)) return false;
  if (!opening->has_wall || map->config->scales.is_external) return true;
  const double *normal = opening->mean_normal;
  return normal[0] * normal[0] + normal[1] * normal[1] > ONE_SIDED * ONE_SIDED &&
         is_sheared(boundary_surface(map->config, opening->patch));
}

// The geometric mean of the widths of the cells that share an area.
static double cell_width(const OpeningMap *map, double area, int64_t cells) {
  const double each = area / (double)cells;
  for (int n = 0; n < PLANE_AXES; n++) {
    const GridAxis *along = &map->config->grid.axis[map->axes[n]];
    if (axis_is_flat(along)) return each / axis_length(along);
  }
  return sqrt(each);
}

double opening_turbulence_length(const OpeningMap *map, const Opening *opening) {
  if (!opening) return DUCT_MIXING_LENGTH * cell_width(map, area_of_face(map), map->count);
  return opening_is_free_stream(map, opening) || opening->perimeter == 0
             ? FREE_STREAM_LENGTH * map->config->scales.length
             : DUCT_MIXING_LENGTH * opening_hydraulic_diameter(opening);
}

// The run reports a value that is not finite, where it matters.
static double value_at(Formula *formula, const double position[AXES]) {
  double value;
  Error ignored;
  return formula_evaluate(formula, position, 0, &value, &ignored) == STATUS_OK ? value : 0;
}

// The means of an inlet's formulas over one opening, at the time 0.
typedef struct {
  double velocity[AXES], length;
} Means;

static void add_to_means(const OpeningMap *map, int64_t node, Means *means) {
  const Opening *opening = opening_map_node(map, node).opening;
  if (!opening || !boundary_has_given_flow(opening->patch)) return;
  const Surface *inlet = boundary_surface(map->config, opening->patch);
  const double weight = opening_map_area(map, node) / opening->area;
  Means *own = &means[map->nodes[node].opening];
  double position[AXES];
  opening_map_position(map, node, position);
  for (int axis = 0; axis < AXES; axis++)
    own->velocity[axis] += weight * value_at(inlet->velocity[axis], position);
  own->length += weight * (opening->patch->turbulence_length
                               ? value_at(opening->patch->turbulence_length, position)
                               : opening_turbulence_length(map, opening));
}

static double open_area_of(const InflowProfiles *profiles, const Boundary *patch) {
  double area = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    const OpeningMap *map = &profiles->faces[face / SIDES][face % SIDES].map;
    for (int64_t n = 0; n < map->openings.count; n++)
      if (map->openings.items[n].patch == patch) area += map->openings.items[n].area;
  }
  return area;
}

// Turns the mean of the formula into that of the flow, for a flow rate or a formula of time.
static void scale_mean_velocity(const InflowProfiles *profiles, const OpeningMap *map,
                                const Boundary *patch, double velocity[AXES]) {
  const Surface *inlet = boundary_surface(map->config, patch);
  const bool varies = surface_velocity_varies_in_time(inlet);
  if (!varies && !inlet->flow_rate) return;
  if (velocity[map->axis] == 0) velocity[map->axis] = -outward(map->side);
  const double factor = varies ? map->config->scales.speed / sqrt(dot(velocity, velocity))
                               : fabs(value_at(inlet->flow_rate, (double[AXES]){0}) /
                                      (open_area_of(profiles, patch) * velocity[map->axis]));
  for (int axis = 0; axis < AXES; axis++) velocity[axis] *= factor;
}

static bool has_developed_inlet(const BoxFace *face) {
  for (int n = 0; n < face->patch_count; n++)
    if (inlet_is_developed(face->patches[n])) return true;
  return false;
}

static Status complete_face(const InflowProfiles *profiles, FaceProfiles *face, Arena *arena,
                            Error *error) {
  const OpeningMap *map = &face->map;
  const Case *config = map->config;
  Means *means;
  TRY_ALLOC(arena, means, map->openings.count, error);
  TRY_ALLOC(arena, face->speeds, map->openings.count, error);
  TRY_ALLOC(arena, face->eddies, map->openings.count, error);
  for (int64_t node = 0; node < map->count; node++) add_to_means(map, node, means);
  for (int64_t n = 0; n < map->openings.count; n++) {
    const Opening *opening = &map->openings.items[n];
    scale_mean_velocity(profiles, map, opening->patch, means[n].velocity);
    face->speeds[n] = sqrt(dot(means[n].velocity, means[n].velocity));
    if (!inlet_has_eddies(config, opening->patch)) continue;
    const double least = RESOLVED_LENGTH * cell_width(map, opening->area, opening->nodes);
    face->eddies[n] =
        synthetic_eddies_of(&config->grid, fmax(means[n].length, least), means[n].velocity,
                            hash_join(0, (uint64_t)config->initial.seed));
  }
  if (!has_developed_inlet(&config->faces[map->axis][map->side])) return STATUS_OK;
  return developed_flow_create(&face->developed, map, face->speeds, arena, error);
}

static bool needs_map(const Case *config, const BoxFace *face) {
  for (int n = 0; n < face->patch_count; n++)
    if (inlet_has_eddies(config, face->patches[n])) return true;
  return has_developed_inlet(face) ||
         (case_is_rans(config) && face_has(face, boundary_is_permeable));
}

static const Trace *trace_solids(void *solid_set, Ray ray) {
  return solid_set_trace(solid_set, ray);
}

Status inflow_profiles_create(InflowProfiles *profiles, const Case *config, SolidSet *solid_set,
                              Arena *arena, Error *error) {
  const MapTracer tracer = {solid_set ? trace_solids : NULL, solid_set};
  *profiles = (InflowProfiles){0};
  for (int n = 0; n < AXES * SIDES; n++)
    if (needs_map(config, &config->faces[n / SIDES][n % SIDES]))
      TRY(opening_map_create(&profiles->faces[n / SIDES][n % SIDES].map, config, tracer, n / SIDES,
                             n % SIDES, arena, error));
  for (int n = 0; n < AXES * SIDES; n++) {
    FaceProfiles *face = &profiles->faces[n / SIDES][n % SIDES];
    if (face->map.count > 0) TRY(complete_face(profiles, face, arena, error));
  }
  return STATUS_OK;
}

void inflow_profiles_release(InflowProfiles *profiles) {
  for (int n = 0; n < AXES * SIDES; n++)
    opening_map_release(&profiles->faces[n / SIDES][n % SIDES].map);
}

double face_profiles_shape(const FaceProfiles *face, const Boundary *patch,
                           const double position[AXES]) {
  if (!inlet_is_developed(patch)) return 1;
  return developed_flow_shape(&face->developed, opening_map_locate(&face->map, patch, position));
}

double face_profiles_fluctuation(const FaceProfiles *face, const Boundary *patch,
                                 const double position[AXES], double time, int component) {
  const Opening *opening = opening_map_locate(&face->map, patch, position).opening;
  if (!opening || axis_is_flat(&face->map.config->grid.axis[component])) return 0;
  return synthetic_eddies_velocity(&face->eddies[opening - face->map.openings.items], position,
                                   time, component);
}
