// A segmented voxel image, with one bit for each voxel. src/image reads it.
#pragma once

#include "base/box.h"

typedef enum { BYTE_ORDER_AUTO, BYTE_ORDER_LITTLE, BYTE_ORDER_BIG } ByteOrder;

enum { VOXELS_IN_A_WORD = 64 };

typedef struct {
  int64_t voxels[AXES]; // in the file
  int depth;            // the bits of a voxel in the file
  int64_t least, most;  // of its values
  uint64_t *words;      // a bit is set if the value is above the threshold; each row begins a word
  bool is_mirrored[AXES]; // whether its mirror image follows it along the axis
} Image;

INLINE int64_t image_row_words(const Image *image) {
  return divide_up(image->voxels[0], VOXELS_IN_A_WORD);
}

INLINE int64_t image_word_count(const Image *image) {
  return image_row_words(image) * image->voxels[1] * image->voxels[2];
}

INLINE uint64_t *image_row(const Image *image, int64_t y, int64_t z) {
  return image->words + (z * image->voxels[1] + y) * image_row_words(image);
}

// The voxels along an axis, with those of a mirror image.
INLINE int64_t image_extent(const Image *image, int axis) {
  return image->voxels[axis] * (image->is_mirrored[axis] ? 2 : 1);
}

// The index in the file of a voxel along an axis, or -1 outside the image and its mirror image.
INLINE int64_t image_index(const Image *image, int axis, int64_t index) {
  if (index < 0 || index >= image_extent(image, axis)) return -1;
  return index < image->voxels[axis] ? index : 2 * image->voxels[axis] - 1 - index;
}

// Whether a voxel is above the threshold. Its indices are those of image_index.
INLINE bool image_is_set(const Image *image, const int64_t at[AXES]) {
  if (at[0] < 0 || at[1] < 0 || at[2] < 0) return false;
  const uint64_t x = (uint64_t)at[0];
  return image_row(image, at[1], at[2])[x / VOXELS_IN_A_WORD] >> (x % VOXELS_IN_A_WORD) & 1;
}
