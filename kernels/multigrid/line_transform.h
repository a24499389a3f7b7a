// Multiplies every line of cells along one axis by a dense matrix, in single precision: a transform
// to the modes of src/direct/modes.h, or back. Each back end has its own code for it.
//
// Mirror symmetry splits the matrix into 1, 2 or 4 blocks, called parts, of `size` rows each. A
// forward transform first takes the sums and differences of mirror images, and a backward one ends
// with them. Each product starts from 0 and adds its terms in rising order, by multiply_add. So
// the bits do not depend on how lines and rows are shared out.
#pragma once

#include "kernels/device.h"

enum { MOST_PARTS = 4, MOST_LINE_CELLS = 1024, MATRIX_ALIGNMENT = 32 };

// Where the lines lie in a field. The even and the odd cells of a line each have a constant step.
typedef struct {
  Field field;
  int64_t starts[2], step;
  int64_t inner_count, inner_stride, outer_stride; // of the lines, which are numbered in two loops
} Lines;

typedef struct {
  Lines from, to; // on a CPU they may be the same
  int64_t count;  // of lines
  int parts, size;
  bool is_backward;
  bool is_along_x;       // otherwise inner_stride is 1, and both have the same inner_count
  const float *matrices; // [part][row that is read][matrix_width(size) rows that are written]
  // If they are not NULL, a forward transform that is not along x ends with divided_by_eigenvalue.
  const float *line_eigenvalues, *mode_eigenvalues;
} LineTransform;

INLINE int matrix_width(int size) {
  return (size + MATRIX_ALIGNMENT - 1) / MATRIX_ALIGNMENT * MATRIX_ALIGNMENT;
}

INLINE Index line_start(const Lines *lines, Index line) {
  const Index inner = (Index)lines->inner_count;
  return line % inner * (Index)lines->inner_stride + line / inner * (Index)lines->outer_stride;
}

INLINE Index line_offset(const Lines *lines, int cell) {
  return (Index)(cell & 1 ? lines->starts[1] : lines->starts[0]) + (cell >> 1) * (Index)lines->step;
}

// Bit 0 of `image` mirrors a cell about the middle of the line, after bit 1 has mirrored it about
// the middle of the first half.
INLINE int mirror_image(int cell, int image, int parts, int size) {
  if (image & 2) cell = 2 * size - 1 - cell;
  return image & 1 ? parts * size - 1 - cell : cell;
}

// Where a row of a part lies in its line, before or after the forward transform.
INLINE int place_in_line(int row, int part, int parts, int size, bool is_mode) {
  return is_mode ? part * size + row : mirror_image(row, part, parts, size);
}

// Turns the values of mirror images into those of the parts, or back (a Hadamard transform).
INLINE void mix_images(float values[MOST_PARTS], int parts) {
  UNROLLED for (int bit = 1; bit <= 2; bit++) {
    UNROLLED for (int low = 0; low < MOST_PARTS; low++) {
      if ((low & bit) || (low | bit) >= parts) continue;
      const float sum = values[low] + values[low | bit];
      values[low | bit] = values[low] - values[low | bit];
      values[low] = sum;
    }
  }
}

// The constant mode of a closed domain becomes 0.
INLINE float divided_by_eigenvalue(float value, float of_line, float of_mode) {
  const float eigenvalue = of_line + of_mode;
  return (eigenvalue < 0 ? value : 0) / (eigenvalue < 0 ? eigenvalue : 1);
}

void launch_line_transform(Device *device, const LineTransform *arguments);
