#include "output/store_fields.h"

#include "grid/field_io.h"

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

static void move_slab(Store *store, StoredArray array, const Content *content, Box slab,
                      void *values) {
  const Level *level = content->level;
  if (!content->field)
    field_download_centred(level, content->view, slab, content->precision, values);
  else if (store->is_writing)
    field_download(level, *content->field, slab, values);
  move_box(store, array, grid_points(&level->shape.grid, content->staggered), slab,
           components_of(content), values);
  if (content->field && !store->is_writing) field_upload(level, *content->field, slab, values);
}

static void move(Store *store, const char *name, const Content *content) {
  const Level *level = content->level;
  const int components = components_of(content);
  const Precision precision = content->precision;
  const Box own = level_points(level, content->staggered);
  const int64_t plane_bytes =
      max_int(box_extent(own, 0) * box_extent(own, 1) * components * precision_bytes(precision), 1);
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
  move(store, name, &(Content){level, &field, staggered, field.precision});
}

void store_write_centred(Store *store, const char *name, const Level *level, CentredView view,
                         Precision precision) {
  move(store, name, &(Content){level, NULL, NO_AXIS, precision, view});
}

void store_write_collapsed(Store *store, const char *name, const Collapsed *collapsed,
                           int components) {
  if (!store_has(store, "grid")) store_write_grid(store, &collapsed->grid);
  const Box whole = grid_box(&collapsed->grid);
  const StoredArray array =
      store_create_array(store, name, STORED_DOUBLE, shape_of(whole, components));
  move_box(store, array, whole, store->world->rank == 0 ? whole : (Box){0}, components,
           collapsed->values);
  store_close_array(store, array);
}

void store_read_box(Store *store, const char *name, Box whole, Box part, double *values) {
  const int64_t plane = max_int(box_extent(part, 0) * box_extent(part, 1), 1);
  const int64_t planes = max_int(SLAB_BYTES / (plane * (int64_t)sizeof *values), 1);
  int64_t slabs = divide_up(box_extent(part, 2), planes);
  world_max(store->world, &slabs, 1);
  const StoredArray array = store_open_array(store, name, STORED_DOUBLE, shape_of(whole, 1));
  for (int64_t slab = 0; slab < slabs; slab++) {
    const int64_t first = min_int(part.lo[2] + slab * planes, part.hi[2]);
    move_box(store, array, whole,
             box_with_range(part, 2, first, min_int(first + planes, part.hi[2])), 1,
             values + (first - part.lo[2]) * plane);
  }
  store_close_array(store, array);
}
