#include "image/raw_stack.h"

#include <errno.h>
#include <inttypes.h>

#include "base/files.h"

enum { BYTE = 8 };

static double voxel_count(const Shape *shape) {
  return (double)shape->voxels[0] * (double)shape->voxels[1] * (double)shape->voxels[2];
}

static int64_t slice_voxels(const Shape *shape) { return shape->voxels[0] * shape->voxels[1]; }

static Path voxels_as_typed(const Shape *shape) {
  return path_of("voxels = %" PRId64 " %" PRId64 " %" PRId64, shape->voxels[0], shape->voxels[1],
                 shape->voxels[2]);
}

int raw_depth(const Shape *shape, int64_t file_bytes) {
  const double bytes = file_bytes > 0 ? voxel_count(shape) / (double)file_bytes : 0;
  return bytes == 1 ? BYTE : bytes == 0.5 ? 2 * BYTE : 0;
}

static Status refuse_size(const Shape *shape, int64_t file_bytes, const Text *head, Error *error) {
  const double count = voxel_count(shape), ratio = (double)file_bytes / count;
  const char *hint = "";
  if (ratio == 4 || ratio == 8) hint = ". If its values have 32 or 64 bits, save it with 8 or 16";
  if (head->length >= 2 && memcmp(text_string(head), "\x1f\x8b", 2) == 0)
    hint = ". It is gzipped; unpack it first";
  if (count == 0)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is not a TIFF file. If its %" PRId64
                " bytes are raw values, give voxels = NX NY NZ%s",
                shape->file, file_bytes, hint);
  return FAIL(error, STATUS_BAD_INPUT,
              "%s has %" PRId64 " bytes, but %s needs %.0f with 8 bits, or %.0f with 16%s",
              shape->file, file_bytes, voxels_as_typed(shape).text, count, 2 * count, hint);
}

Status raw_stack_open(RawStack *stack, const Shape *shape, int64_t file_bytes, const Text *head,
                      Error *error) {
  *stack = (RawStack){.shape = shape, .depth = raw_depth(shape, file_bytes)};
  if (stack->depth == 0) return refuse_size(shape, file_bytes, head, error);
  stack->file = fopen(shape->file, "rb");
  if (!stack->file)
    return FAIL(error, STATUS_BAD_INPUT, "cannot read %s: %s", shape->file, strerror(errno));
  stack->slice = calloc((size_t)slice_voxels(shape), (size_t)stack->depth / BYTE);
  if (stack->slice) return STATUS_OK;
  return FAIL(error, STATUS_SYSTEM, "out of memory for a slice of %s", shape->file);
}

void raw_stack_close(RawStack *stack) {
  if (stack->file) (void)fclose(stack->file);
  free(stack->slice);
  *stack = (RawStack){0};
}

static Status read_bytes(RawStack *stack, int64_t slice, Error *error) {
  const int64_t bytes = slice_voxels(stack->shape) * (stack->depth / BYTE);
  if (fseeko(stack->file, slice * bytes, SEEK_SET) == 0 &&
      fread(stack->slice, 1, (size_t)bytes, stack->file) == (size_t)bytes)
    return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "cannot read slice %" PRId64 " of %s: %s", slice + 1,
              stack->shape->file, feof(stack->file) ? "the file ends there" : strerror(errno));
}

// Pairs of a segmented image's bytes have two values, and come in both orders.
static bool looks_like_pairs(const uint8_t *bytes, int64_t count) {
  int64_t rises = 0, falls = 0, values = 0;
  bool is_seen[UINT8_MAX + 1] = {false};
  for (int64_t n = 0; n < 2 * count; n++) {
    values += !is_seen[bytes[n]];
    is_seen[bytes[n]] = true;
    rises += n % 2 && bytes[n] > bytes[n - 1];
    falls += n % 2 && bytes[n] < bytes[n - 1];
  }
  return values == 2 && rises > 0 && falls > 0;
}

// In a greyscale image the low byte changes from voxel to voxel more often than the high one.
static bool looks_big_endian(const uint8_t *bytes, int64_t count) {
  int64_t changes[2] = {0, 0};
  for (int64_t n = 2; n < 2 * count; n++) changes[n % 2] += bytes[n] != bytes[n - 2];
  return changes[0] > 0 && 10 * changes[1] > 11 * changes[0];
}

Status raw_stack_check_guess(RawStack *stack, Error *error) {
  const Shape *shape = stack->shape;
  if (stack->depth == BYTE || shape->byte_order != BYTE_ORDER_AUTO) return STATUS_OK;
  TRY(read_bytes(stack, shape->voxels[2] / 2, error));
  if (looks_like_pairs(stack->slice, slice_voxels(shape)))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %.0f bytes, and its values seem to have 8 bits, but %s needs %.0f. If "
                "they do have 16 bits, give byte_order",
                shape->file, 2 * voxel_count(shape), voxels_as_typed(shape).text,
                voxel_count(shape));
  if (shape->threshold != 0 && looks_big_endian(stack->slice, slice_voxels(shape)))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s seems to have the high byte of each value first, as ImageJ saves it. Set "
                "byte_order = big, or little if it has not",
                shape->file);
  return STATUS_OK;
}

Status raw_stack_read(RawStack *stack, int64_t slice, int32_t *values, Error *error) {
  TRY(read_bytes(stack, slice, error));
  const uint8_t *bytes = stack->slice;
  const int64_t count = slice_voxels(stack->shape),
                high = stack->shape->byte_order != BYTE_ORDER_BIG;
  if (stack->depth == BYTE)
    for (int64_t n = 0; n < count; n++) values[n] = bytes[n];
  else
    for (int64_t n = 0; n < count; n++)
      values[n] = bytes[2 * n + high] << BYTE | bytes[2 * n + 1 - high];
  return STATUS_OK;
}
