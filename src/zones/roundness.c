#include "zones/roundness.h"

// A surface is round if the frame crosses it at less than this fraction of its speed. A polygon of
// twelve sides passes.
static const double MOST_CROSSING = 0.3;

// Whether the frame crosses a unit normal at a point, by more than a cell's width can explain.
static bool crosses(const Coverage *coverage, const int64_t at[AXES], const double point[AXES],
                    const double normal[AXES]) {
  const Grid *grid = &coverage->level->shape.grid;
  double velocity[AXES], widths[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    velocity[axis] = zone_frame_velocity(coverage->zone, point, axis);
    widths[axis] = axis_is_flat(&grid->axis[axis]) ? 0 : axis_width(&grid->axis[axis], at[axis]);
  }
  const double *rotation = coverage->zone->rotation;
  return fabs(dot(velocity, normal)) >
         MOST_CROSSING * sqrt(dot(velocity, velocity)) +
             0.5 * sqrt(dot(rotation, rotation) * dot(widths, widths));
}

static Status refuse(const Coverage *coverage, const double point[AXES], const char *what,
                     const char *name, const char *advice, Error *error) {
  return FAIL(
      error, STATUS_BAD_INPUT,
      "%s: [zone %s] turns, but %s%s is not round about its axis near (%.4g, %.4g, %.4g). %s",
      coverage->cut_cells->config->path, coverage->zone->region.name, what, name, point[0],
      point[1], point[2], advice);
}

static Status check_edge(Coverage *coverage, const int64_t at[AXES], Error *error) {
  CutCells *cut_cells = coverage->cut_cells;
  double centre[AXES];
  grid_position(&cut_cells->config->grid, at, NO_AXIS, centre);
  WallPlane edge;
  if (!(cell_flags_at(&coverage->flags, at) & CELL_CUT) ||
      cut_cells_fluid_fraction(cut_cells, at) < 1 ||
      !solid_set_nearest_wall(&coverage->shape.set, centre, &edge) || edge.cells_away > 0.51 ||
      !crosses(coverage, at, edge.point, edge.normal))
    return STATUS_OK;
  return refuse(coverage, edge.point, "its edge", "",
                "Make it a cylinder about the line through pivot along rotation", error);
}

static Status check_box(const Coverage *coverage, const int64_t at[AXES], Error *error) {
  const Grid *grid = &coverage->level->shape.grid;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Index3 beside = index_beside(at, axis, side);
    double point[AXES], normal[AXES] = {0};
    normal[axis] = 1;
    if (beside.at[axis] != side * grid->axis[axis].cells ||
        cut_cells_aperture(coverage->cut_cells, beside.at, axis) < 0.5)
      continue;
    grid_position(grid, beside.at, axis, point);
    if (crosses(coverage, at, point, normal))
      return refuse(coverage, point, "the face of the box in it", "", "End the zone before it",
                    error);
  }
  return STATUS_OK;
}

static bool turns_with_zone(const Coverage *coverage, const Solid *solid) {
  return solid->turns_with && strcmp(solid->turns_with, coverage->zone->region.name) == 0;
}

// The faces that a fixed sheet closes would turn with the frame, and a wire has no normal to check.
static Status check_thin_part(const Coverage *coverage, const CutCell *cell, Error *error) {
  const CutCells *cut_cells = coverage->cut_cells;
  const Case *config = cut_cells->config;
  const Solid *solid = &config->solids.items[cell->solid];
  const bool is_sheet = cut_cells->has_sheets && solid_models_thin_parts(solid) &&
                        *cut_cells_entry(cut_cells, cut_cells->sheet_cells, cell->at) > 0;
  if (turns_with_zone(coverage, solid) || !(is_sheet || cell->wire) ||
      !(cell_flags_at(&coverage->flags, cell->at) & CELL_SOLID))
    return STATUS_OK;
  double centre[AXES];
  grid_position(&config->grid, cell->at, NO_AXIS, centre);
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: [zone %s] turns, but holds a fixed %s of [solid %s] near (%.4g, %.4g, %.4g). "
              "Give the solid turns_with, end the zone before it, or use cells that resolve it",
              config->path, coverage->zone->region.name, cell->wire ? "wire" : "sheet", solid->name,
              centre[0], centre[1], centre[2]);
}

// A sliver of wall has no reliable normal.
static Status check_wall(Coverage *coverage, const CutCell *cell, Error *error) {
  const Case *config = coverage->cut_cells->config;
  const Solid *solid = &config->solids.items[cell->solid];
  double centre[AXES], normal[AXES], section = 0;
  grid_position(&config->grid, cell->at, NO_AXIS, centre);
  const double area = sqrt(dot(cell->normal, cell->normal));
  for (int axis = 0; axis < AXES; axis++) {
    normal[axis] = area > 0 ? cell->normal[axis] / area : 0;
    section += fabs(normal[axis]) * grid_face_area(&config->grid, cell->at, axis);
  }
  const bool turns = turns_with_zone(coverage, solid);
  const bool is_inside = cell_flags_at(&coverage->flags, cell->at) & CELL_SOLID;
  if (turns == is_inside || area < 0.25 * section || !crosses(coverage, cell->at, centre, normal))
    return STATUS_OK;
  return refuse(coverage, centre, "the solid ", solid->name,
                turns ? "That is outside the zone, so make the zone larger"
                      : "Give it turns_with, or end the zone before it",
                error);
}

Status roundness_check(Coverage *coverage, Error *error) {
  const CutCells *cut_cells = coverage->cut_cells;
  if (cut_cells->config->solids.count > 0 && !cut_cells_has_solids(cut_cells))
    return STATUS_OK; // A plan of the memory leaves out the solids, which may hide the edge.
  for (int64_t n = 0; n < coverage->cells.count; n++) {
    const ZoneCell *cell = &coverage->cells.items[n];
    const int64_t at[AXES] = {cell->at[0], cell->at[1], cell->at[2]};
    if (cell->cover > 0) TRY(check_edge(coverage, at, error));
    if (cell->cover == 1) TRY(check_box(coverage, at, error));
  }
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    TRY(check_thin_part(coverage, &cut_cells->cells.items[n], error));
    TRY(check_wall(coverage, &cut_cells->cells.items[n], error));
  }
  return STATUS_OK;
}
