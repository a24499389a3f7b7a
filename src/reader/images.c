#include "reader/images.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/hash.h"
#include "image/image_file.h"
#include "shapes/voxels.h"

// A length may differ from a whole number of voxels by this part of one.
static const double VOXEL_SLACK = 1e-4;

enum { MOST_CELLS_ALONG = 1 << 24 };

static bool has_image_suffix(Span file) {
  static const char *const SUFFIXES[] = {".tif", ".tiff", ".raw"};
  for (int n = 0; n < COUNT_OF(SUFFIXES); n++) {
    const size_t length = strlen(SUFFIXES[n]);
    if (file.length > length && span_is_word((Span){span_end(file) - length, length}, SUFFIXES[n]))
      return true;
  }
  return false;
}

bool section_is_image(const Section *section) {
  if (section->kind != SECTION_SOLID) return false;
  const Entry *shape = section_entry(section, "shape"), *file = section_entry(section, "file");
  if (section_entry(section, "voxel_size") || section_entry(section, "voxels")) return true;
  if (shape) return span_is_word(unquoted(shape->value), shape_name(SHAPE_VOXELS));
  return file && has_image_suffix(unquoted(file->value));
}

bool reader_has_image(const Reader *reader) {
  for (const Section *section = reader->document.sections; section; section = section->next)
    if (section_is_given(section) && section_is_image(section)) return true;
  return false;
}

static bool grid_has(const Reader *reader, const char *key) {
  return section_entry(reader_section(reader, SECTION_GRID, ""), key);
}

static bool is_driven_along(const Reader *reader, int axis) {
  const Case *config = reader->config;
  const Path key = path_of("bulk_velocity_%c", AXIS_NAMES[axis]);
  return reader->is_valid[SECTION_GRID] && reader->is_valid[SECTION_FLUID] &&
         config->box.periodic[axis] &&
         (section_entry(reader_section(reader, SECTION_FLUID, ""), key.text) ||
          !formula_is_zero(config->fluid.acceleration[axis]));
}

// Where the ends of a sample do not match, most of its pores would end at the periodic face.
static void choose_mirrors(Reader *reader, Solid *solid) {
  Shape *shape = &solid->shape;
  const bool has_own_box = grid_has(reader, "size") || grid_has(reader, "origin") ||
                           grid_has(reader, "cells") || grid_has(reader, "around");
  for (int axis = 0; axis < AXES && shape->mirror == MIRROR_AUTO; axis++) {
    const double length = (double)shape->image.voxels[axis] * shape->voxel_size;
    const bool has_gap = grid_has(reader, "size") &&
                         reader->config->box.size[axis] > length + VOXEL_SLACK * shape->voxel_size;
    if (!is_driven_along(reader, axis) || has_gap || voxels_look_periodic(&shape->image, axis))
      continue;
    shape->image.is_mirrored[axis] = !has_own_box;
    if (has_own_box)
      text_append(&reader->config->warnings,
                  "[solid %s] is not periodic along %c, so its pores are blocked at that face of "
                  "the box. Without cells, size and origin in [grid], it is mirrored\n",
                  solid->name, AXIS_NAMES[axis]);
  }
}

static Status check_pores(const Solid *solid, Error *error) {
  const Shape *shape = &solid->shape;
  if (solid->invert ? (double)shape->image.most > shape->threshold
                    : (double)shape->image.least <= shape->threshold)
    return STATUS_OK;
  Text values = {0};
  voxels_describe_values(solid, &values);
  error_describe(error, "%s has no pores. %s", shape->file, text_string(&values));
  text_release(&values);
  return STATUS_BAD_INPUT;
}

Status reader_load_image(Reader *reader, Solid *solid) {
  Case *config = reader->config;
  Shape *shape = &solid->shape;
  const Image *image = &shape->image;
  if (solid != case_image(config))
    return FAIL(reader->error, STATUS_BAD_INPUT, "a case can have one image, and [solid %s] is one",
                case_image(config)->name);
  TRY(image_file_load(shape, reader->world, &config->arena, reader->error));
  TRY(check_pores(solid, reader->error));
  names_add(&config->inputs, shape->file);
  const uint64_t checksum =
      hash_bytes(hash_bytes(0, image->voxels, sizeof image->voxels), image->words,
                 image_word_count(image) * (int64_t)sizeof *image->words);
  text_append(&config->problem, "solid.%s.file = a file with the checksum %016" PRIx64 "\n",
              solid->name, checksum);
  choose_mirrors(reader, solid);
  for (int axis = 0; axis < AXES; axis++) {
    shape->min[axis] = shape->translate[axis];
    shape->max[axis] = shape->min[axis] + (double)image_extent(image, axis) * shape->voxel_size;
  }
  return STATUS_OK;
}

static void count_cells(Reader *reader, const Shape *shape, int axis) {
  GridSettings *box = &reader->config->box;
  const Section *section = reader_section(reader, SECTION_GRID, "");
  const double voxels = box->size[axis] / shape->voxel_size, whole = round(voxels);
  if (box->spacing[axis].kind != SPACING_UNIFORM)
    reader_error(reader, section, path_of("spacing_%c", AXIS_NAMES[axis]).text,
                 "without cells, each voxel is a cell. Give cells too, or leave this out");
  else if (fabs(voxels - whole) > VOXEL_SLACK || whole < 1 || whole > MOST_CELLS_ALONG)
    reader_error(reader, section, "size",
                 "without cells, each voxel is a cell, but along %c the box is %.9g voxels long. "
                 "Make that a whole number up to %d, or give cells",
                 AXIS_NAMES[axis], voxels, MOST_CELLS_ALONG);
  else
    box->cells[axis] = (int64_t)whole;
}

Status reader_fit_grid_to_image(Reader *reader) {
  Case *config = reader->config;
  GridSettings *box = &config->box;
  const Solid *solid = case_image(config);
  const Shape *shape = &solid->shape;
  for (int axis = 0; axis < AXES && !grid_has(reader, "around"); axis++) {
    if (!grid_has(reader, "size") || isnan(box->size[axis])) {
      box->size[axis] = (double)image_extent(&shape->image, axis) * shape->voxel_size;
      if (!grid_has(reader, "origin") || isnan(box->origin[axis]))
        box->origin[axis] = shape->translate[axis];
    }
    if (!grid_has(reader, "cells") && !grid_has(reader, "cell_size"))
      count_cells(reader, shape, axis);
  }
  if (config->cells_origin) return STATUS_OK;
  const Path origin = path_of("%s: [solid %s] file", config->path, solid->name);
  config->cells_origin =
      arena_string(&config->arena, origin.text, strlen(origin.text), reader->error);
  return config->cells_origin ? STATUS_OK : STATUS_SYSTEM;
}
