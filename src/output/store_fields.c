#include "output/store_fields.h"

#include "grid/field_io.h"

// A rank moves its share in slabs of whole planes, to bound the host's memory and the size of
// calls.
enum { SLAB_BYTES = 32 << 20 };

typedef struct {
  const Level *level;
  const Field *fields;
  int staggered;
  int centred_components; // 0 for the values as they are stored
  double scale;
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

static void move_slab(Store *store, StoredArray array, const Content *content, Box slab,
                      void *values) {
  const Level *level = content->level;
  const int components = content->centred_components;
  if (components)
    field_download_centred(level, content->fields, components, content->scale, slab, values);
  else if (store->is_writing)
    field_download(level, *content->fields, slab, values);
  const hsize_t start[] = {(hsize_t)slab.lo[2], (hsize_t)slab.lo[1], (hsize_t)slab.lo[0], 0};
  store_move_block(store, array, start, shape_of(slab, components), values);
  if (!store->is_writing) field_upload(level, *content->fields, slab, values);
}

static void move(Store *store, const char *name, const Content *content) {
  const Level *level = content->level;
  const int components = content->centred_components;
  const Precision precision = components ? PRECISION_DOUBLE : content->fields->precision;
  const Box own = level_points(level, content->staggered);
  const int64_t plane_bytes = max_int(box_extent(own, 0) * box_extent(own, 1) *
                                          max_int(components, 1) * precision_bytes(precision),
                                      1);
  const int64_t planes = max_int(min_int(SLAB_BYTES / plane_bytes, box_extent(own, 2)), 1);
  int64_t slabs = divide_up(box_extent(own, 2), planes);
  world_max(level->world, &slabs, 1);
  if (store->status != STATUS_OK) return;
  Arena scratch = {0};
  void *values = arena_take(&scratch, planes, plane_bytes, store->error);
  store_agree(store, values ? STATUS_OK : STATUS_SYSTEM);
  const StoredArray array = (store->is_writing ? store_create_array : store_open_array)(
      store, name, precision == PRECISION_DOUBLE ? STORED_DOUBLE : STORED_SINGLE,
      shape_of(grid_points(&level->shape.grid, content->staggered), components));
  for (int64_t slab = 0; slab < slabs && store->status == STATUS_OK; slab++) {
    const int64_t first = own.lo[2] + slab * planes;
    move_slab(store, array, content,
              box_with_range(own, 2, first, min_int(first + planes, own.hi[2])), values);
  }
  store_close_array(store, array);
  if (store->status == STATUS_OK) store_agree(store, device_status(level->device, store->error));
  arena_release(&scratch);
}

void store_move_field(Store *store, const char *name, const Level *level, Field field,
                      int staggered) {
  move(store, name, &(Content){level, &field, staggered, 0, 1});
}

void store_write_centred(Store *store, const char *name, const Level *level, const Field *fields,
                         int components, double scale) {
  move(store, name, &(Content){level, fields, NO_AXIS, components, scale});
}
