#include <math.h>

#include "case/reader.h"

// What rounding may leave of a value that is meant to be zero, or on a face.
static const double NEGLIGIBLE = 1e-9;

static void check_viscosity(Reader *reader) {
  FluidSettings *fluid = &reader->spec->fluid;
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  const bool kinematic = section_entry(section, "kinematic_viscosity");
  const bool dynamic = section_entry(section, "dynamic_viscosity");
  if (kinematic && dynamic)
    reader_refuse_both(reader, section, "kinematic_viscosity", "dynamic_viscosity");
  else if (!kinematic && !dynamic)
    reader_complain(reader, section, "kinematic_viscosity",
                    "this key is missing; give it, or dynamic_viscosity and density");
  else if (dynamic && !section_entry(section, "density"))
    reader_complain(reader, section, "dynamic_viscosity", "this needs the density too");
  else if (dynamic)
    fluid->viscosity = fluid->dynamic_viscosity / fluid->density;
  if (reader->is_sound[SECTION_FLUID] && fluid->viscosity == 0 &&
      reader->spec->solver.mode == MODE_STEADY)
    reader_complain(reader, section, dynamic ? "dynamic_viscosity" : "kinematic_viscosity",
                    "in a steady run it must be above 0");
}

static void check_bulk_velocity(Reader *reader) {
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  for (int axis = 0; axis < AXES; axis++) {
    char key[] = "bulk_velocity_x";
    key[sizeof key - 2] = AXIS_NAMES[axis];
    reader->spec->fluid.has_bulk_velocity[axis] = section_entry(section, key);
    if (section_entry(section, key) && !reader->spec->box.periodic[axis])
      reader_complain(reader, section, key, "%c must be among the grid's periodic axes",
                      AXIS_NAMES[axis]);
  }
}

static void claim_face(Reader *reader, const Boundary *boundary, int axis, int side) {
  Case *spec = reader->spec;
  const char *face = face_name(axis, side);
  if (spec->box.periodic[axis]) {
    reader_complain(reader, reader_section(reader, SECTION_BOUNDARY, boundary->name), "face",
                    "%s has no boundary, since %c is periodic", face, AXIS_NAMES[axis]);
    return;
  }
  if (spec->face[axis][side]) {
    text_append(&spec->warnings, "[boundary %s] takes %s from [boundary %s]\n", boundary->name,
                face, spec->face[axis][side]->name);
    text_append(&spec->problem, "boundary.%s.%s = taken by %s\n", spec->face[axis][side]->name,
                face, boundary->name);
  }
  spec->face[axis][side] = boundary;
}

static Status assign_face(Reader *reader, int axis, int side) {
  Case *spec = reader->spec;
  for (int n = 0; n < spec->boundaries.count; n++)
    if (spec->boundaries.items[n].faces[axis * SIDES + side])
      claim_face(reader, &spec->boundaries.items[n], axis, side);
  if (spec->face[axis][side] || spec->box.periodic[axis]) return STATUS_OK;
  Boundary *wall;
  TRY_TAKE(&spec->arena, wall, 1, reader->error);
  wall->name = face_name(axis, side);
  wall->faces[axis * SIDES + side] = true;
  spec->face[axis][side] = wall;
  return reader_fill_defaults(reader, SECTION_BOUNDARY, wall);
}

// The largest magnitude at the centres of a wall's cell faces.
static Status largest_on_face(const Grid *grid, int axis, int side, Formula *formula, double time,
                              double *largest, Error *error) {
  const int64_t ghost = side == SIDE_LOW ? -1 : grid->axis[axis].cells;
  const Box face = box_with_range(grid_box(grid), axis, ghost, ghost + 1);
  const int64_t points = formula_varies_in_space(formula) ? box_cells(face) : 1;
  *largest = 0;
  for (int64_t point = 0; point < points; point++) {
    int64_t at[AXES];
    double position[AXES], value;
    box_cell(face, point, at);
    for (int n = 0; n < AXES; n++) position[n] = axis_centre(&grid->axis[n], at[n]);
    TRY(formula_evaluate(formula, position, time, &value, error));
    *largest = fmax(*largest, fabs(value));
  }
  return STATUS_OK;
}

static void check_wall(Reader *reader, int axis, int side, double time) {
  Case *spec = reader->spec;
  const Boundary *wall = spec->face[axis][side];
  double speeds[AXES], scale = spec->fluid.viscosity / grid_longest_side(&spec->grid);
  for (int component = 0; component < AXES; component++) {
    Formula *formula = wall->velocity[component];
    if (largest_on_face(&spec->grid, axis, side, formula, time, &speeds[component],
                        reader->error)) {
      if (time > 0) return; // The run may never meet this very time.
      reader_complain(reader, reader_section(reader, SECTION_BOUNDARY, wall->name), "velocity",
                      "%s",
                      reader->error->message + strlen(formula_origin(formula)) + strlen(": "));
      return;
    }
    scale = fmax(scale, speeds[component]);
    if (component != axis) spec->wall_speed = fmax(spec->wall_speed, speeds[component]);
  }
  if (speeds[axis] > NEGLIGIBLE * scale)
    reader_complain(
        reader, reader_section(reader, SECTION_BOUNDARY, wall->name), "velocity",
        "the wall at %s would move through itself: its velocity along %c must be 0, but "
        "reaches %g",
        face_name(axis, side), AXIS_NAMES[axis], speeds[axis]);
}

// A normal velocity that uses t is tried at a few times that are unlikely to be its zeros.
static void check_wall_in_time(Reader *reader, int axis, int side) {
  const double shares[] = {0, 0.1234567, 0.618034, 0.987123};
  const double end = reader->spec->solver.end_time;
  const bool changes = formula_varies_in_time(reader->spec->face[axis][side]->velocity[axis]);
  const int before = reader->complaints.count;
  for (int n = 0; n < (changes ? COUNT_OF(shares) : 1) && reader->complaints.count == before; n++)
    check_wall(reader, axis, side, shares[n] * (isfinite(end) ? end : 1));
}

static void check_coordinate(Reader *reader, const Section *section, const char *key, int axis,
                             double *coordinate) {
  const GridAxis *along = &reader->spec->grid.axis[axis];
  const double inside = fmin(fmax(*coordinate, along->nodes[0]), along->nodes[along->cells]);
  if (fabs(inside - *coordinate) > NEGLIGIBLE * axis_length(along))
    reader_complain(reader, section, key, "%c = %g is outside the box, which runs from %g to %g",
                    AXIS_NAMES[axis], *coordinate, along->nodes[0], along->nodes[along->cells]);
  *coordinate = inside;
}

static void check_inside(Reader *reader, SectionKind kind, const char *name, const char *key,
                         double point[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    check_coordinate(reader, reader_section(reader, kind, name), key, axis, &point[axis]);
}

static void check_samples(Reader *reader) {
  const Case *spec = reader->spec;
  const bool probes = reader->is_sound[SECTION_PROBE], lines = reader->is_sound[SECTION_LINE];
  for (int n = 0; probes && n < spec->probes.count; n++)
    check_inside(reader, SECTION_PROBE, spec->probes.items[n].name, "at", spec->probes.items[n].at);
  for (int n = 0; lines && n < spec->lines.count; n++) {
    Line *line = &spec->lines.items[n];
    check_inside(reader, SECTION_LINE, line->name, "from", line->from);
    check_inside(reader, SECTION_LINE, line->name, "to", line->to);
  }
  for (int n = 0; n < spec->slices.count && reader->is_sound[SECTION_SLICE]; n++) {
    Slice *slice = &spec->slices.items[n];
    check_coordinate(reader, reader_section(reader, SECTION_SLICE, slice->name), "at",
                     slice->normal, &slice->at);
  }
}

Status reader_cross_check(Reader *reader) {
  reader_check_timing(reader);
  if (reader->is_sound[SECTION_FLUID]) check_viscosity(reader);
  if (!reader->is_sound[SECTION_GRID]) return STATUS_OK;
  check_bulk_velocity(reader);
  check_samples(reader);
  if (!reader->is_sound[SECTION_BOUNDARY]) return STATUS_OK;
  for (int axis = 0; axis < AXES; axis++) {
    for (int side = 0; side < SIDES; side++) {
      TRY(assign_face(reader, axis, side));
      if (reader->spec->face[axis][side]) check_wall_in_time(reader, axis, side);
    }
  }
  return STATUS_OK;
}
