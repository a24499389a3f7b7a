// An HDF5 file that all ranks write or read together. Every function is collective.
//
// The store remembers its first failure, on all ranks alike, and does nothing after it; what it
// reads is then zero. So a series of calls needs one check, when the store is closed.
#pragma once

#include <hdf5.h>

#include "base/arena.h"
#include "base/early_sync.h"
#include "base/files.h"
#include "parallel/world.h"

typedef struct {
  const World *world;
  Path path;
  bool is_writing;
  hid_t file, transfer;
  int64_t needed, reserved; // bytes of a new file
  EarlySync early_sync;     // on the first rank
  Status status;
  Error *error;
} H5File;

typedef enum { H5_TYPE_DOUBLE, H5_TYPE_SINGLE, H5_TYPE_INTEGER, H5_TYPE_HASH } H5Type;

enum { MAX_DIMENSIONS = 4 };

// The slowest dimension first.
typedef struct {
  int dimensions;
  hsize_t extent[MAX_DIMENSIONS];
} H5Shape;

// Call first of all, before MPI is started. HDF5 would otherwise close files when MPI or the
// program ends, and crash on any that it had failed to close before. Not collective.
Status h5_start(Error *error);

// A new file has a temporary name until h5_close has put all of it safely on the disk.
void h5_create(H5File *h5, const World *world, const char *path, Error *error);
void h5_open(H5File *h5, const World *world, const char *path, Error *error);
Status h5_close(H5File *h5);

// Each rank passes its own status, whose cause is in store->error. True if all is still well.
bool h5_agree(H5File *h5, Status status);

bool h5_has(H5File *h5, const char *object);
void h5_add_group(H5File *h5, const char *name);

bool h5_has_attribute(H5File *h5, const char *object, const char *name);

// Whether a dataset holds numbers in single precision.
bool h5_is_single(H5File *h5, const char *name);

// Attributes. All ranks pass, or get, the same values. A count of 1 makes a scalar.
void h5_write_attribute(H5File *h5, const char *object, const char *name, H5Type type,
                        const void *values, int count);
void h5_write_label(H5File *h5, const char *object, const char *name, const char *text);
void h5_read_attribute(H5File *h5, const char *object, const char *name, H5Type type, void *value);

// Small datasets, which every rank has whole.
void h5_write_list(H5File *h5, const char *name, H5Type type, const void *values, int64_t count);
void h5_write_text(H5File *h5, const char *name, const char *text);
void *h5_read_list(H5File *h5, const char *name, H5Type type, int64_t *count, Arena *arena);
const char *h5_read_text(H5File *h5, const char *name, Arena *arena);

// Large datasets, moved a block at a time. A rank with nothing to move passes an empty block.
typedef struct {
  hid_t dataset;
  const char *name;
  H5Type type;
} H5Array;

H5Array h5_create_array(H5File *h5, const char *name, H5Type type, H5Shape shape);
H5Array h5_open_array(H5File *h5, const char *name, H5Type type, H5Shape shape);
void h5_move_block(H5File *h5, H5Array array, const hsize_t *start, H5Shape block, void *values);
void h5_close_array(H5File *h5, H5Array array);
