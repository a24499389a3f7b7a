#include "reader/check_scalars.h"

#include <math.h>

#include "base/files.h"
#include "reader/check_columns.h"

// The names of the columns and datasets beside the scalars', and of the variables in formulas.
static const char *const RESERVED_NAMES[] = {"x",  "y",    "z",    "t",    "pi",        "u",  "v",
                                             "w",  "p",    "uu",   "vv",   "ww",        "uv", "uw",
                                             "vw", "grid", "step", "time", "continuity"};

// Keywords ignore letter case.
static bool is_built_in(const OutputFields *fields, const char *name) {
  for (int n = 0; n < COUNT_OF(RESERVED_NAMES); n++)
    if (strcmp(name, RESERVED_NAMES[n]) == 0) return true;
  for (int n = 0; n < fields->built_in_count; n++)
    if (span_is_word(span_of(name), fields->names[n])) return true;
  return span_is_word(span_of(name), "none");
}

void reader_check_scalar_names(Reader *reader) {
  const Case *config = reader->config;
  for (int n = 0; n < config->scalars.count; n++) {
    const char *name = config->scalars.items[n].name;
    if (!is_built_in(&config->output.fields, name)) continue;
    diagnostics_add(&reader->diagnostics, reader_section(reader, SECTION_SCALAR, name)->line,
                    "[scalar %s]: '%s' is the name of a built-in field or column%s; choose another",
                    name, name,
                    case_is_rans(config) ? ", or of a variable of the turbulence model" : "");
    reader->is_valid[SECTION_SCALAR] = false;
  }
}

// A heat capacity this large is in J / (kg K), and the default density of 1 is then an oversight.
static const double REAL_HEAT_CAPACITY = 100;

static void find_diffusivity(Reader *reader, const Section *section, ScalarSettings *scalar) {
  const bool is_heat = section_entry(section, "conductivity");
  scalar->capacity = 1;
  reader_refuse_both(reader, section, "diffusivity", is_heat ? "conductivity" : "heat_capacity");
  if (section_entry(section, "diffusivity")) {
    if (scalar->diffusivity == 0 && case_is_steady(reader->config))
      reader_error(reader, section, "diffusivity",
                   "in a steady run it must be above 0, or nothing decides the value in an eddy");
  } else if (!is_heat) {
    reader_error(reader, section, "diffusivity",
                 "this key is missing (give it, or conductivity and heat_capacity)");
  } else if (!section_entry(section, "heat_capacity")) {
    reader_error(reader, section, "conductivity", "this needs the heat_capacity too");
  } else if (reader->is_valid[SECTION_FLUID]) {
    if (scalar->heat_capacity >= REAL_HEAT_CAPACITY &&
        !section_entry(reader_section(reader, SECTION_FLUID, ""), "density"))
      reader_error(reader, section, "heat_capacity", "this is per mass, so give [fluid] density");
    scalar->capacity = reader->config->fluid.density * scalar->heat_capacity;
    scalar->diffusivity = scalar->conductivity / scalar->capacity;
    if (!isnormal(scalar->diffusivity))
      reader_error(reader, section, "conductivity",
                   "conductivity / (density heat_capacity) is beyond the range of numbers");
  }
}

static void check_scalar(Reader *reader, ScalarSettings *scalar) {
  Case *config = reader->config;
  const Section *section = reader_section(reader, SECTION_SCALAR, scalar->name);
  const double *gravity = config->fluid.gravity;
  if (section_entry(section, "expansion") && !section_entry(section, "reference"))
    reader_error(reader, section, "expansion",
                 "this needs a reference too: the value at which the fluid has no buoyancy");
  find_diffusivity(reader, section, scalar);
  if (scalar->expansion != 0 && gravity[0] == 0 && gravity[1] == 0 && gravity[2] == 0)
    text_append(&config->warnings, "[%s] expansion does nothing without [fluid] gravity\n",
                section->title);
}

static bool has_key(const Section *section, const char *key, const char *scalar) {
  return section_entry(section, path_of("%s.%s", key, scalar).text);
}

static void require_with(Reader *reader, const Section *section, const char *key,
                         const char *needed, const char *scalar) {
  if (has_key(section, key, scalar) && !has_key(section, needed, scalar))
    reader_error(reader, section, path_of("%s.%s", key, scalar).text, "this needs %s.%s too",
                 needed, scalar);
}

// A surface has one condition. A solid that conducts may have a power and a transfer coefficient.
static void check_kinds(Reader *reader, const Section *section, const char *scalar) {
  static const char *const KINDS[] = {"value", "flux", "transfer", "power"};
  const int count = has_key(section, "conductivity", scalar) ? 2 : COUNT_OF(KINDS);
  for (int second = 1; second < count; second++)
    for (int first = 0; first < second; first++)
      reader_refuse_both(reader, section, path_of("%s.%s", KINDS[first], scalar).text,
                         path_of("%s.%s", KINDS[second], scalar).text);
  require_with(reader, section, "transfer", "ambient", scalar);
  require_with(reader, section, "ambient", "transfer", scalar);
}

static void refuse_on_conductor(Reader *reader, const Section *section, const char *scalar) {
  static const char *const KINDS[] = {"value", "flux"};
  for (int n = 0; n < COUNT_OF(KINDS); n++)
    if (has_key(section, KINDS[n], scalar))
      reader_error(
          reader, section, path_of("%s.%s", KINDS[n], scalar).text,
          "the surface of a solid that conducts finds its own %s. Give the solid power.%s, "
          "or let it touch a wall or another solid that has this key",
          KINDS[n], scalar);
}

static void check_conductor(Reader *reader, const Section *section, const Solid *solid,
                            int scalar) {
  const Case *config = reader->config;
  const char *name = config->scalars.items[scalar].name;
  const Path key = path_of("conductivity.%s", name);
  refuse_on_conductor(reader, section, name);
  if (config->scalars.items[scalar].conductivity == 0)
    reader_error(reader, section, key.text,
                 "[scalar %s] needs conductivity and heat_capacity too, in place of diffusivity",
                 name);
  if (!case_is_steady(config) &&
      !(section_entry(section, "density") && has_key(section, "heat_capacity", name)))
    reader_error(reader, section, key.text,
                 "a transient run needs the solid's density and heat_capacity.%s too", name);
  // One that turns with a zone is at rest in its frame.
  if (reader->is_valid[SECTION_SOLID] && !solid->turns_with &&
      !formulas_are_zero(solid->keys.velocity))
    reader_error(
        reader, section, key.text,
        "a solid with a velocity cannot conduct, since its motion would not carry its heat");
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *patch = &config->boundaries.items[n];
    if (patch->on && strcmp(patch->on, solid->name) == 0 && !boundary_is_permeable(patch))
      refuse_on_conductor(reader, reader_section(reader, SECTION_BOUNDARY, patch->name), name);
  }
}

static void check_material(Reader *reader, const Section *section, const Solid *solid) {
  bool conducts = false;
  for (int n = 0; n < reader->config->scalars.count; n++) {
    const char *name = reader->config->scalars.items[n].name;
    require_with(reader, section, "heat_capacity", "conductivity", name);
    if (!has_key(section, "value", name))
      require_with(reader, section, "contact_resistance", "conductivity", name);
    if (!has_key(section, "conductivity", name)) continue;
    conducts = true;
    check_conductor(reader, section, solid, n);
  }
  if (!conducts && section_entry(section, "density"))
    reader_error(reader, section, "density", "only a solid with conductivity.NAME uses this");
}

// `boundary` is NULL for a solid.
static void check_conditions(Reader *reader, const Section *section, const Boundary *boundary) {
  for (int n = 0; n < reader->config->scalars.count; n++) {
    const char *name = reader->config->scalars.items[n].name;
    const Path value = path_of("value.%s", name);
    check_kinds(reader, section, name);
    if ((!boundary || boundary_is_wall(boundary)) && section_entry(section, value.text) &&
        reader->config->scalars.items[n].diffusivity == 0)
      text_append(&reader->config->warnings,
                  "[%s] %s cannot diffuse into the fluid, since the diffusivity is 0\n",
                  section->title, value.text);
    if (boundary_traits(boundary).scalar_rule == SCALAR_VALUE_REQUIRED &&
        !section_entry(section, value.text))
      reader_error(reader, section, value.text, "an inlet must say how much %s it brings", name);
  }
}

void reader_check_scalars(Reader *reader) {
  Case *config = reader->config;
  const double *gravity = config->fluid.gravity;
  if (!reader->is_valid[SECTION_SCALAR]) return;
  if ((gravity[0] != 0 || gravity[1] != 0 || gravity[2] != 0) && !case_is_buoyant(config, NO_AXIS))
    text_append(&config->warnings,
                "[fluid] gravity does nothing, since no scalar has an expansion; "
                "for a force on all of the fluid, give acceleration\n");
  for (int n = 0; n < config->scalars.count; n++) check_scalar(reader, &config->scalars.items[n]);
  reader_check_columns(reader);
  for (int n = 0; n < config->boundaries.count; n++)
    check_conditions(reader,
                     reader_section(reader, SECTION_BOUNDARY, config->boundaries.items[n].name),
                     &config->boundaries.items[n]);
  for (int n = 0; n < config->solids.count; n++) {
    const Section *section = reader_section(reader, SECTION_SOLID, config->solids.items[n].name);
    check_conditions(reader, section, NULL);
    check_material(reader, section, &config->solids.items[n]);
  }
  // The scalars' order decides the order of the columns, and the digest.
  if (config->scalars.count > 0) reader_record_order(reader, SECTION_SCALAR);
}
