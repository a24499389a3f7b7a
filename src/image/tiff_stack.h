// Reads the pages of a TIFF file as the slices of an image, through libtiff. Not collective.
#pragma once

#include "base/box.h"
#include "base/list.h"
#include "base/text.h"

typedef struct {
  const char *path;
  int64_t file_bytes;
  struct tiff *file;
  LIST_OF(uint64_t) pages; // the offset of each one's directory; thumbnails are left out
  int64_t voxels[AXES];
  int depth; // the bits of a voxel
  // libtiff's handlers of errors and warnings, which another user in the process may have set.
  void (*handlers[2])(const char *, const char *, va_list);
} TiffStack;

// Whether a file that begins with these bytes is a TIFF or BigTIFF file.
bool tiff_has_signature(const Text *head);

// Reads and checks the directories. Call tiff_stack_close afterwards, whatever the status.
Status tiff_stack_open(TiffStack *stack, const char *path, int64_t file_bytes, Error *error);
void tiff_stack_close(TiffStack *stack);

// Reads the stored values of a page, with x running fastest.
Status tiff_stack_read(TiffStack *stack, int64_t page, int32_t *values, Error *error);
