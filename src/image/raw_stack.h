// Reads the slices of a file that holds nothing but unsigned values, with x running fastest. Its
// size tells whether they have 8 or 16 bits. Not collective.
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "case/shape.h"

typedef struct {
  const Shape *shape;
  FILE *file;
  int depth;      // the bits of a voxel
  uint8_t *slice; // as it is in the file
} RawStack;

// Returns the bits of a voxel, or 0 if a file of that size does not fit the shape's `voxels`.
int raw_depth(const Shape *shape, int64_t file_bytes);

// `head` is the file's beginning. Call raw_stack_close afterwards, whatever the status.
Status raw_stack_open(RawStack *stack, const Shape *shape, int64_t file_bytes, const Text *head,
                      Error *error);
void raw_stack_close(RawStack *stack);

// Fails if the middle slice shows that the depth or the byte order has been guessed wrongly.
Status raw_stack_check_guess(RawStack *stack, Error *error);

Status raw_stack_read(RawStack *stack, int64_t slice, int32_t *values, Error *error);
