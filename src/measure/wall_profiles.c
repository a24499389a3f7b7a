#include "measure/wall_profiles.h"

#include "grid/periodic.h"
#include "kernels/turbulence/thermal_law.h"
#include "measure/interpolator.h"

typedef struct {
  int64_t sample;
  int surface;
  double foot[AXES], normal[AXES];
  double distance, thickness; // from the wall, of the sample and of the layer's edge
  int64_t layer_cell;         // at the foot; -1 on the ranks that do not own it
} WallProfile;

struct WallProfiles {
  const Flow *flow;
  int64_t count;
  WallProfile *items;
  Interpolator *edges;
  int64_t *scales; // the bits of each profile's u*
};

static void cell_of_point(const Grid *grid, const double point[AXES], int64_t at[AXES]) {
  for (int axis = 0; axis < AXES; axis++) at[axis] = axis_cell_at(&grid->axis[axis], point[axis]);
}

// Finds the surface, the normal and the distance, which is infinite if no wall is near.
static WallProfile nearest_wall(CutCells *cut_cells, const double point[AXES],
                                const int64_t at[AXES]) {
  const Case *config = cut_cells->config;
  WallProfile nearest = {.distance = INFINITY};
  WallPlane plane;
  if (cut_cells_has_solids(cut_cells) &&
      solid_set_nearest_wall(&cut_cells->solid_set, point, &plane) && wall_holds_fluid(&plane)) {
    nearest.surface = (int)(wall_surface(config, &plane) - config->surfaces.items);
    nearest.distance = fmax(wall_distance(&plane, point), 0);
    memcpy(nearest.normal, plane.normal, sizeof nearest.normal);
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const GridAxis *along = &config->grid.axis[axis];
    const Boundary *boundary = case_boundary_at(config, axis, side, at);
    const double distance = fabs(point[axis] - axis_node(along, side * along->cells));
    if (!boundary || !boundary_is_wall(boundary) || distance >= nearest.distance) continue;
    nearest = (WallProfile){.surface = boundary->surface, .distance = distance};
    nearest.normal[axis] = -outward(side);
  }
  return nearest;
}

// The point lies at a distance along the normal, and is kept inside the box.
static void point_above(const Grid *grid, const WallProfile *profile, double distance,
                        double point[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    const double free =
        wrapped_coordinate(along, profile->foot[axis] + distance * profile->normal[axis]);
    point[axis] = fmin(fmax(free, axis_node(along, 0)), axis_node(along, along->cells));
  }
}

// Returns whether the point lies in the wall layer.
static bool plan_profile(Flow *flow, const double point[AXES], WallProfile *profile) {
  const Grid *grid = &flow->config->grid;
  int64_t at[AXES];
  double spans[AXES], inside[AXES];
  cell_of_point(grid, point, at);
  *profile = nearest_wall(&flow->domain.cut_cells, point, at);
  for (int axis = 0; axis < AXES; axis++)
    spans[axis] = profile->normal[axis] * axis_width(&grid->axis[axis], at[axis]);
  profile->thickness = LAYER_CELLS * sqrt(dot(spans, spans));
  if (profile->distance >= profile->thickness) return false;
  for (int axis = 0; axis < AXES; axis++)
    profile->foot[axis] = point[axis] - profile->distance * profile->normal[axis];
  point_above(grid, profile, profile->thickness / 4, inside);
  cell_of_point(grid, inside, at);
  profile->layer_cell =
      wall_layer_find(&flow->models.viscosity.variable->layer, (int32_t[AXES])NARROWED(at));
  return true;
}

Status wall_profiles_create(WallProfiles **created, Flow *flow, const double *positions,
                            int64_t count, Storage *storage, Error *error) {
  *created = NULL;
  if (!flow->models.viscosity.eddy_diffusion) return STATUS_OK;
  TRY_ALLOC(&storage->arena, *created, 1, error);
  WallProfiles *profiles = *created;
  double *edges;
  profiles->flow = flow;
  TRY_ALLOC(&storage->arena, profiles->items, count, error);
  TRY_ALLOC(&storage->arena, profiles->scales, count, error);
  TRY_ALLOC(&storage->arena, edges, count * AXES, error);
  for (int64_t n = 0; n < count; n++) {
    WallProfile *profile = &profiles->items[profiles->count];
    if (!plan_profile(flow, positions + n * AXES, profile)) continue;
    profile->sample = n;
    point_above(&flow->config->grid, profile, profile->thickness, edges + profiles->count++ * AXES);
  }
  return interpolator_create(&profiles->edges, flow, edges, profiles->count, storage, error);
}

// Each scale has one owner, and all other ranks add zero to its bits.
static void gather_scales(WallProfiles *profiles) {
  const Level *level = &profiles->flow->domain.level;
  const WallState *states = profiles->flow->models.viscosity.variable->layer.states;
  for (int64_t n = 0; n < profiles->count; n++) {
    WallState state = {0};
    if (profiles->items[n].layer_cell >= 0)
      device_download(level->device, &state, states + profiles->items[n].layer_cell, sizeof state);
    profiles->scales[n] = bits_of(state.velocity_scale);
  }
  world_sum(level->world, profiles->scales, profiles->count);
}

// Returns NaN for a formula of time, if the variables are time averages.
static double at_foot(const Case *config, const WallProfile *profile, Formula *formula,
                      double time) {
  if (isnan(time) && formula_varies_in_time(formula)) return NAN;
  Error ignored;
  BCEvaluator evaluator = {.config = config, .time = time, .error = &ignored};
  return evaluator_surface_value(&evaluator, &config->surfaces.items[profile->surface], formula,
                                 profile->foot, false);
}

// Time averages of large eddies have the friction velocity of the mean flow.
static double scale_of_mean(const Case *config, const WallProfile *profile, const double *edge) {
  const Surface *surface = &config->surfaces.items[profile->surface];
  double relative[AXES];
  for (int axis = 0; axis < AXES; axis++)
    relative[axis] =
        edge[axis] - (surface->moves ? at_foot(config, profile, surface->velocity[axis], NAN) : 0);
  const double normal = dot(relative, profile->normal);
  return friction_velocity(sqrt(fmax(dot(relative, relative) - normal * normal, 0)),
                           profile->thickness, surface_roughness(surface), config->fluid.viscosity);
}

// Returns NaN where the law does not apply.
static double value_by_law(const Case *config, const WallProfile *profile, int scalar, double scale,
                           double at_edge, double time) {
  const ScalarCondition *condition = case_condition(config, scalar, profile->surface);
  if (!(condition->value || condition->flux) || !(scale > 0) || is_absent(at_edge)) return NAN;
  const double per_length = scale / config->fluid.viscosity;
  const double prandtl = config->fluid.viscosity / config->equations.items[scalar].diffusivity;
  const double rough = per_length * surface_roughness(&config->surfaces.items[profile->surface]);
  const double to_edge = thermal_law(per_length * profile->thickness, rough, prandtl);
  const double to_sample =
      profile->distance > 0 ? thermal_law(per_length * profile->distance, rough, prandtl) : 0;
  const double drop = condition->value
                          ? at_foot(config, profile, condition->value, time) - at_edge
                          : at_foot(config, profile, condition->flux, time) /
                                case_flux_unit(config, scalar, profile->surface) * to_edge / scale;
  return at_edge + drop * (1 - to_sample / to_edge);
}

void wall_profiles_apply(WallProfiles *profiles, const Field *variables, double time,
                         double *values) {
  const Case *config = profiles->flow->config;
  if (profiles->count == 0) return;
  const double *edges = interpolator_read(profiles->edges, variables);
  gather_scales(profiles);
  for (int64_t n = 0; n < profiles->count; n++) {
    const WallProfile *profile = &profiles->items[n];
    const double *edge = edges + n * variable_count(config);
    const double scale = isnan(time) && case_is_les(config) ? scale_of_mean(config, profile, edge)
                                                            : double_from_bits(profiles->scales[n]);
    double *own = values + profile->sample * variable_count(config) + FLOW_VARIABLES;
    for (int scalar = 0; scalar < config->equations.count; scalar++) {
      const double value =
          value_by_law(config, profile, scalar, scale, edge[FLOW_VARIABLES + scalar], time);
      if (isfinite(value) && !is_absent(own[scalar])) own[scalar] = value;
    }
  }
}
