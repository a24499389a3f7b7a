#include "formats/h5fields.h"

#include "grid/field_io.h"
#include "kernels/fields/table.h"

// A rank reads its cells in slabs of whole z planes, which bounds the host's buffer.
enum { SLAB_BYTES = 4 << 20 };

typedef struct {
  const Level *level;
  const Field *field; // If this is NULL, the view gives the values.
  int staggered;
  Precision precision; // The host's buffer has this precision.
  CentredView view;
} FieldSource;

void h5_write_grid(H5File *h5, const Grid *grid) {
  h5_add_group(h5, "grid");
  for (int axis = 0; axis < AXES; axis++)
    h5_write_array(h5, path_of("grid/%c", AXIS_NAMES[axis]).text, H5_TYPE_DOUBLE,
                   grid->axis[axis].nodes, grid->axis[axis].cells + 1);
}

static H5Shape shape_of(Box box, int components) {
  return (H5Shape){components > 1 ? AXES + 1 : AXES,
                   {(hsize_t)box_extent(box, 2), (hsize_t)box_extent(box, 1),
                    (hsize_t)box_extent(box, 0), (hsize_t)components}};
}

static int components_of(const FieldSource *source) {
  return source->field ? 1 : centred_components(source->view.kind);
}

static void read_part(H5File *h5, H5Dataset dataset, Box whole, Box part, void *values) {
  hsize_t start[MAX_DIMENSIONS] = {0};
  for (int axis = 0; axis < AXES; axis++)
    start[AXES - 1 - axis] = (hsize_t)(part.lo[axis] - whole.lo[axis]);
  h5_read_hyperslab(h5, dataset, start, shape_of(part, 1), values);
}

// The ranks agree after each slab, so a rank with fewer slabs than others ends with empty ones.
typedef struct {
  Box part;
  int64_t planes, count;
} Slabs;

static Slabs cut_slabs(const World *world, Box part, int64_t cell_bytes) {
  const int64_t plane_bytes = max_int(box_extent(part, 0) * box_extent(part, 1) * cell_bytes, 1);
  Slabs slabs = {part, max_int(SLAB_BYTES / plane_bytes, 1)};
  slabs.count = divide_up(box_extent(part, 2), slabs.planes);
  world_max(world, &slabs.count, 1);
  return slabs;
}

static Box slab_at(const Slabs *slabs, int64_t n) {
  const int64_t end = slabs->part.hi[2],
                first = min_int(slabs->part.lo[2] + n * slabs->planes, end);
  return box_with_range(slabs->part, 2, first, min_int(first + slabs->planes, end));
}

static H5Type stored_type(Precision precision) {
  return precision == PRECISION_DOUBLE ? H5_TYPE_DOUBLE : H5_TYPE_SINGLE;
}

static void download(const void *context, Box box, void *values) {
  const FieldSource *source = context;
  if (source->field)
    field_download(source->level, *source->field, box, values);
  else
    field_download_centred(source->level, source->view, box, source->precision, values);
}

// A converged run has cleared its solver's history, which is most of its checkpoint.
static bool is_blank(const FieldSource *source) {
  if (!source->field) return false;
  const Level *level = source->level;
  const Sweep sweep =
      with_box(level_sweep(level, source->precision), level_points(level, source->staggered));
  const Reduction found = level_combine(
      level, reduce_field_has_bits(level->device, sweep, &(FieldTotal){.field = *source->field}));
  return reduction_maximum(&found, 0) == 0;
}

static void write_source(H5File *h5, const char *name, const FieldSource *source) {
  const Level *level = source->level;
  const int components = components_of(source);
  const DistributedArray array = {.whole = grid_points(&level->shape.grid, source->staggered),
                                  .part = level_points(level, source->staggered),
                                  .cell_bytes = components * precision_bytes(source->precision),
                                  .download = is_blank(source) ? NULL : download,
                                  .context = source};
  h5_write_distributed(h5, name, stored_type(source->precision), shape_of(array.whole, components),
                       &array);
  if (h5->status == STATUS_OK) h5_agree(h5, device_status(level->device, h5->error));
}

static void read_field(H5File *h5, const char *name, const Level *level, Field field,
                       int staggered) {
  if (h5->status != STATUS_OK) return;
  const Box whole = grid_points(&level->shape.grid, staggered);
  const int64_t cell_bytes = precision_bytes(field.precision);
  const Slabs slabs = cut_slabs(level->world, level_points(level, staggered), cell_bytes);
  Arena scratch = {0};
  void *values = arena_alloc(&scratch, box_cells(slab_at(&slabs, 0)), cell_bytes, h5->error);
  h5_agree(h5, values ? STATUS_OK : STATUS_SYSTEM);
  const H5Dataset dataset =
      h5_open_dataset(h5, name, stored_type(field.precision), shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count && h5->status == STATUS_OK; n++) {
    read_part(h5, dataset, whole, slab_at(&slabs, n), values);
    field_upload(level, field, slab_at(&slabs, n), values);
  }
  h5_close_dataset(h5, dataset);
  if (h5->status == STATUS_OK) h5_agree(h5, device_status(level->device, h5->error));
  arena_release(&scratch);
}

void h5_transfer_field(H5File *h5, const char *name, const Level *level, Field field,
                       int staggered) {
  if (h5->is_writing)
    write_source(h5, name, &(FieldSource){level, &field, staggered, field.precision});
  else
    read_field(h5, name, level, field, staggered);
}

void h5_write_centred(H5File *h5, const char *name, const Level *level, CentredView view,
                      Precision precision) {
  write_source(h5, name, &(FieldSource){level, NULL, NO_AXIS, precision, view});
}

typedef struct {
  const ReducedField *reduced;
  int components;
} ReducedSource;

static void copy_reduced(const void *context, Box box, void *values) {
  const ReducedSource *source = context;
  const int64_t first = box_position(source->reduced->local, box.lo);
  memcpy(values, source->reduced->values + first * source->components,
         (size_t)(box_cells(box) * source->components) * sizeof(double));
}

void h5_write_reduced(H5File *h5, const char *name, const ReducedField *reduced, int components) {
  if (!h5_has(h5, "grid")) h5_write_grid(h5, &reduced->grid);
  const DistributedArray array = {.whole = grid_box(&reduced->grid),
                                  .part = reduced->local,
                                  .cell_bytes = components * (int64_t)sizeof(double),
                                  .download = copy_reduced,
                                  .context = &(ReducedSource){reduced, components}};
  const H5Shape shape = shape_of(array.whole, components);
  if (reduced->is_distributed)
    h5_write_distributed(h5, name, H5_TYPE_DOUBLE, shape, &array);
  else
    h5_write_from_first_rank(h5, name, H5_TYPE_DOUBLE, shape, reduced->values);
}

void h5_read_box(H5File *h5, const char *name, Box whole, Box part, double *values) {
  const Slabs slabs = cut_slabs(h5->world, part, sizeof *values);
  const H5Dataset dataset = h5_open_dataset(h5, name, H5_TYPE_DOUBLE, shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count; n++) {
    read_part(h5, dataset, whole, slab_at(&slabs, n), values);
    values += box_cells(slab_at(&slabs, n));
  }
  h5_close_dataset(h5, dataset);
}
