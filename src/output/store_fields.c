#include "output/store_fields.h"

#include "grid/field_io.h"
#include "output/whole_rows.h"

typedef struct {
  const Level *level;
  const Field *field; // the values as they are stored, or NULL for the view
  int staggered;
  Precision precision; // on the host
  CentredView view;
} Content;

void store_write_grid(Store *store, const Grid *grid) {
  store_add_group(store, "grid");
  for (int axis = 0; axis < AXES; axis++)
    store_write_list(store, path_of("grid/%c", AXIS_NAMES[axis]).text, STORED_DOUBLE,
                     grid->axis[axis].nodes, grid->axis[axis].cells + 1);
}

static Shape shape_of(Box box, int components) {
  return (Shape){components > 1 ? AXES + 1 : AXES,
                 {(hsize_t)box_extent(box, 2), (hsize_t)box_extent(box, 1),
                  (hsize_t)box_extent(box, 0), (hsize_t)components}};
}

static int components_of(const Content *content) {
  return content->field ? 1 : centred_components(content->view.kind);
}

static void move_box(Store *store, StoredArray array, Box whole, Box part, int components,
                     void *values) {
  hsize_t start[MAX_DIMENSIONS] = {0};
  for (int axis = 0; axis < AXES; axis++)
    start[AXES - 1 - axis] = (hsize_t)(part.lo[axis] - whole.lo[axis]);
  store_move_block(store, array, start, shape_of(part, components), values);
}

// A rank's part of a dataset, cut along z. Those with fewer slabs than others end with empty ones.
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

static StoredType stored_type(Precision precision) {
  return precision == PRECISION_DOUBLE ? STORED_DOUBLE : STORED_SINGLE;
}

static void download(const void *context, Box box, void *values) {
  const Content *content = context;
  if (content->field)
    field_download(content->level, *content->field, box, values);
  else
    field_download_centred(content->level, content->view, box, content->precision, values);
}

static void finish_array(Store *store, StoredArray array, const Level *level) {
  store_close_array(store, array);
  if (store->status == STATUS_OK) store_agree(store, device_status(level->device, store->error));
}

static void write_content(Store *store, const char *name, const Content *content) {
  if (store->status != STATUS_OK) return;
  const Level *level = content->level;
  const int components = components_of(content);
  const Box whole = grid_points(&level->shape.grid, content->staggered);
  WholeRows rows = {level, content->staggered, components * precision_bytes(content->precision),
                    download, content};
  const Slabs slabs = cut_slabs(
      level->world,
      box_with_range(level_points(level, content->staggered), 0, whole.lo[0], whole.hi[0]),
      rows.cell_bytes, (int64_t)SLAB_BYTES * level->shape.partition.parts[0]);
  Arena scratch = {0};
  store_agree(store, whole_rows_prepare(&rows, slab_at(&slabs, 0), &scratch, store->error));
  const StoredArray array =
      store_create_array(store, name, stored_type(content->precision), shape_of(whole, components));
  for (int64_t n = 0; n < slabs.count && store->status == STATUS_OK; n++)
    move_box(store, array, whole, whole_rows_gather(&rows, slab_at(&slabs, n)), components,
             rows.values);
  finish_array(store, array, level);
  arena_release(&scratch);
}

static void read_field(Store *store, const char *name, const Level *level, Field field,
                       int staggered) {
  if (store->status != STATUS_OK) return;
  const Box whole = grid_points(&level->shape.grid, staggered);
  const int64_t cell_bytes = precision_bytes(field.precision);
  const Slabs slabs =
      cut_slabs(level->world, level_points(level, staggered), cell_bytes, SLAB_BYTES);
  Arena scratch = {0};
  void *values = arena_take(&scratch, box_cells(slab_at(&slabs, 0)), cell_bytes, store->error);
  store_agree(store, values ? STATUS_OK : STATUS_SYSTEM);
  const StoredArray array =
      store_open_array(store, name, stored_type(field.precision), shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count && store->status == STATUS_OK; n++) {
    move_box(store, array, whole, slab_at(&slabs, n), 1, values);
    field_upload(level, field, slab_at(&slabs, n), values);
  }
  finish_array(store, array, level);
  arena_release(&scratch);
}

void store_move_field(Store *store, const char *name, const Level *level, Field field,
                      int staggered) {
  if (store->is_writing)
    write_content(store, name, &(Content){level, &field, staggered, field.precision});
  else
    read_field(store, name, level, field, staggered);
}

void store_write_centred(Store *store, const char *name, const Level *level, CentredView view,
                         Precision precision) {
  write_content(store, name, &(Content){level, NULL, NO_AXIS, precision, view});
}

void store_write_collapsed(Store *store, const char *name, const Collapsed *collapsed,
                           int components) {
  if (!store_has(store, "grid")) store_write_grid(store, &collapsed->grid);
  const Box whole = grid_box(&collapsed->grid);
  const StoredArray array =
      store_create_array(store, name, STORED_DOUBLE, shape_of(whole, components));
  const bool writes = collapsed->is_shared_out || store->world->rank == 0;
  move_box(store, array, whole, writes ? collapsed->held : (Box){0}, components, collapsed->values);
  store_close_array(store, array);
}

void store_read_box(Store *store, const char *name, Box whole, Box part, double *values) {
  const Slabs slabs = cut_slabs(store->world, part, sizeof *values, SLAB_BYTES);
  const StoredArray array = store_open_array(store, name, STORED_DOUBLE, shape_of(whole, 1));
  for (int64_t n = 0; n < slabs.count; n++) {
    move_box(store, array, whole, slab_at(&slabs, n), 1, values);
    values += box_cells(slab_at(&slabs, n));
  }
  store_close_array(store, array);
}
