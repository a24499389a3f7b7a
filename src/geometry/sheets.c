#include "geometry/sheets.h"

#include "thin/passage.h"
#include "thin/slab.h"
#include "thin/slits.h"

// A sheet is sought along this many links from a face. It is at least the second fraction of one
// away.
static const double SEARCHED_LINKS = 2.5, NEAREST = 0.02;

static const double EDGE_MARGIN = M_SQRT2 / 4;

// A face with the cover c has the wall coefficient 4 c / (1 - c) / h^2. The edge then moves with c
// as it should, between the faces that are open and closed.
static const double EDGE_RESISTANCE = 4;

// Creeping flow through a slit of width g in a wall of thickness t loses (32 / pi + 12 t / g) mu q
// / g^2 (Roscoe 1949). To the grid, one open face is a slit of 1 + 2 EDGE_MARGIN cells.
static const double SLIT_RESISTANCE = 32 / M_PI;

// The margin may reach into a cell beside those that hold the sheet.
static bool is_near_sheet(const CutCells *cut_cells, Field marks, const int64_t at[AXES],
                          int axis) {
  const Box cells = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
  const Box around = box_with_range(box_grown(cells, cut_cells->level.layout.reach), axis,
                                    at[axis] - 1, at[axis] + 1);
  FOR_EACH_CELL(cell, around) {
    if (*cut_cells_entry(cut_cells, marks, cell) > 0) return true;
  }
  return false;
}

// The cover is 1 wherever it closes the face.
static void cover_face(CutCells *cut_cells, const int64_t at[AXES], int axis, double least) {
  float *aperture = cut_cells_entry(cut_cells, cut_cells->aperture[axis], at);
  double outside;
  if (sheets_are_slabs(cut_cells) &&
      slab_open_fraction(&cut_cells->solid_set, at, axis, &outside)) {
    *aperture = outside < least ? 0 : (float)fmin(*aperture, (float)outside);
    if (*aperture == 0) return;
  }
  const Blockage blockage = passage_blockage(&cut_cells->solid_set, at, axis, EDGE_MARGIN);
  if (blockage.widened == 0) return;
  const double open = fmin(*aperture, 1 - blockage.widened), left = open < least ? 0 : open;
  *cut_cells_entry(cut_cells, cut_cells->sheet_cover[axis], at) =
      left > 0 ? (float)blockage.widened : 1;
  *cut_cells_entry(cut_cells, cut_cells->sheet_margin[axis], at) =
      (float)(fmin(*aperture, 1 - blockage.true_share) - left);
  *aperture = (float)left;
}

static void cover_faces_in(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  const FlaggedFaces job = *(FlaggedFaces *)context;
  const Box faces = level_points(&cut_cells->level, job.axis);
  FOR_EACH_CELL_OF_BATCH(at, faces, batch) {
    if (!(cell_flags_at(job.flags, at) & CELL_REGULAR) &&
        is_near_sheet(cut_cells, cut_cells->sheet_cells, at, job.axis))
      cover_face(cut_cells, at, job.axis, job.least);
  }
}

void sheets_cover_faces(CutCells *cut_cells, const CellFlags *flags, double least) {
  const Level *level = &cut_cells->level;
  const Field marks = cut_cells->sheet_cells;
  level_fill(level, &marks, 1, 0);
  FOR_EACH_CELL_IN_THREADS(at, level->owned)
    *cut_cells_entry(cut_cells, marks, at) = cell_flags_at(flags, at) & CELL_THIN ? 1.F : 0.F;
  level_exchange(level, &marks, 1, 1);
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&cut_cells->config->grid.axis[axis])) continue;
    cut_cells_run_tasks(
        cut_cells, tasks_over_rows(level_points(level, axis),
                                   (Tasks){cover_faces_in, &(FlaggedFaces){flags, axis, least}}));
  }
}

static double cover_at(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  return *cut_cells_entry(cut_cells, cut_cells->sheet_cover[axis], at);
}

// The link to a neighbour beside the face passes between two faces that are normal to it.
static Index3 dividing_face(const WallFace *face, int axis, int side, int half) {
  return index_beside(index_beside(face->at, axis, side).at, face->axis, half - 1);
}

// The fraction of a link that sheets cut.
static double parted_share(const CutCells *cut_cells, const WallFace *face, int axis, int side) {
  const GridAxis *along = &cut_cells->config->grid.axis[face->axis];
  if (axis == face->axis) return 0;
  double covered = 0, whole = 0;
  for (int half = 0; half < SIDES; half++) {
    const Index3 dividing = dividing_face(face, axis, side, half);
    const double width = axis_width(along, dividing.at[face->axis]);
    covered += width * cover_at(cut_cells, dividing.at, axis);
    whole += width;
  }
  return covered / whole;
}

// Whether a plate's thickness takes a part of a neighbour.
static bool is_plate_in(const CutCells *cut_cells, const WallFace *face, int axis, int side) {
  const Index3 other = index_beside(face->at, axis, outward(side));
  if (axis == face->axis) return false;
  const double aperture = cut_cells_aperture(cut_cells, other.at, face->axis);
  return aperture > 0 && aperture < 1 && !sheets_are_slabs(cut_cells) &&
         *cut_cells_entry(cut_cells, cut_cells->sheet_cells, other.at) > 0;
}

bool sheet_is_beside(const CutCells *cut_cells, const WallFace *face) {
  if (!cut_cells->sheet_cover->data) return false;
  bool is_beside = cover_at(cut_cells, face->at, face->axis) > 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    if (grid_neighbour_coeff(&cut_cells->config->grid, face->at, face->axis, axis, side) == 0)
      continue;
    is_beside |=
        parted_share(cut_cells, face, axis, side) > 0 ||
        cover_at(cut_cells, index_beside(face->at, axis, outward(side)).at, face->axis) > 0 ||
        is_plate_in(cut_cells, face, axis, side);
  }
  return is_beside;
}

// Where a link meets a wall.
typedef struct {
  double length;   // of the link
  double fraction; // of that length; infinite if it meets none
  Crossing crossing;
  bool ends_in_solid;
} Meeting;

static Meeting follow_link(SolidSet *solid_set, const double from[AXES], int axis, int side,
                           double length) {
  Meeting meeting = {length, INFINITY};
  double start[AXES];
  passage_shift(solid_set, from, start);
  const double reach = SEARCHED_LINKS * length, lo = start[axis] - (side == SIDE_LOW ? reach : 0);
  const Trace *trace = solid_set_trace(solid_set, ray_through(start, axis, lo, lo + reach));
  const int64_t count = trace->crossings.count;
  if (count == 0) return meeting;
  meeting.crossing = trace->crossings.items[side == SIDE_LOW ? count - 1 : 0];
  const bool starts_inside = meeting.crossing.enters == (side == SIDE_LOW);
  const double distance = starts_inside ? 0 : fabs(meeting.crossing.at - from[axis]);
  meeting.fraction = fmax(distance / length, NEAREST);
  const double next =
      count > 1 ? trace->crossings.items[side == SIDE_LOW ? count - 2 : 1].at : INFINITY;
  meeting.ends_in_solid = !starts_inside && distance < length && fabs(next - start[axis]) > length;
  return meeting;
}

// At a sheet's edge, the link itself may miss it. The sheet is then sought beside the link.
static Meeting meet_wall(CutCells *cut_cells, const WallFace *face, int axis, int side,
                         bool is_parted) {
  const Grid *grid = &cut_cells->config->grid;
  const double length = axis == face->axis
                            ? axis_width(&grid->axis[axis], face->at[axis] - 1 + side)
                            : axis_gap(&grid->axis[axis], face->at[axis] + side);
  double from[AXES];
  grid_position(grid, face->at, face->axis, from);
  Meeting meeting = follow_link(&cut_cells->solid_set, from, axis, side, length);
  for (int n = 0; n < 2 * 2 * SIDES && is_parted && meeting.fraction > 1; n++) {
    const int across = (axis + 1 + n / SIDES % 2) % AXES;
    const GridAxis *along = &grid->axis[across];
    double beside[AXES] = {from[0], from[1], from[2]};
    beside[across] += outward(n % SIDES) * (n < 2 * SIDES ? 0.5 : 1 + EDGE_MARGIN) *
                      axis_width(along, min_int(face->at[across], along->cells - 1));
    meeting = follow_link(&cut_cells->solid_set, beside, axis, side, length);
  }
  if (is_parted && meeting.fraction > 1) meeting = (Meeting){length, 0.5, {.solid = NO_SOLID}};
  return meeting;
}

// The cell's width across the edge. That is the way along which the cover changes most.
static double width_across_edge(const CutCells *cut_cells, const WallFace *face) {
  const Grid *grid = &cut_cells->config->grid;
  double most = -1, width = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis == face->axis || axis_is_flat(&grid->axis[axis])) continue;
    const double change =
        fabs(cover_at(cut_cells, index_beside(face->at, axis, 1).at, face->axis) -
             cover_at(cut_cells, index_beside(face->at, axis, -1).at, face->axis));
    if (change > most) most = change, width = axis_width(&grid->axis[axis], face->at[axis]);
  }
  return width;
}

// In slow flow the pressure falls across a partly covered face by nu resistance v / width, for the
// fluid's own velocity v. In fast flow it has the loss of a sudden widening (Borda and Carnot),
// which the cut-cell form finds by itself.
static void add_edge(CutCells *cut_cells, WallFace *face) {
  const Grid *grid = &cut_cells->config->grid;
  const double cover = cover_at(cut_cells, face->at, face->axis), open = face->aperture;
  if (cover == 0) return;
  const SheetOpening opening = passage_opening(&cut_cells->solid_set, face->at, face->axis);
  const double gap = axis_gap(&grid->axis[face->axis], face->at[face->axis]);
  double width = width_across_edge(cut_cells, face), resistance = EDGE_RESISTANCE * cover;
  if (isfinite(opening.width)) {
    const double of_grid = SLIT_RESISTANCE / ((1 + 2 * EDGE_MARGIN) * (1 + 2 * EDGE_MARGIN));
    width = axis_width(&grid->axis[opening.axis], face->at[opening.axis]);
    resistance =
        (SLIT_RESISTANCE + 12 * opening.thickness / opening.width) * width / opening.width -
        of_grid * open;
  }
  if (width == 0) return;
  if (case_has_variable_viscosity(cut_cells->config)) {
    face->wall_coeff += resistance * open / (width * gap);
    face->area += cover / gap;
  } else {
    face->wall_coeff += resistance / (open * width * gap);
    face->loss_coeff += 0.5 * cover * cover / (open * open * gap);
  }
  if (isfinite(opening.width)) wall_face_mark_slit(face, cut_cells->config);
}

static void point_to_wall(const Case *config, WallFace *face, const Meeting *meeting, int axis,
                          int side) {
  const double *normal = meeting->crossing.normal;
  const double sign = -outward(side) * normal[axis] > 0 ? 1 : -1;
  face->surface = patched_surface(config, meeting->crossing.solid, meeting->crossing.patch);
  for (int n = 0; n < AXES; n++) {
    face->normal[n] = (float)(sign * normal[n]);
    face->to_wall[n] = -meeting->fraction * meeting->length * fabs(normal[axis]) * sign * normal[n];
  }
}

// A slit along a sheet has whole cells.
static void find_slit_drag(CutCells *cut_cells, WallFace *face) {
  double anchors[SIDES][AXES], point[AXES];
  for (int side = 0; side < SIDES; side++) {
    Index3 cell = index_beside(face->at, face->axis, side - 1);
    if (grid_control_volume(&cut_cells->config->grid, cell.at, NO_AXIS) == 0)
      cell.at[face->axis] -= outward(side);
    if (!passage_anchor(&cut_cells->solid_set, cell.at, anchors[side])) return;
  }
  for (int n = 0; n < AXES; n++) point[n] = 0.5 * (anchors[SIDE_LOW][n] + anchors[SIDE_HIGH][n]);
  const WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, point);
  const SlitFace place = {face->at, face->axis, face->aperture};
  const Slits slits = slits_around(&cut_cells->solid_set, &place, point, &near);
  if (slits.count == 0) return;
  bool is_closed[SIDES];
  for (int side = 0; side < SIDES; side++)
    is_closed[side] =
        cut_cells_aperture(cut_cells, index_beside(face->at, slits.items->axis, outward(side)).at,
                           face->axis) == 0;
  const SlitDrag drag =
      slit_drag_in_whole_cells(&cut_cells->solid_set, &place, slits.items, is_closed);
  face->wall_coeff = drag.wall_coeff;
  face->area = drag.area;
  face->surface = wall_surface(cut_cells->config, &slits.items->wall);
  wall_face_mark_slit(face, cut_cells->config);
}

// The Laplacian of the other form already has the term a_nb (0 - u) for a neighbour in a wall.
void sheet_find_drag(CutCells *cut_cells, WallFace *face) {
  const bool is_cut_form = case_has_variable_viscosity(cut_cells->config);
  double nearest = INFINITY;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const double a_nb =
        grid_neighbour_coeff(&cut_cells->config->grid, face->at, face->axis, axis, side);
    if (a_nb == 0) continue;
    const bool is_closed =
        cut_cells_aperture(cut_cells, index_beside(face->at, axis, outward(side)).at, face->axis) ==
        0;
    const double parted = is_closed ? 0 : parted_share(cut_cells, face, axis, side);
    const Meeting meeting = meet_wall(cut_cells, face, axis, side, parted > 0);
    const bool ends_at_wall = is_closed || (parted == 0 && meeting.ends_in_solid && !is_cut_form);
    if (isinf(meeting.fraction) || !(ends_at_wall || parted > 0)) continue;
    if (meeting.crossing.patch && !boundary_is_wall(meeting.crossing.patch)) continue;
    const double weight = a_nb * (ends_at_wall ? 1 : parted);
    const bool is_known = meeting.crossing.solid != NO_SOLID;
    face->wall_coeff += weight * (1 / meeting.fraction - (ends_at_wall && !is_cut_form));
    if (is_cut_form)
      face->area += weight * meeting.length * (is_known ? fabs(meeting.crossing.normal[axis]) : 1);
    if (!is_known || meeting.fraction >= nearest) continue;
    nearest = meeting.fraction;
    point_to_wall(cut_cells->config, face, &meeting, axis, side);
  }
  face->wall_coeff = fmax(face->wall_coeff, 0);
  if (cover_at(cut_cells, face->at, face->axis) == 0) find_slit_drag(cut_cells, face);
  add_edge(cut_cells, face);
  face->wall_coeff = (float)face->wall_coeff;
}

// The cut-cell form parts a link by itself. The two ends of a link lose the same momentum unless
// their apertures differ, and the sheet takes that difference.
void sheet_list_parted_links(CutCells *cut_cells, WallFace *face) {
  if (case_has_variable_viscosity(cut_cells->config)) return;
  PartedFace parted = {.at = NARROWED(face->at)};
  bool is_parted = false;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const double a_nb =
        grid_neighbour_coeff(&cut_cells->config->grid, face->at, face->axis, axis, side);
    const double other =
        cut_cells_aperture(cut_cells, index_beside(face->at, axis, outward(side)).at, face->axis);
    if (a_nb == 0 || other == 0) continue;
    parted.coeffs[axis][side] = a_nb * parted_share(cut_cells, face, axis, side);
    face->parted_coeff += parted.coeffs[axis][side] * (other - face->aperture);
    is_parted |= parted.coeffs[axis][side] > 0;
  }
  if (is_parted) LIST_ADD(&cut_cells->parted_faces[face->axis], parted);
}

void sheet_project_area(CutCells *cut_cells, CutCell *cell) {
  const Grid *grid = &cut_cells->config->grid;
  double vector[AXES] = {cell->normal[0], cell->normal[1], cell->normal[2]}, centre[AXES];
  bool is_covered = false;
  for (int n = 0; n < AXES * SIDES && cut_cells->sheet_cover->data; n++) {
    const int axis = n / SIDES;
    const Index3 face = index_beside(cell->at, axis, n % SIDES);
    is_covered |= cover_at(cut_cells, face.at, axis) > 0;
    vector[axis] -= outward(n % SIDES) * grid_face_area(grid, cell->at, axis) *
                    (double)*cut_cells_entry(cut_cells, cut_cells->sheet_margin[axis], face.at);
  }
  if (!is_covered) return;
  grid_position(grid, cell->at, NO_AXIS, centre);
  WallPlane wall;
  const bool is_slanted =
      solid_set_nearest_wall(&cut_cells->solid_set, centre, &wall) &&
      fmax(fabs(wall.normal[0]), fmax(fabs(wall.normal[1]), fabs(wall.normal[2]))) < 1 - 1e-6;
  cell->area = is_slanted ? fabs(dot(wall.normal, vector))
                          : fabs(vector[0]) + fabs(vector[1]) + fabs(vector[2]);
}
