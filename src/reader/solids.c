#include "reader/solids.h"

#include <inttypes.h>
#include <math.h>

#include "base/files.h"
#include "base/hash.h"
#include "maths/trigonometry.h"
#include "meshfile/mesh_file.h"
#include "reader/images.h"

// Quarter turns are exact, so that faces stay on grid lines.
static void cosine_and_sine(double degrees, double *cosine, double *sine) {
  const double radians = fmod(degrees, 360) * M_PI / 180;
  const bool is_quarter = fmod(degrees, 90) == 0;
  *cosine = is_quarter ? round(strict_cos(radians)) : strict_cos(radians);
  *sine = is_quarter ? round(strict_sin(radians)) : strict_sin(radians);
}

static void transform_triangles(const Shape *shape, Triangle *triangles) {
  double cosine[AXES], sine[AXES];
  for (int axis = 0; axis < AXES; axis++)
    cosine_and_sine(shape->rotate[axis], &cosine[axis], &sine[axis]);
  for (int64_t n = 0; n < 3 * shape->triangle_count; n++) {
    double *point = triangles[n / 3].corner[n % 3];
    for (int axis = 0; axis < AXES; axis++) point[axis] *= shape->scale;
    for (int axis = 0; axis < AXES; axis++) {
      const double next = point[(axis + 1) % AXES], last = point[(axis + 2) % AXES];
      point[(axis + 1) % AXES] = cosine[axis] * next - sine[axis] * last;
      point[(axis + 2) % AXES] = sine[axis] * next + cosine[axis] * last;
    }
    for (int axis = 0; axis < AXES; axis++) point[axis] += shape->translate[axis];
  }
}

// Loads a mesh file, whose checksum becomes part of the problem. Collective.
static Status load_file(Reader *reader, SectionKind kind, Solid *solid, Text *contents) {
  Shape *shape = &solid->shape;
  Case *config = reader->config;
  Error *error = reader->error;
  if (shape->kind == SHAPE_VOXELS) return reader_load_image(reader, solid);
  if (ON_FIRST_RANK(reader->world, mesh_file_read(shape->file, contents, error), error))
    return STATUS_BAD_INPUT;
  TRY(world_broadcast_text(reader->world, contents, error));
  names_add(&config->inputs, shape->file);
  text_append(&config->problem, "%s.%s.file = a file with the checksum %016" PRIx64 "\n",
              section_type(kind)->name, solid->name,
              hash_bytes(0, text_string(contents), (int64_t)contents->length));
  Triangle *triangles = NULL;
  Status status = mesh_file_parse(contents, shape, &triangles, &config->arena, error);
  if (status == STATUS_OK) transform_triangles(shape, triangles);
  if (status == STATUS_OK && kind == SECTION_SOLID) {
    shape->cache = arena_alloc(&config->arena, 1, sizeof *shape->cache, error);
    if (!shape->cache) status = STATUS_SYSTEM;
  }
  return world_agree(reader->world, status, error);
}

static void find_middle(Shape *shape) {
  for (int axis = 0; axis < AXES; axis++) {
    double lo = shape_has_corners(shape) ? shape->min[axis] : shape->center[axis];
    double hi = shape_has_corners(shape) ? shape->max[axis] : shape->center[axis];
    for (int64_t n = 0; shape->triangles && n < 3 * shape->triangle_count; n++) {
      const double coordinate = shape->triangles[n / 3].corner[n % 3][axis];
      lo = n == 0 || coordinate < lo ? coordinate : lo;
      hi = n == 0 || coordinate > hi ? coordinate : hi;
    }
    shape->middle[axis] = 0.5 * (lo + hi);
  }
}

static void check_solid(Reader *reader, const Section *section, Solid *solid) {
  const Shape *shape = &solid->shape;
  for (int axis = 0; axis < AXES && shape->kind == SHAPE_BOX; axis++)
    if (!(shape->max[axis] > shape->min[axis]))
      reader_error(reader, section, "max", "%c = %g must be above min's %g", AXIS_NAMES[axis],
                   shape->max[axis], shape->min[axis]);
  if (shape->level_set && formula_is_comparison(shape->level_set))
    reader_error(reader, section, "level",
                 "a comparison cannot say how far away the surface is. Write a difference that "
                 "is negative inside: x^2 + y^2 - 1 for x^2 + y^2 < 1, with max for && and min "
                 "for ||");
  if (reader_section(reader, SECTION_BOUNDARY, solid->name))
    diagnostics_add(&reader->diagnostics, section->line,
                    "[%s] has the name of a boundary, so the results could not tell them apart",
                    section->title);
}

// Sheets and wires have no volume to conduct in. An image's smallest parts are its voxels.
static bool takes_thin_models(const Case *config, SectionKind kind, const Solid *solid) {
  if (kind == SECTION_ZONE || solid->shape.kind == SHAPE_VOXELS) return false;
  for (int n = 0; n < config->scalars.count; n++)
    if (solid_conducts(solid, n)) return false;
  return true;
}

// A zone's shape is loaded as a solid's is. Collective.
static Status load_shape(Reader *reader, SectionKind kind, Solid *solid) {
  const Section *section = reader_section(reader, kind, solid->name);
  check_solid(reader, section, solid);
  solid->has_gap_model = solid_models_thin_parts(solid);
  if (!takes_thin_models(reader->config, kind, solid)) solid->thin_parts = THIN_PARTS_FILLED;
  Text contents = {0};
  const Status status = solid->shape.file ? load_file(reader, kind, solid, &contents) : STATUS_OK;
  text_release(&contents);
  find_middle(&solid->shape);
  solid->shape.has_given_box = section_entry(reader_section(reader, SECTION_GRID, ""), "size");
  if (status == STATUS_SYSTEM) return status;
  if (status != STATUS_OK) reader_error(reader, section, "file", "%s", reader->error->message);
  return STATUS_OK;
}

Status reader_load_solids(Reader *reader) {
  Case *config = reader->config;
  for (int n = 0; n < config->zones.count && reader->is_valid[SECTION_ZONE]; n++)
    TRY(load_shape(reader, SECTION_ZONE, &config->zones.items[n].region));
  if (!reader->is_valid[SECTION_SOLID] || config->solids.count == 0) return STATUS_OK;
  for (Solid *solid = config->solids.items; solid < config->solids.items + config->solids.count;
       solid++) {
    TRY(load_shape(reader, SECTION_SOLID, solid));
    if (solid > config->solids.items)
      solid->first_part = solid[-1].first_part + solid[-1].shape.parts.count;
  }
  reader_record_order(reader, SECTION_SOLID);
  return STATUS_OK;
}
