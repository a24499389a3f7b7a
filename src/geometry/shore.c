#include "geometry/shore.h"

#include "geometry/periodic.h"

// A cell is a sliver if it has this many times a whole cell's open area for its volume.
static const double SLIVER = 1.5;

// A master is one step away at most along each axis; a code tells which. 0 is the cell itself.
enum { OFFSETS = 27 };

typedef struct {
  Shore *shore;
  Survey *survey;
  Field code, openness; // single; the second is the mean of a cell's apertures
} Finder;

static bool is_flat(const Survey *survey, int axis) {
  return axis_is_flat(&survey->spec->grid.axis[axis]);
}

static bool is_in_box(const Survey *survey, const int64_t at[AXES]) {
  return grid_control_volume(&survey->spec->grid, at, NO_AXIS) > 0;
}

static bool is_on_shore(const Survey *survey, const int64_t at[AXES]) {
  bool is_near = survey_fluid_share(survey, at) < 1;
  for (int face = 0; face < AXES * SIDES && survey_fluid_share(survey, at) > 0; face++) {
    const Place other = place_beside(at, face / SIDES, outward(face % SIDES));
    is_near |= survey_fluid_share(survey, other.at) < 1 && is_in_box(survey, other.at);
    is_near |=
        survey_aperture(survey, place_beside(at, face / SIDES, face % SIDES).at, face / SIDES) < 1;
  }
  return is_near && survey_fluid_share(survey, at) > 0;
}

static int solid_at_centre(Survey *survey, const int64_t at[AXES]) {
  const Grid *grid = &survey->spec->grid;
  double centre[AXES];
  grid_position(grid, wrapped_place(grid, at).at, NO_AXIS, centre);
  return scene_solid_at(&survey->scene, centre);
}

// A closed face stops the sight too: a thin plate fills its cells. A line that runs along a
// surface may miss the solid that it ends in.
static Sight look(Survey *survey, const ShoreCell *cell, int axis, int side) {
  const GridAxis *along = &survey->spec->grid.axis[axis];
  const Place other = place_beside(cell->at, axis, outward(side)),
              face = place_beside(cell->at, axis, side);
  const bool has_neighbour = is_in_box(survey, other.at);
  Sight sight = {NO_SOLID, axis_gap(along, face.at[axis]),
                 has_neighbour ? solid_at_centre(survey, other.at) : NO_SOLID};
  if (cell->solid != NO_SOLID) return sight;
  double centre[AXES];
  grid_position(&survey->spec->grid, cell->at, NO_AXIS, centre);
  const double from = centre[axis] - (side == SIDE_LOW ? sight.distance : 0);
  const Trace *trace =
      scene_trace(&survey->scene, segment_through(centre, axis, from, from + sight.distance));
  if (trace->crossings.count > 0) {
    const Crossing *first =
        &trace->crossings.items[side == SIDE_LOW ? trace->crossings.count - 1 : 0];
    return (Sight){first->solid, fabs(first->at - centre[axis]), sight.solid_beyond};
  }
  if (trace->solid != NO_SOLID) return (Sight){trace->solid, 0, sight.solid_beyond};
  sight.solid = sight.solid_beyond;
  if (sight.solid == NO_SOLID && survey_aperture(survey, face.at, axis) == 0)
    return (Sight){survey_solid_of(survey, cell->at, NO_AXIS),
                   0.5 * axis_width(along, cell->at[axis]), NO_SOLID};
  return sight;
}

static double openness_of(const Survey *survey, const int64_t at[AXES]) {
  double sum = 0, faces = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    if (is_flat(survey, face / SIDES)) continue;
    sum += survey_aperture(survey, place_beside(at, face / SIDES, face % SIDES).at, face / SIDES);
    faces++;
  }
  return sum > 0 ? sum / faces : survey_fluid_share(survey, at);
}

static bool is_sliver(const Survey *survey, const int64_t at[AXES]) {
  return openness_of(survey, at) > SLIVER * survey_fluid_share(survey, at);
}

// A path is a number whose digits are the faces that it leaves by. Returns the product of their
// apertures, or 0 if it takes an axis twice.
static double follow(const Survey *survey, Place *place, int path, int steps) {
  double width = 1;
  for (unsigned taken = 0; steps > 0 && width > 0; steps--, path /= AXES * SIDES) {
    const int axis = path % (AXES * SIDES) / SIDES, side = path % SIDES;
    if (taken >> axis & 1 || is_flat(survey, axis)) return 0;
    taken |= 1U << axis;
    width *= survey_aperture(survey, place_beside(place->at, axis, side).at, axis);
    place->at[axis] += outward(side);
    if (!is_in_box(survey, place->at)) return 0;
  }
  return width;
}

// The nearest cell that is no sliver, by the widest path.
static Place master_of(const Survey *survey, const int64_t at[AXES]) {
  Place best = place_beside(at, 0, 0);
  if (case_is_steady(survey->spec) || !is_sliver(survey, at)) return best;
  double widest = 0;
  for (int steps = 1, paths = AXES * SIDES; steps <= AXES && widest == 0;
       steps++, paths *= AXES * SIDES) {
    for (int path = 0; path < paths; path++) {
      Place end = place_beside(at, 0, 0);
      const double width = follow(survey, &end, path, steps);
      if (width > widest && !is_sliver(survey, end.at)) widest = width, best = end;
    }
  }
  return best;
}

static int code_of(const int64_t at[AXES], const int64_t master[AXES]) {
  int code = 0;
  for (int axis = 0; axis < AXES; axis++)
    code = 3 * code + (int)wrap_int(master[axis] - at[axis], 3);
  return code;
}

static void add_cell(Finder *finder, const int64_t at[AXES]) {
  Survey *survey = finder->survey;
  ShoreCell cell = {
      {at[0], at[1], at[2]}, solid_at_centre(survey, at), .master = master_of(survey, at)};
  for (int face = 0; face < AXES * SIDES; face++)
    cell.sights[face / SIDES][face % SIDES] = is_flat(survey, face / SIDES)
                                                  ? (Sight){NO_SOLID, 0, NO_SOLID}
                                                  : look(survey, &cell, face / SIDES, face % SIDES);
  cell.has_master = code_of(at, cell.master.at) != 0;
  *survey_entry(survey, finder->code, at) = (float)code_of(at, cell.master.at);
  *survey_entry(survey, finder->openness, at) = (float)openness_of(survey, at);
  LIST_ADD(&finder->shore->cells, cell);
}

// The master comes first.
static int list_members(const Finder *finder, Place master, Place members[OFFSETS]) {
  const Survey *survey = finder->survey;
  const int64_t *centre = master.at;
  const Box around = box_grown(
      (Box){{centre[0], centre[1], centre[2]}, {centre[0] + 1, centre[1] + 1, centre[2] + 1}},
      (int64_t[]){!is_flat(survey, 0), !is_flat(survey, 1), !is_flat(survey, 2)});
  int count = 0;
  members[count++] = master;
  FOR_EACH_CELL(at, around) {
    const int code = code_of(at, centre);
    if (code != 0 && *survey_entry(survey, finder->code, at) == (float)code)
      members[count++] = place_beside(at, 0, 0);
  }
  return count;
}

// Each member gets room in proportion to its open area, so the most cramped one bounds the rates of
// the cluster.
static void add_cluster(const Finder *finder, Place master) {
  const Survey *survey = finder->survey;
  Shore *shore = finder->shore;
  Place members[OFFSETS];
  double volumes[OFFSETS], fluid = 0, open = 0;
  const int count = list_members(finder, master, members);
  for (int n = 0; n < count; n++) {
    volumes[n] = grid_control_volume(&survey->spec->grid, members[n].at, NO_AXIS);
    fluid += volumes[n] * survey_fluid_share(survey, members[n].at);
    open += volumes[n] * (double)*survey_entry(survey, finder->openness, members[n].at);
  }
  for (int n = 0; n < count; n++) {
    const int64_t *at = members[n].at;
    LIST_ADD(&shore->members,
             (Member){layout_index(&survey->level.layout, at),
                      volumes[n] * survey_fluid_share(survey, at) / fluid, volumes[n] / fluid});
    if (box_contains(survey->level.owned, at))
      LIST_ADD(&shore->cramped,
               (CrampedCell){NARROWED(at), n > 0,
                             (double)*survey_entry(survey, finder->openness, at) * fluid / open});
  }
  LIST_ADD(&shore->firsts, shore->members.count);
}

static int compare_places(const void *one, const void *other) {
  const int64_t *a = ((const Place *)one)->at, *b = ((const Place *)other)->at;
  const int axis = a[2] != b[2] ? 2 : a[1] != b[1];
  return ORDER_OF(a[axis], b[axis]);
}

// A master lies beside a sliver, so it is on the shore too.
static Status add_clusters(const Finder *finder, Error *error) {
  Shore *shore = finder->shore;
  LIST_OF(Place) masters = {0};
  for (int64_t n = 0; n < shore->cells.count; n++) LIST_ADD(&masters, shore->cells.items[n].master);
  LIST_SORT(&masters, compare_places);
  LIST_ADD(&shore->firsts, 0);
  for (int64_t n = 0; n < masters.count; n++)
    if (n == 0 || compare_places(&masters.items[n - 1], &masters.items[n]) != 0)
      add_cluster(finder, masters.items[n]);
  free(masters.items);
  TRY(LIST_CHECK(&masters, error));
  TRY(LIST_CHECK(&shore->cells, error));
  TRY(LIST_CHECK(&shore->cramped, error));
  TRY(LIST_CHECK(&shore->members, error));
  TRY(LIST_CHECK(&shore->firsts, error));
  return scene_status(&finder->survey->scene, error);
}

Status shore_find(Shore *shore, Survey *survey, Error *error) {
  const Level *level = &survey->level;
  *shore = (Shore){0};
  Finder finder = {shore, survey};
  level_cleared_fields(level, PRECISION_SINGLE, &finder.code, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &finder.openness, 1);
  TRY(world_agree(level->world, device_status(level->device, error), error));
  FOR_EACH_CELL(at, level->owned) {
    if (is_on_shore(survey, at)) add_cell(&finder, at);
  }
  level_exchange(level, (Field[]){finder.code, finder.openness}, 2, MAX_HALO_DEPTH);
  return world_agree(level->world, add_clusters(&finder, error), error);
}

static int compare_with_cell(const void *place, const void *cell) {
  const Place other = place_beside(((const ShoreCell *)cell)->at, 0, 0);
  return compare_places(place, &other);
}

// The cells were listed in the order of compare_places.
const ShoreCell *shore_cell_at(const Shore *shore, const int64_t at[AXES]) {
  const Place place = place_beside(at, 0, 0);
  if (shore->cells.count == 0) return NULL;
  return bsearch(&place, shore->cells.items, (size_t)shore->cells.count, sizeof(ShoreCell),
                 compare_with_cell);
}

void shore_release(Shore *shore) {
  free(shore->cells.items);
  free(shore->cramped.items);
  free(shore->members.items);
  free(shore->firsts.items);
  *shore = (Shore){0};
}
