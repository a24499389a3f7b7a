#include "grid/field_io.h"

#include "kernels/fields/table.h"
#include "kernels/measure/table.h"

// A box is copied in pieces that fit the device's staging buffer. Each piece is contiguous in the
// host array: whole planes if they fit, or else whole rows, or else part of a row.
typedef struct {
  Box box, piece;
  int64_t cell_bytes;
  int64_t byte_offset, bytes; // of the piece in the host's array
} Pieces;

static bool next_piece(Pieces *pieces) {
  pieces->byte_offset += pieces->bytes;
  const int64_t position = pieces->byte_offset / pieces->cell_bytes;
  if (position >= box_cells(pieces->box)) return false;
  Box *piece = &pieces->piece;
  box_cell(pieces->box, position, piece->lo);
  int64_t capacity = DEVICE_STAGING_BYTES / pieces->cell_bytes;
  for (int axis = 0; axis < AXES; axis++) {
    piece->hi[axis] = min_int(piece->lo[axis] + capacity, pieces->box.hi[axis]);
    const int64_t extent = box_extent(*piece, axis);
    capacity = extent == box_extent(pieces->box, axis) ? capacity / max_int(extent, 1) : 1;
  }
  pieces->bytes = box_cells(*piece) * pieces->cell_bytes;
  return true;
}

static Field staging(const Level *level, Precision precision) {
  return (Field){level->device->staging, DEVICE_STAGING_BYTES / precision_bytes(precision),
                 precision};
}

static Sweep piece_sweep(const Level *level, Field field, const Pieces *pieces) {
  return with_all_cells(with_box(level_sweep(level, field.precision), pieces->piece));
}

void field_download(const Level *level, Field field, Box box, void *host) {
  const Field dense = staging(level, field.precision);
  Pieces pieces = {.box = box, .cell_bytes = precision_bytes(field.precision)};
  while (next_piece(&pieces)) {
    launch_field_to_dense(level->device, piece_sweep(level, field, &pieces),
                          &(CopyDense){.field = field, .dense = dense, .box = pieces.piece});
    device_download(level->device, (char *)host + pieces.byte_offset, dense.data, pieces.bytes);
  }
}

void field_upload(const Level *level, Field field, Box box, const void *host) {
  const Field dense = staging(level, field.precision);
  Pieces pieces = {.box = box, .cell_bytes = precision_bytes(field.precision)};
  while (next_piece(&pieces)) {
    device_upload(level->device, dense.data, (const char *)host + pieces.byte_offset, pieces.bytes);
    launch_dense_to_field(level->device, piece_sweep(level, field, &pieces),
                          &(CopyDense){.field = field, .dense = dense, .box = pieces.piece});
  }
}

void field_download_centred(const Level *level, CentredView view, Box box, Precision precision,
                            void *host) {
  CopyCentred copy = {.kind = view.kind,
                      .dense = staging(level, precision),
                      .scale = view.scale,
                      .offset = view.offset};
  memcpy(copy.fields, view.fields, (view.kind == CENTRED_SCALAR ? 1 : AXES) * sizeof *view.fields);
  Pieces pieces = {.box = box,
                   .cell_bytes = centred_components(view.kind) * precision_bytes(precision)};

  while (next_piece(&pieces)) {
    copy.box = pieces.piece;
    launch_copy_centred(level->device, piece_sweep(level, *view.fields, &pieces), &copy);
    launch_add_open_velocity(level->device,
                             sweep_over_list(view.open_count, view.fields->precision),
                             &(OpenVelocity){.grid = level_sweep(level, view.fields->precision),
                                             .cells = view.open_cells,
                                             .copy = copy});
    device_download(level->device, (char *)host + pieces.byte_offset, copy.dense.data,
                    pieces.bytes);
  }
}

Status field_compute(const Level *level, Field field, Box box, PointFunction *function,
                     const void *context, Error *error) {
  Arena scratch = {0};
  void *values = arena_alloc(&scratch, box_extent(box, 0) * box_extent(box, 1),
                             precision_bytes(field.precision), error);
  Status status = values ? STATUS_OK : STATUS_SYSTEM;
  for (int64_t z = box.lo[2]; z < box.hi[2] && status == STATUS_OK; z++) {
    const Box plane = box_with_range(box, 2, z, z + 1);
    int64_t next = 0;
    FOR_EACH_CELL(at, plane) {
      double value = 0;
      if (status == STATUS_OK) status = function(context, at, &value, error);
      if (field.precision == PRECISION_DOUBLE)
        ((double *)values)[next++] = value;
      else
        ((float *)values)[next++] = (float)value;
    }
    field_upload(level, field, plane, values);
  }
  arena_release(&scratch);
  return status;
}

float field_single_at(const Level *level, Field field, const int64_t at[AXES]) {
  float value = 0;
  field_download(level, field, (Box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}},
                 &value);
  return value;
}
