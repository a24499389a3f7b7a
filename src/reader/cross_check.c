#include "reader/cross_check.h"

#include "reader/check_scalars.h"
#include "reader/check_time.h"
#include "reader/patches.h"

#include <math.h>

static void check_viscosity(Reader *reader) {
  FluidSettings *fluid = &reader->config->fluid;
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  const bool kinematic = section_entry(section, "kinematic_viscosity");
  const bool dynamic = section_entry(section, "dynamic_viscosity");
  if (kinematic && dynamic)
    reader_refuse_both(reader, section, "kinematic_viscosity", "dynamic_viscosity");
  else if (!kinematic && !dynamic)
    reader_error(reader, section, "kinematic_viscosity",
                 "this key is missing; give it, or dynamic_viscosity and density");
  else if (dynamic && !section_entry(section, "density"))
    reader_error(reader, section, "dynamic_viscosity", "this needs the density too");
  else if (dynamic)
    fluid->viscosity = fluid->dynamic_viscosity / fluid->density;
  if (reader->is_valid[SECTION_FLUID] && fluid->viscosity == 0 && case_is_steady(reader->config))
    reader_error(reader, section, dynamic ? "dynamic_viscosity" : "kinematic_viscosity",
                 "in a steady run it must be above 0");
}

static void check_rheology(Reader *reader) {
  const FluidSettings *fluid = &reader->config->fluid;
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  const char *model = rheology_name(fluid->rheology.kind);
  if (!section_entry(section, "density"))
    reader_error(reader, section, "viscosity_model", "%s needs the density too", model);
  if (fluid->rheology.infinite_shear_viscosity > fluid->rheology.zero_shear_viscosity)
    reader_error(reader, section, "infinite_shear_viscosity",
                 "this may not exceed zero_shear_viscosity. For a fluid that shear thickens, set "
                 "flow_index above 1");
  if (fluid->turbulence != TURBULENCE_NONE && fluid->turbulence != TURBULENCE_AUTO)
    reader_error(reader, section, "turbulence",
                 "%s is for Newtonian fluids, and cannot be used with viscosity_model = %s",
                 turbulence_name(fluid->turbulence), model);
}

static void check_turbulence(Reader *reader) {
  const Case *config = reader->config;
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  if (case_is_les(config) && case_is_steady(config) && reader->is_valid[SECTION_SOLVER])
    reader_error(reader, section, "turbulence",
                 "this models only the eddies that are smaller than a cell, and a steady run has "
                 "none of the larger ones. Set mode = transient, and average with [statistics]");
  if (case_is_rans(config) && config->fluid.viscosity == 0 && reader->is_valid[SECTION_FLUID])
    reader_error(reader, section, "turbulence",
                 "%s needs a viscosity above 0, for its law of the wall",
                 turbulence_name(config->fluid.turbulence));
  if (config->fluid.wall_model == WALL_MODEL_YES && config->fluid.viscosity == 0 &&
      reader->is_valid[SECTION_FLUID])
    reader_error(reader, section, "wall_model", "the law of the wall needs a viscosity above 0");
}

static void check_bulk_velocity(Reader *reader) {
  const Section *section = reader_section(reader, SECTION_FLUID, "");
  for (int axis = 0; axis < AXES; axis++) {
    char key[] = "bulk_velocity_x";
    key[sizeof key - 2] = AXIS_NAMES[axis];
    reader->config->fluid.has_bulk_velocity[axis] = section_entry(section, key);
    if (section_entry(section, key) && !reader->config->box.periodic[axis])
      reader_error(reader, section, key, "%c must be among the grid's periodic axes",
                   AXIS_NAMES[axis]);
  }
}

static void check_coordinate(Reader *reader, const Section *section, const char *key, int axis,
                             double *coordinate) {
  const GridAxis *along = &reader->config->grid.axis[axis];
  const double inside = fmin(fmax(*coordinate, along->nodes[0]), along->nodes[along->cells]);
  if (fabs(inside - *coordinate) > NEGLIGIBLE * axis_length(along))
    reader_error(reader, section, key, "%c = %g is outside the box, which runs from %g to %g",
                 AXIS_NAMES[axis], *coordinate, along->nodes[0], along->nodes[along->cells]);
  *coordinate = inside;
}

static void check_inside(Reader *reader, SectionKind kind, const char *name, const char *key,
                         double point[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    check_coordinate(reader, reader_section(reader, kind, name), key, axis, &point[axis]);
}

static void check_samples(Reader *reader) {
  const Case *config = reader->config;
  const bool probes = reader->is_valid[SECTION_PROBE], lines = reader->is_valid[SECTION_LINE];
  for (int n = 0; probes && n < config->probes.count; n++)
    check_inside(reader, SECTION_PROBE, config->probes.items[n].name, "at",
                 config->probes.items[n].at);
  for (int n = 0; lines && n < config->lines.count; n++) {
    Line *line = &config->lines.items[n];
    check_inside(reader, SECTION_LINE, line->name, "from", line->from);
    check_inside(reader, SECTION_LINE, line->name, "to", line->to);
  }
  for (int n = 0; n < config->slices.count && reader->is_valid[SECTION_SLICE]; n++) {
    Slice *slice = &config->slices.items[n];
    check_coordinate(reader, reader_section(reader, SECTION_SLICE, slice->name), "at",
                     slice->normal, &slice->at);
  }
}

Status reader_cross_check(Reader *reader) {
  reader_check_timing(reader);
  if (case_is_non_newtonian(reader->config)) {
    if (reader->is_valid[SECTION_FLUID]) check_rheology(reader);
  } else {
    if (reader->is_valid[SECTION_FLUID]) check_viscosity(reader);
    check_turbulence(reader);
  }
  reader_check_scalars(reader);
  if (!reader->is_valid[SECTION_GRID]) return STATUS_OK;
  check_bulk_velocity(reader);
  check_samples(reader);
  return reader->is_valid[SECTION_BOUNDARY] ? reader_assign_faces(reader) : STATUS_OK;
}
