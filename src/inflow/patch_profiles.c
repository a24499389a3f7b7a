#include "inflow/patch_profiles.h"

#include "base/hash.h"

// An opening is flat if its projection has this share of its area.
static const double FLAT = 0.7;

// An axis of the grid lies in an opening if the normal has a smaller component along it.
static const double ALIGNED = 5e-3;

enum { MARGIN_CELLS = 2, BISECTIONS = 20 };

// Casts the rays of a map, which run in the opening's plane and need not follow the grid's axes.
typedef struct {
  const PatchProfile *profile;
  SolidSet *solid_set;
  Trace trace;
  int64_t rims, walled_rims; // counts of the crossings so far
} Tracer;

static int dominant_axis(const double vector[AXES]) {
  int axis = 0;
  for (int n = 1; n < AXES; n++)
    if (fabs(vector[n]) > fabs(vector[axis])) axis = n;
  return axis;
}

// The extent of the opening's cells along a unit vector.
static double cell_extent(const PatchOpening *opening, const double direction[AXES]) {
  double squares = 0;
  for (int axis = 0; axis < AXES; axis++)
    squares += direction[axis] * opening->widths[axis] * direction[axis] * opening->widths[axis];
  return sqrt(squares);
}

static void point_in_box(const PatchProfile *profile, const double on_map[AXES],
                         double point[AXES]) {
  const double height = dot(profile->frame[0], profile->opening->centre);
  for (int axis = 0; axis < AXES; axis++)
    point[axis] = height * profile->frame[0][axis] + on_map[1] * profile->frame[1][axis] +
                  on_map[2] * profile->frame[2][axis];
}

// Whether a short ray through a point of the plane meets the patch.
static bool is_in_opening(const Tracer *tracer, const double on_map[AXES]) {
  const PatchOpening *opening = tracer->profile->opening;
  const SolidSet *solid_set = tracer->solid_set;
  double point[AXES];
  point_in_box(tracer->profile, on_map, point);
  for (int n = 0; n < AXES; n++)
    if (!solid_set->config->grid.axis[n].periodic &&
        (point[n] < solid_set->box.lo[n] - solid_set->tolerance[n] ||
         point[n] > solid_set->box.hi[n] + solid_set->tolerance[n]))
      return false;
  const int axis = dominant_axis(opening->normal);
  const double reach = opening->depth / fabs(opening->normal[axis]) + opening->widths[axis];
  const Trace *trace = solid_set_trace(
      tracer->solid_set, ray_through(point, axis, point[axis] - reach, point[axis] + reach));
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (crossing->patch == tracer->profile->patch && dot(crossing->normal, opening->normal) < -0.3)
      return true;
  }
  return false;
}

// The rim takes its normal and its roughness from the wall that leaves it, if there is one.
static Crossing rim_at(const Tracer *tracer, const double on_map[AXES], int axis, bool enters) {
  const PatchProfile *profile = tracer->profile;
  const double cell = cell_extent(profile->opening, profile->frame[0]);
  Crossing rim = {on_map[axis], .solid = profile->patch->solid, .enters = enters};
  double point[AXES], inside[AXES], least = 0.5 * cell;
  point_in_box(profile, on_map, point);
  for (int n = 0; n < AXES; n++)
    inside[n] = point[n] -
                0.25 * cell * (profile->frame[0][n] + (enters ? 1 : -1) * profile->frame[axis][n]);
  const WallPlanes near = solid_set_walls_near(tracer->solid_set, inside);
  for (const WallPlane *wall = near.walls; wall < near.walls + near.count; wall++) {
    const double gap = fabs(wall_distance(wall, point));
    if (!wall_holds_fluid(wall) || fabs(dot(wall->normal, profile->frame[0])) > 0.9 || gap >= least)
      continue;
    least = gap;
    rim.solid = wall->solid;
    rim.patch = wall->patch;
    const double along = dot(wall->normal, profile->frame[axis]);
    for (int n = 1; n < AXES; n++)
      rim.normal[n] = ((along < 0) == enters ? 1 : -1) * dot(wall->normal, profile->frame[n]);
  }
  return rim;
}

// All that is not the opening counts as solid. The rim is found by bisection between the nodes.
static const Trace *trace_plane(void *self, Ray ray) {
  Tracer *tracer = self;
  const GridAxis *along = &tracer->profile->plane.grid.axis[ray.axis];
  double *at = &ray.through[ray.axis];
  *at = axis_centre(along, -1);
  bool was_inside = is_in_opening(tracer, ray.through);
  tracer->trace.solid = was_inside ? NO_SOLID : tracer->profile->patch->solid;
  tracer->trace.crossings.count = 0;
  for (int64_t node = 0; node <= along->cells; node++) {
    double ends[SIDES] = {axis_centre(along, node - 1), axis_centre(along, node)};
    *at = ends[SIDE_HIGH];
    if (is_in_opening(tracer, ray.through) == was_inside) continue;
    for (int step = 0; step < BISECTIONS; step++) {
      *at = 0.5 * (ends[SIDE_LOW] + ends[SIDE_HIGH]);
      ends[is_in_opening(tracer, ray.through) != was_inside] = *at;
    }
    const Crossing rim = rim_at(tracer, ray.through, ray.axis, was_inside);
    LIST_ADD(&tracer->trace.crossings, rim);
    tracer->rims++;
    tracer->walled_rims += dot(rim.normal, rim.normal) > 0;
    was_inside = !was_inside;
  }
  return &tracer->trace;
}

// The second axis is the grid's axis that lies most nearly in the plane. An axis of the frame that
// is aligned with one of the grid points the same way.
static void choose_frame(PatchProfile *profile) {
  double *normal = profile->frame[0], *one = profile->frame[1], *other = profile->frame[2];
  int least = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double component = profile->opening->normal[axis];
    normal[axis] = fabs(component) < ALIGNED ? 0 : component;
    if (fabs(normal[axis]) < fabs(normal[least])) least = axis;
  }
  const double length = sqrt(dot(normal, normal));
  for (int axis = 0; axis < AXES; axis++) normal[axis] /= length;
  for (int axis = 0; axis < AXES; axis++)
    one[axis] =
        ((axis == least) - normal[least] * normal[axis]) / sqrt(1 - normal[least] * normal[least]);
  for (int axis = 0; axis < AXES; axis++)
    other[axis] = normal[(axis + 1) % AXES] * one[(axis + 2) % AXES] -
                  normal[(axis + 2) % AXES] * one[(axis + 1) % AXES];
  const double sign = other[dominant_axis(other)] < 0 ? -1 : 1;
  for (int axis = 0; axis < AXES; axis++) other[axis] *= sign;
}

// The map has the grid's own lines, so that it sees periodic axes and planes of symmetry.
static void take_grid_axis(PatchProfile *profile, const Case *config, int direction, int axis) {
  const PatchOpening *opening = profile->opening;
  const GridAxis *along = &config->grid.axis[axis];
  int64_t ends[SIDES] = {0, along->cells}, centre[AXES];
  if (!along->periodic) {
    ends[SIDE_LOW] = max_int(axis_cell_at(along, opening->bounds.lo[axis]) - MARGIN_CELLS, 0);
    ends[SIDE_HIGH] =
        min_int(axis_cell_at(along, opening->bounds.hi[axis]) + MARGIN_CELLS, along->cells);
  }
  profile->plane.grid.axis[direction] =
      (GridAxis){ends[SIDE_HIGH] - ends[SIDE_LOW], along->nodes + ends[SIDE_LOW], along->periodic};
  for (int n = 0; n < AXES; n++)
    centre[n] = axis_cell_at(&config->grid.axis[n], opening->centre[n]);
  for (int side = 0; side < SIDES && !along->periodic; side++)
    if (ends[side] == side * along->cells)
      profile->plane.faces[direction][side].whole = case_boundary_at(config, axis, side, centre);
}

static Status make_even_axis(PatchProfile *profile, int direction, Arena *arena, Error *error) {
  const Bounds *bounds = &profile->opening->bounds;
  const double *unit = profile->frame[direction];
  const double width = cell_extent(profile->opening, unit);
  double lo = -MARGIN_CELLS * width, hi = MARGIN_CELLS * width;
  for (int axis = 0; axis < AXES; axis++) {
    lo += fmin(unit[axis] * bounds->lo[axis], unit[axis] * bounds->hi[axis]);
    hi += fmax(unit[axis] * bounds->lo[axis], unit[axis] * bounds->hi[axis]);
  }
  GridAxis *along = &profile->plane.grid.axis[direction];
  *along = (GridAxis){.cells = direction == 0 ? 1 : (int64_t)ceil((hi - lo) / width)};
  TRY_ALLOC(arena, along->nodes, along->cells + 1, error);
  for (int64_t node = 0; node <= along->cells; node++)
    along->nodes[node] = lo + (double)node * width;
  return STATUS_OK;
}

static Status map_opening(PatchProfile *profile, SolidSet *solid_set, Arena *arena, Error *error) {
  profile->plane = *solid_set->config;
  profile->mapped = *profile->patch;
  profile->mapped.profile = PROFILE_DEVELOPED;
  choose_frame(profile);
  for (int direction = 0; direction < AXES; direction++) {
    const int axis = dominant_axis(profile->frame[direction]);
    for (int side = 0; side < SIDES; side++)
      profile->plane.faces[direction][side] = (BoxFace){.whole = &profile->mapped};
    if (direction > 0 && profile->frame[direction][axis] > 1 - 1e-12)
      take_grid_axis(profile, solid_set->config, direction, axis);
    else
      TRY(make_even_axis(profile, direction, arena, error));
  }
  Tracer tracer = {profile, solid_set};
  const Status status = opening_map_create(
      &profile->map, &profile->plane, (MapTracer){trace_plane, &tracer}, 0, SIDE_LOW, arena, error);
  free(tracer.trace.crossings.items);
  profile->ends_duct = 2 * tracer.walled_rims > tracer.rims;
  TRY(status);
  return LIST_CHECK(&tracer.trace.crossings, error);
}

// The run reports a value that is not finite, where it matters.
static double value_at(Formula *formula, const double position[AXES]) {
  double value;
  Error ignored;
  return formula_evaluate(formula, position, 0, &value, &ignored) == STATUS_OK ? value : 0;
}

// The mean speed of an opening, or the flow's if it is unknown or varies in time.
static double mean_speed(const CutCells *cut_cells, const PatchOpening *opening) {
  const Surface *surface = &cut_cells->config->surfaces.items[opening->surface];
  if (boundary_is_outlet(surface->boundary) || surface_velocity_varies_in_time(surface))
    return cut_cells->config->scales.speed;
  double area = 0, velocity[AXES];
  for (int64_t n = 0; n < cut_cells->openings.count; n++)
    if (cut_cells->openings.items[n].surface == opening->surface)
      area += cut_cells->openings.items[n].area;
  if (surface->flow_rate) return fabs(value_at(surface->flow_rate, opening->centre)) / area;
  for (int axis = 0; axis < AXES; axis++)
    velocity[axis] = value_at(surface->velocity[axis], opening->centre);
  return sqrt(dot(velocity, velocity));
}

static void add_eddies(PatchProfile *profile, const Case *config, double speed) {
  const PatchOpening *opening = profile->opening;
  Formula *given = profile->patch->turbulence_length;
  const double length =
      given ? value_at(given, opening->centre) : patch_profile_turbulence_length(profile, config);
  double drift[AXES], widest = 0;
  for (int axis = 0; axis < AXES; axis++) {
    drift[axis] = -speed * opening->normal[axis];
    if (!axis_is_flat(&config->grid.axis[axis])) widest = fmax(widest, opening->widths[axis]);
  }
  profile->eddies = synthetic_eddies_of(&config->grid, fmax(length, RESOLVED_LENGTH * widest),
                                        drift, hash_join(0, (uint64_t)config->initial.seed));
}

static Status develop(PatchProfile *profile, double speed, Arena *arena, Error *error) {
  double *speeds;
  TRY_ALLOC(arena, speeds, profile->map.openings.count, error);
  for (int64_t n = 0; n < profile->map.openings.count; n++) speeds[n] = speed;
  return developed_flow_create(&profile->developed, &profile->map, speeds, arena, error);
}

bool patch_profile_holds_backflow(const PatchProfile *profile) {
  const PatchOpening *opening = profile->opening;
  const double along = opening->normal[dominant_axis(opening->normal)];
  return boundary_has_backflow_values(profile->patch) &&
         opening->projected_area >= FLAT * opening->area && 1 - along * along > ALIGNED * ALIGNED;
}

// An opening of less than a few cells has no profile to speak of, and nor has a bent outlet.
static Status create_profile(PatchProfile *profile, CutCells *cut_cells, Arena *arena,
                             Error *error) {
  const Case *config = cut_cells->config;
  const PatchOpening *opening = profile->opening;
  const Boundary *patch = profile->patch;
  const bool is_flat = opening->projected_area >= FLAT * opening->area;
  if (!is_flat && boundary_is_inlet(patch) && inlet_is_developed(patch))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: [boundary %s] profile: a developed flow needs a flat opening, but the patch "
                "around (%g, %g, %g) is bent. Pick only the end of the duct, or leave out profile",
                config->path, patch->name, opening->centre[0], opening->centre[1],
                opening->centre[2]);
  const bool may_develop = inlet_is_developed(patch) || patch_profile_holds_backflow(profile);
  if (is_flat && (may_develop || case_is_rans(config) || case_is_les(config)))
    TRY(map_opening(profile, &cut_cells->solid_set, arena, error));
  const double speed = mean_speed(cut_cells, opening);
  if (inlet_has_eddies(config, patch)) add_eddies(profile, config, speed);
  const bool develops =
      inlet_is_developed(patch) ||
      (may_develop && profile->ends_duct && !patch_profile_is_free_stream(profile, config));
  return develops && profile->map.openings.count > 0 ? develop(profile, speed, arena, error)
                                                     : STATUS_OK;
}

Status patch_profiles_create(PatchProfiles *profiles, CutCells *cut_cells, Arena *arena,
                             Error *error) {
  *profiles = (PatchProfiles){0};
  TRY_ALLOC(arena, profiles->items, cut_cells->openings.count, error);
  while (profiles->count < cut_cells->openings.count) {
    PatchProfile *profile = &profiles->items[profiles->count];
    profile->opening = &cut_cells->openings.items[profiles->count++];
    profile->patch = cut_cells->config->surfaces.items[profile->opening->surface].boundary;
    TRY(create_profile(profile, cut_cells, arena, error));
  }
  return STATUS_OK;
}

void patch_profiles_release(const PatchProfiles *profiles) {
  for (int64_t n = 0; n < profiles->count; n++) opening_map_release(&profiles->items[n].map);
}

MapPoint patch_profile_locate(const PatchProfile *profile, const double position[AXES]) {
  if (profile->map.count == 0) return (MapPoint){.node = CLOSED_NODE, .distance = INFINITY};
  const double on_map[AXES] = {0, dot(profile->frame[1], position),
                               dot(profile->frame[2], position)};
  return opening_map_locate(&profile->map, &profile->mapped, on_map);
}

double patch_profile_shape(const PatchProfile *profile, const double position[AXES]) {
  if (!patch_profile_is_developed(profile)) return 1;
  return developed_flow_shape(&profile->developed, patch_profile_locate(profile, position));
}

// The face of a tunnel has most of the cross-section of the box that fits it.
bool patch_profile_is_free_stream(const PatchProfile *profile, const Case *config) {
  const PatchOpening *opening = profile->opening;
  const GridAxis *along = &config->grid.axis[dominant_axis(opening->normal)];
  return config->scales.is_external &&
         opening->area >= WIDE_OPENING * grid_volume(&config->grid) / axis_length(along);
}

double patch_profile_turbulence_length(const PatchProfile *profile, const Case *config) {
  if (patch_profile_is_free_stream(profile, config))
    return FREE_STREAM_LENGTH * config->scales.length;
  const Opening *largest = NULL;
  for (int64_t n = 0; n < profile->map.openings.count; n++) {
    const Opening *opening = &profile->map.openings.items[n];
    if (opening->perimeter > 0 && (!largest || opening->area > largest->area)) largest = opening;
  }
  return DUCT_MIXING_LENGTH *
         (largest ? opening_hydraulic_diameter(largest) : config->scales.length);
}
