#include "geometry/survey.h"

#include <assert.h>

#include "geometry/doubts.h"
#include "geometry/drag.h"
#include "geometry/regions.h"
#include "geometry/share.h"

// A sliver of a face carries next to nothing, since the flow stands still at the wall, and would
// leave the pressure behind it ill defined. So it is closed.
static const double LEAST_APERTURE = 0.01, NEARLY_OPEN = 1 - 1e-5;

const Boundary *survey_boundary_of(const Survey *survey, const int64_t at[AXES], int axis) {
  if (at[axis] > 0 && at[axis] < survey->spec->grid.axis[axis].cells) return NULL;
  return case_boundary_at(survey->spec, axis, at[axis] > 0, at);
}

double survey_wetted_beside(const Survey *survey, const int64_t at[AXES], int staggered, int axis,
                            int side) {
  const GridAxis *across = &survey->spec->grid.axis[axis],
                 *along = &survey->spec->grid.axis[staggered];
  if (axis == staggered || across->periodic ||
      at[axis] != (side == SIDE_LOW ? 0 : across->cells - 1))
    return 1;
  double dry = 0;
  for (int by = -1; by <= 0; by++) {
    const Place face = place_beside(place_beside(at, staggered, by).at, axis, side);
    dry +=
        0.5 * axis_width(along, face.at[staggered]) * (1 - survey_aperture(survey, face.at, axis));
  }
  return fmax(1 - dry / axis_gap(along, at[staggered]), 0);
}

// Flat axes count only if all are.
bool survey_cell_is_shut(const Survey *survey, const int64_t at[AXES]) {
  const bool is_alone = box_cells(grid_box(&survey->spec->grid)) == 1;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    if (axis_is_flat(&survey->spec->grid.axis[axis]) && !is_alone) continue;
    if (survey_aperture(survey, place_beside(at, axis, face % SIDES).at, axis) > 0) return false;
  }
  return true;
}

bool survey_cell_is_cut(const Survey *survey, const int64_t at[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (survey_aperture(survey, place_beside(at, face / SIDES, face % SIDES).at, face / SIDES) < 1)
      return true;
  return false;
}

int survey_solid_of(Survey *survey, const int64_t at[AXES], int staggered) {
  const int last = survey->spec->solids.count - 1;
  if (last == 0) return last;
  double position[AXES];
  grid_position(&survey->spec->grid, at, staggered, position);
  int solid = scene_solid_near(&survey->scene, position);
  const Box near = box_grown((Box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}},
                             survey->level.layout.reach);
  FOR_EACH_CELL(cell, near) {
    if (solid == NO_SOLID && grid_control_volume(&survey->spec->grid, cell, NO_AXIS) > 0)
      solid = share_of(&survey->scene, cell, NO_AXIS, 0).solid;
  }
  return solid == NO_SOLID ? last : solid;
}

// A face on a surface is as open as the less open of its two sides. A face of the box is seen a
// hair inside, where a round surface that only touches it has opened a chord: one that is half as
// long as at four times that depth.
static double find_aperture(Scene *scene, const Marks *marks, const int64_t at[AXES], int axis) {
  const unsigned own = marks_at(marks, at);
  const unsigned both = own | marks_at(marks, place_beside(at, axis, -1).at);
  if (both & MARK_FILLED) return 0;
  if (!(both & MARK_TOUCHED)) return both & MARK_SOLID ? 0 : 1;
  const double offset = own & MARK_FLUSH << axis ? 2 * scene->tolerance[axis] : 0;
  double aperture = share_of(scene, at, axis, offset).fluid;
  if (offset > 0) aperture = fmin(aperture, share_of(scene, at, axis, -offset).fluid);
  const GridAxis *along = &scene->spec->grid.axis[axis];
  if (!along->periodic && at[axis] % along->cells == 0 && aperture > 0 && aperture < NEARLY_OPEN)
    aperture +=
        aperture - share_of(scene, at, axis, (at[axis] ? -4 : 4) * scene->tolerance[axis]).fluid;
  return aperture < LEAST_APERTURE ? 0 : aperture > NEARLY_OPEN ? 1 : aperture;
}

static void exchange_fields(const Survey *survey, const Field *fields, int count) {
  level_exchange(&survey->level, fields, count, survey->level.shape.halo_depth);
}

static void find_apertures(Survey *survey, const Marks *marks) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&survey->level, axis);
    FOR_EACH_CELL(at, faces)
      *survey_entry(survey, survey->aperture[axis], at) =
          (float)find_aperture(&survey->scene, marks, at, axis);
  }
  exchange_fields(survey, survey->aperture, AXES);
}

// Closes all faces of the cells that are in no region.
static void close_dead_cells(Survey *survey) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&survey->level, axis);
    const GridAxis *along = &survey->spec->grid.axis[axis];
    FOR_EACH_CELL(at, faces) {
      const bool is_last = !along->periodic && at[axis] == along->cells;
      if (survey_region(survey, place_beside(at, axis, -is_last).at) == NO_REGION)
        *survey_entry(survey, survey->aperture[axis], at) = 0;
    }
  }
  exchange_fields(survey, survey->aperture, AXES);
}

// The components of a wall's vector add up if they are faces of a box.
static void add_wall(Survey *survey, CutCell cell, bool is_slanted) {
  const double *normal = cell.normal;
  cell.area =
      is_slanted ? sqrt(dot(normal, normal)) : fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]);
  LIST_ADD(&survey->cells, cell);
}

// Takes the walls of other solids out of the cell's, and lists them on their own.
static void add_guests(Survey *survey, CutCell *host, const Share *share) {
  const Walls near = scene_walls_near(&survey->scene, share->inside);
  for (int n = -1; n < near.count; n++) {
    CutCell guest = {{host->at[0], host->at[1], host->at[2]},
                     n < 0 ? share->other_solid : near.walls[n].solid,
                     true};
    bool is_new = guest.solid != NO_SOLID && guest.solid != host->solid &&
                  (n < 0 || guest.solid != share->other_solid);
    for (int earlier = 0; earlier < n; earlier++)
      is_new &= near.walls[earlier].solid != guest.solid;
    if (is_new) share_wall_vector(&survey->scene, guest.at, guest.solid, guest.normal);
    if (dot(guest.normal, guest.normal) == 0) continue;
    for (int axis = 0; axis < AXES; axis++) host->normal[axis] -= guest.normal[axis];
    add_wall(survey, guest, share->is_slanted);
  }
}

// Returns the cell's share of fluid. The open parts of its faces and the walls enclose that, which
// gives the walls' area as a vector.
static double add_cut_cell(Survey *survey, const int64_t at[AXES]) {
  const Share share = share_of(&survey->scene, at, NO_AXIS, 0);
  CutCell cell = {{at[0], at[1], at[2]},
                  share.solid == NO_SOLID ? survey_solid_of(survey, at, NO_AXIS) : share.solid};
  for (int axis = 0; axis < AXES; axis++)
    cell.normal[axis] = grid_face_area(&survey->spec->grid, at, axis) *
                        (survey_aperture(survey, at, axis) -
                         survey_aperture(survey, place_beside(at, axis, 1).at, axis));
  if (survey->spec->solids.count > 1) add_guests(survey, &cell, &share);
  add_wall(survey, cell, share.is_slanted);
  return fmin(fmax(share.fluid, 1e-6), 1);
}

static void find_shares(Survey *survey, const Marks *marks) {
  const Level *level = &survey->level;
  Tally volume = {.sum_count = 1};
  level_fill(level, &survey->solid_share, 1, 1);
  FOR_EACH_CELL(at, level->owned) {
    if (survey_region(survey, at) == NO_REGION) continue;
    const double fluid = !(marks_at(marks, at) & MARK_CALM) && survey_cell_is_cut(survey, at)
                             ? add_cut_cell(survey, at)
                             : 1;
    *survey_entry(survey, survey->solid_share, at) = (float)(1 - fluid);
    tally_add(&volume, 0,
              survey_fluid_share(survey, at) *
                  grid_control_volume(&level->shape.grid, at, NO_AXIS));
  }
  exchange_fields(survey, &survey->solid_share, 1);
  volume = level_combine(level, volume);
  survey->fluid_volume = tally_sum(&volume, 0);
}

// Whether the stencil of a face, within the box, has another aperture than this one.
static bool sees_other_than(const Survey *survey, const int64_t at[AXES], int staggered,
                            double aperture, int reach) {
  const Box whole = grid_points(&survey->spec->grid, staggered);
  for (int axis = 0; axis < AXES; axis++) {
    for (int by = -reach; by <= reach; by++) {
      const Place other = place_beside(at, axis, by);
      const bool is_in_box = survey->spec->grid.axis[axis].periodic ||
                             (other.at[axis] >= 0 && other.at[axis] < whole.hi[axis]);
      if (is_in_box && survey_aperture(survey, other.at, staggered) != aperture) return true;
    }
  }
  return false;
}

static void add_cut_face(Survey *survey, const int64_t at[AXES], int axis) {
  CutFace face = {{at[0], at[1], at[2]}, axis, NO_SOLID, survey_aperture(survey, at, axis)};
  const bool is_closed = face.aperture == 0;
  for (int n = 0; n < AXES * SIDES && !is_closed; n++)
    face.dry_link += drag_dry_link(survey, &face, n / SIDES, n % SIDES);
  if (face.dry_link == 0 && !sees_other_than(survey, at, axis, is_closed ? 0 : 1,
                                             is_closed ? survey->level.shape.velocity_depth : 1))
    return;
  const Boundary *boundary = survey_boundary_of(survey, at, axis);
  if (boundary && boundary->type != BOUNDARY_OUTLET) return;
  if (!is_closed) drag_find(survey, &face);
  if (face.aperture == 1 && face.drag == 0 && face.dry_link == 0) return;
  if (face.solid == NO_SOLID) face.solid = survey_solid_of(survey, at, axis);
  LIST_ADD(&survey->faces, face);
}

static Status find_cuts(Survey *survey, const Marks *marks, Error *error) {
  find_shares(survey, marks);
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&survey->level, axis);
    FOR_EACH_CELL(at, faces) {
      if (!(marks_at(marks, at) & MARK_CALM)) add_cut_face(survey, at, axis);
    }
  }
  TRY(LIST_CHECK(&survey->cells, error));
  TRY(LIST_CHECK(&survey->faces, error));
  return scene_status(&survey->scene, error);
}

static Status take_memory(Survey *survey, const LevelShape *shape, World *world, Error *error) {
  TRY(scene_create(&survey->scene, survey->spec, error));
  TRY(device_open(&survey->host, DEVICE_CPU, 0, world->threads, error));
  TRY(level_create(&survey->level, shape, world, &survey->host, &survey->arena, error));
  level_cleared_fields(&survey->level, PRECISION_SINGLE, survey->aperture, AXES);
  level_fields(&survey->level, PRECISION_SINGLE, &survey->solid_share, 1);
  level_fields(&survey->level, PRECISION_SINGLE, &survey->region, 1);
  return device_status(&survey->host, error);
}

static Status look_closely(Survey *survey, const Marks *marks, Text *warnings, Error *error) {
  find_apertures(survey, marks);
  TRY(regions_find(survey, warnings, error));
  close_dead_cells(survey);
  TRY(world_agree(survey->level.world, find_cuts(survey, marks, error), error));
  return doubts_report(survey, marks, warnings, error);
}

Status survey_open_box(Survey *survey, const Case *spec, Error *error) {
  *survey = (Survey){.spec = spec, .fluid_volume = grid_volume(&spec->grid)};
  LIST_ADD(&survey->regions, (Region){.has_outlet = case_has_boundary(spec, BOUNDARY_OUTLET)});
  return LIST_CHECK(&survey->regions, error);
}

Status survey_create(Survey *survey, const Case *spec, const LevelShape *shape, World *world,
                     Text *warnings, Error *error) {
  if (spec->solids.count == 0)
    return world_agree(world, survey_open_box(survey, spec, error), error);
  *survey = (Survey){.spec = spec};
  Arena scratch = {0};
  Marks marks;
  Status status = take_memory(survey, shape, world, error);
  if (status == STATUS_OK)
    status = marks_find(&marks, &survey->scene, &survey->level, &scratch, error);
  Status agreed = world_agree(world, status, error);
  assert(status == STATUS_OK || agreed != STATUS_OK);
  if (agreed == STATUS_OK) agreed = look_closely(survey, &marks, warnings, error);
  arena_release(&scratch);
  return agreed;
}

void survey_drop_fields(Survey *survey) {
  device_close(&survey->host);
  memset(survey->aperture, 0, sizeof survey->aperture);
  survey->solid_share = survey->region = (Field){0};
}

void survey_release(Survey *survey) {
  survey_drop_fields(survey);
  scene_release(&survey->scene);
  free(survey->faces.items);
  free(survey->cells.items);
  free(survey->regions.items);
  arena_release(&survey->arena);
  *survey = (Survey){0};
}
