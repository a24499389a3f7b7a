#include "formats/h5fields.h"

#include "formats/row_aggregation.h"
#include "grid/field_io.h"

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

static void transfer_box(H5File *h5, H5Dataset dataset, Box whole, Box part, int components,
                         void *values) {
  hsize_t start[MAX_DIMENSIONS] = {0};
  for (int axis = 0; axis < AXES; axis++)
    start[AXES - 1 - axis] = (hsize_t)(part.lo[axis] - whole.lo[axis]);
  h5_transfer_hyperslab(h5, dataset, start, shape_of(part, components), values);
}

// A rank's part of a dataset is cut into slabs along z. HDF5 calls are collective, so a rank with
// fewer slabs than others ends with empty ones.
typedef struct {
  Box part;
  int64_t planes, count;
} Slabs;

static Slabs cut_slabs(const World *world, Box part, int64_t cell_bytes, int64_t slab_bytes) {
  const int64_t plane_bytes = max_int(box_extent(part, 0) * box_extent(part, 1) * cell_bytes, 1);
  Slabs slabs = {part, max_int(slab_bytes / plane_bytes, 1)};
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

static void finish_dataset(H5File *h5, H5Dataset dataset, const Level *level) {
  h5_close_dataset(h5, dataset);
  if (h5->status == STATUS_OK) h5_agree(h5, device_status(level->device, h5->error));
}

// One slab is fetched while the one before is written. With one rank, the slabs follow each other
// in the file.
static void write_overlapped(H5File *h5, H5Dataset dataset, const RowAggregator *rows,
                             const Slabs *slabs, Arena *scratch) {
  char *spare = arena_alloc(scratch, box_cells(slab_at(slabs, 0)), rows->cell_bytes, h5->error);
  h5_agree(h5, spare ? STATUS_OK : STATUS_SYSTEM);
  for (int64_t n = 0, first = 0; n < slabs->count && h5->status == STATUS_OK; n++) {
    char *values = n % 2 ? spare : rows->values;
    const int64_t bytes = box_cells(slab_at(slabs, n)) * rows->cell_bytes;
    download(rows->context, slab_at(slabs, n), values);
    h5_queue_write(h5, dataset, first, values, bytes);
    first += bytes;
  }
}

static void write_source(H5File *h5, const char *name, const FieldSource *source) {
  if (h5->status != STATUS_OK) return;
  const Level *level = source->level;
  const int components = components_of(source);
  const Box whole = grid_points(&level->shape.grid, source->staggered);
  RowAggregator rows = {.level = level,
                        .staggered = source->staggered,
                        .cell_bytes = components * precision_bytes(source->precision),
                        .download = download,
                        .context = source};
  const Slabs slabs =
      cut_slabs(level->world,
                box_with_range(level_points(level, source->staggered), 0, whole.lo[0], whole.hi[0]),
                rows.cell_bytes, (int64_t)SLAB_BYTES * level->shape.partition.parts[0]);
  Arena scratch = {0};
  h5_agree(h5, row_aggregator_prepare(&rows, slab_at(&slabs, 0), &scratch, h5->error));
  const H5Dataset dataset =
      h5_create_dataset(h5, name, stored_type(source->precision), shape_of(whole, components));
  if (level->world->ranks == 1 && slabs.count > 1)
    write_overlapped(h5, dataset, &rows, &slabs, &scratch);
  else
    for (int64_t n = 0; n < slabs.count && h5->status == STATUS_OK; n++)
      transfer_box(h5, dataset, whole, row_aggregator_gather(&rows, slab_at(&slabs, n)), components,
                   rows.values);
  finish_dataset(h5, dataset, level);
  arena_release(&scratch);
}

static void read_field(H5File *h5, const char *name, const Level *level, Field field,
                       int staggered) {
  if (h5->status != STATUS_OK) return;
  const Box whole = grid_points(&level->shape.grid, staggered);
  const int64_t cell_bytes = precision_bytes(field.precision);
  const Slabs slabs =
      cut_slabs(level->world, level_points(level, staggered), cell_bytes, SLAB_BYTES);
  Arena scratch = {0};
  void *values = arena_alloc(&scratch, box_cells(slab_at(&slabs, 0)), cell_bytes, h5->error);
  h5_agree(h5, values ? STATUS_OK : STATUS_SYSTEM);
  const H5Dataset dataset =
      h5_open_dataset(h5, name, stored_type(field.precision), shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count && h5->status == STATUS_OK; n++) {
    transfer_box(h5, dataset, whole, slab_at(&slabs, n), 1, values);
    field_upload(level, field, slab_at(&slabs, n), values);
  }
  finish_dataset(h5, dataset, level);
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

void h5_write_reduced(H5File *h5, const char *name, const ReducedField *reduced, int components) {
  if (!h5_has(h5, "grid")) h5_write_grid(h5, &reduced->grid);
  const Box whole = grid_box(&reduced->grid);
  const H5Dataset dataset =
      h5_create_dataset(h5, name, H5_TYPE_DOUBLE, shape_of(whole, components));
  const bool writes = reduced->is_distributed || h5->world->rank == 0;
  transfer_box(h5, dataset, whole, writes ? reduced->local : (Box){0}, components, reduced->values);
  h5_close_dataset(h5, dataset);
}

void h5_read_box(H5File *h5, const char *name, Box whole, Box part, double *values) {
  const Slabs slabs = cut_slabs(h5->world, part, sizeof *values, SLAB_BYTES);
  const H5Dataset dataset = h5_open_dataset(h5, name, H5_TYPE_DOUBLE, shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count; n++) {
    transfer_box(h5, dataset, whole, slab_at(&slabs, n), 1, values);
    values += box_cells(slab_at(&slabs, n));
  }
  h5_close_dataset(h5, dataset);
}
