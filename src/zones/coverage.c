#include "zones/coverage.h"

#include "shapes/fractions.h"

// Where the edge of the zone and a solid share a volume, so many rays cross it along each side.
enum { RAYS = 4 };

// A smaller fraction is the rounding of an edge that lies on a grid plane.
static const double LEAST_COVER = 1e-5;

static const Grid *grid_of(const Coverage *coverage) { return &coverage->level->shape.grid; }

// A cell, or the control volume of one of its low faces.
static Bounds bounds_of(const Grid *grid, const int64_t at[AXES], int staggered) {
  Bounds bounds;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    const bool is_shifted = axis == staggered && !axis_is_flat(along);
    bounds.lo[axis] = is_shifted ? axis_centre(along, at[axis] - 1) : axis_node(along, at[axis]);
    bounds.hi[axis] = is_shifted ? axis_centre(along, at[axis]) : axis_node(along, at[axis] + 1);
  }
  return bounds;
}

// Returns the fraction of the fluid along a bundle of rays that is in the zone, or 1 if they meet
// no fluid.
static double cover_among_solids(Coverage *coverage, Bounds bounds, int axis) {
  double fluid = 0, covered = 0;
  for (int n = 0; n < RAYS * RAYS; n++) {
    double point[AXES] = {0};
    for (int k = 1, place = n; k < AXES; k++, place /= RAYS) {
      const int other = (axis + k) % AXES;
      point[other] =
          bounds.lo[other] + (place % RAYS + 0.5) / RAYS * (bounds.hi[other] - bounds.lo[other]);
    }
    const Ray ray = ray_through(point, axis, bounds.lo[axis], bounds.hi[axis]);
    const Trace *zone = solid_set_trace(&coverage->shape.set, ray);
    const Trace *solids = solid_set_trace(&coverage->cut_cells->solid_set, ray);
    for (int64_t k = solids->solid == NO_SOLID ? 0 : 1; k <= solids->crossings.count; k += 2) {
      const double from = k > 0 ? solids->crossings.items[k - 1].at : ray.from;
      const double to = k < solids->crossings.count ? solids->crossings.items[k].at : ray.to;
      fluid += to - from;
      covered += trace_solid_length(zone, from, to);
    }
  }
  return fluid > 0 ? covered / fluid : 1;
}

// What the one or two cells hold that a cell or a face belongs to.
typedef struct {
  bool has_edge, is_inside, has_solid, has_fluid;
} Contents;

static Contents contents_of(const Coverage *coverage, const int64_t at[AXES], int staggered) {
  Contents contents = {0};
  for (int back = 0; back <= (staggered != NO_AXIS); back++) {
    const Index3 cell = index_beside(at, staggered == NO_AXIS ? 0 : staggered, -back);
    if (!box_contains(coverage->flags.box, cell.at)) continue;
    const unsigned flags = cell_flags_at(&coverage->flags, cell.at);
    const double fluid = cut_cells_fluid_fraction(coverage->cut_cells, cell.at);
    contents.has_edge |= (flags & CELL_CUT) != 0;
    contents.is_inside |= (flags & CELL_SOLID) != 0;
    contents.has_solid |= fluid < 1;
    contents.has_fluid |= fluid > 0;
  }
  return contents;
}

static int ray_axis(const Grid *grid, int preferred, int avoided) {
  for (int n = 0; n < AXES; n++) {
    const int axis = (preferred + n) % AXES;
    if (axis != avoided && !axis_is_flat(&grid->axis[axis])) return axis;
  }
  return (avoided + 1) % AXES;
}

static float cover_of(Coverage *coverage, const int64_t at[AXES], int staggered) {
  const Contents contents = contents_of(coverage, at, staggered);
  if (!contents.has_fluid) return 0;
  if (!contents.has_edge) return contents.is_inside;
  const Grid *grid = grid_of(coverage);
  const Bounds bounds = bounds_of(grid, at, staggered);
  double cover = 1 - fraction_within(&coverage->shape.set, bounds);
  if (contents.has_solid && cover > LEAST_COVER && cover < 1 - LEAST_COVER)
    cover = cover_among_solids(coverage, bounds,
                               ray_axis(grid, staggered == NO_AXIS ? 0 : staggered, NO_AXIS));
  return cover < LEAST_COVER ? 0 : cover > 1 - LEAST_COVER ? 1 : (float)cover;
}

// The frame's velocity is linear, so its mean over an area is its value at the centroid. The fluxes
// of a round zone then have no divergence, at its edge too.
static double frame_velocity_on(Coverage *coverage, const int64_t at[AXES], int axis) {
  const Grid *grid = grid_of(coverage);
  const Zone *zone = coverage->zone;
  const double aperture = cut_cells_aperture(coverage->cut_cells, at, axis);
  const bool is_cut = aperture < 1;
  double centre[AXES];
  grid_position(grid, at, axis, centre);
  if (aperture == 0 || cut_cells_boundary_of(coverage->cut_cells, at, axis)) return 0;
  const double whole = zone_frame_velocity(
      zone, is_cut ? fraction_of(&coverage->cut_cells->solid_set, at, axis, 0).centroid : centre,
      axis);
  if (!contents_of(coverage, at, axis).has_edge || whole == 0) return whole;
  if (is_cut) {
    Bounds face = bounds_of(grid, at, NO_AXIS);
    face.lo[axis] = face.hi[axis] = centre[axis];
    return whole * cover_among_solids(coverage, face, ray_axis(grid, 0, axis));
  }
  const Fraction outside = fraction_of(&coverage->shape.set, at, axis, 0);
  return whole - outside.fluid * zone_frame_velocity(zone, outside.centroid, axis);
}

static void add_cell(Coverage *coverage, const int64_t at[AXES], const Box faces[AXES]) {
  ZoneCell cell = {.at = NARROWED(at)};
  FrameCell frame = {.at = NARROWED(at)};
  if (box_contains(coverage->level->owned, at)) cell.cover = cover_of(coverage, at, NO_AXIS);
  for (int axis = 0; axis < AXES; axis++) {
    if (box_contains(faces[axis], at)) cell.faces[axis] = cover_of(coverage, at, axis);
    if (cell.faces[axis] > 0 && zone_turns(coverage->zone))
      frame.velocity[axis] = frame_velocity_on(coverage, at, axis);
  }
  if (cell.cover + cell.faces[0] + cell.faces[1] + cell.faces[2] == 0) return;
  LIST_ADD(&coverage->cells, cell);
  if (zone_turns(coverage->zone)) LIST_ADD(&coverage->frame, frame);
  if (cell.cover > 0)
    reduction_add(&coverage->volume, 0,
                  (double)cell.cover * cut_cells_fluid_fraction(coverage->cut_cells, at) *
                      grid_control_volume(grid_of(coverage), at, NO_AXIS));
}

// A plate of thickness L has the chords L / |n| along an axis, for that component of its normal.
static double find_thickness(Coverage *coverage) {
  const int axis = main_axis_of(coverage->zone->direction);
  const GridAxis *along = &grid_of(coverage)->axis[axis];
  const Box rows = box_with_range(coverage->level->owned, axis, 0, 1);
  double longest = 0;
  FOR_EACH_CELL(at, rows) {
    double point[AXES];
    grid_position(grid_of(coverage), at, NO_AXIS, point);
    const Ray ray = ray_through(point, axis, along->nodes[0], along->nodes[along->cells]);
    longest = fmax(longest, zone_shape_chord(&coverage->shape, ray));
  }
  return longest * fabs(coverage->zone->direction[axis]);
}

// The rank's cells that are near the zone. Its flags reach round the ends of a periodic axis.
static Box cells_near(const Coverage *coverage) {
  enum { MARGIN = 3 };
  const Solid *region = &coverage->zone->region;
  const Bounds *bounds = &coverage->shape.set.bodies->bounds;
  Box near = coverage->level->owned;
  for (int axis = 0; axis < AXES && !region->invert; axis++) {
    const GridAxis *along = &grid_of(coverage)->axis[axis];
    const int64_t lo = axis_cell_at(along, bounds->lo[axis]) - MARGIN;
    const int64_t hi = axis_cell_at(along, bounds->hi[axis]) + 1 + MARGIN;
    if (along->periodic && (lo < 0 || hi > along->cells)) continue;
    near = box_with_range(near, axis, max_int(near.lo[axis], lo), min_int(near.hi[axis], hi));
  }
  return near;
}

static Status cover_cells(Coverage *coverage, Error *error) {
  const Level *level = coverage->level;
  Level near = *level;
  near.owned = cells_near(coverage);
  if (box_cells(near.owned) == 0) return STATUS_OK;
  TRY(cell_flags_find(&coverage->flags, &coverage->shape.set, &near, &coverage->arena, error));
  const Box all = level_all_faces(&near);
  const Box faces[AXES] = {level_points(level, 0), level_points(level, 1), level_points(level, 2)};
  FOR_EACH_CELL(at, all) add_cell(coverage, at, faces);
  return STATUS_OK;
}

Status coverage_find(Coverage *coverage, Domain *domain, const Zone *zone, Error *error) {
  const Level *level = &domain->level;
  *coverage = (Coverage){
      .zone = zone, .level = level, .cut_cells = &domain->cut_cells, .volume = {.sum_count = 1}};
  TRY(zone_shape_create(&coverage->shape, domain->config, zone, error));
  TRY(cover_cells(coverage, error));
  if (zone->fan) coverage->thickness = find_thickness(coverage);
  TRY(LIST_CHECK(&coverage->cells, error));
  TRY(LIST_CHECK(&coverage->frame, error));
  if (cut_cells_has_solids(coverage->cut_cells))
    TRY(solid_set_status(&coverage->cut_cells->solid_set, error));
  return solid_set_status(&coverage->shape.set, error);
}

void coverage_release(Coverage *coverage) {
  zone_shape_release(&coverage->shape);
  free(coverage->cells.items);
  free(coverage->frame.items);
  arena_release(&coverage->arena);
}
