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
} Store;

typedef enum { STORED_DOUBLE, STORED_SINGLE, STORED_INTEGER, STORED_HASH } StoredType;

enum { MAX_DIMENSIONS = 4 };

// The slowest dimension first.
typedef struct {
  int dimensions;
  hsize_t extent[MAX_DIMENSIONS];
} Shape;

// Call first of all, before MPI is started. HDF5 would otherwise close files when MPI or the
// program ends, and crash on any that it had failed to close before. Not collective.
Status store_start(Error *error);

// Whether a file has the attributes and the grid of a frame or of the statistics, which tells those
// from before the mark. False if it cannot be read. Not collective.
bool store_has_our_layout(const char *path);

// A new file has a temporary name until store_close has put all of it safely on the disk.
void store_create(Store *store, const World *world, const char *path, Error *error);
void store_open(Store *store, const World *world, const char *path, Error *error);
Status store_close(Store *store);

// Each rank passes its own status, whose cause is in store->error. True if all is still well.
bool store_agree(Store *store, Status status);

bool store_has(Store *store, const char *object);
void store_add_group(Store *store, const char *name);

bool store_has_attribute(Store *store, const char *object, const char *name);

// Whether a dataset holds numbers in single precision.
bool store_is_single(Store *store, const char *name);

// Attributes. All ranks pass, or get, the same values. A count of 1 makes a scalar.
void store_write_attribute(Store *store, const char *object, const char *name, StoredType type,
                           const void *values, int count);
void store_write_label(Store *store, const char *object, const char *name, const char *text);
void store_read_attribute(Store *store, const char *object, const char *name, StoredType type,
                          void *value);

// Small datasets, which every rank has whole.
void store_write_list(Store *store, const char *name, StoredType type, const void *values,
                      int64_t count);
void store_write_text(Store *store, const char *name, const char *text);
void *store_read_list(Store *store, const char *name, StoredType type, int64_t *count,
                      Arena *arena);
const char *store_read_text(Store *store, const char *name, Arena *arena);

// Large datasets, moved a block at a time. A rank with nothing to move passes an empty block.
typedef struct {
  hid_t dataset;
  const char *name;
  StoredType type;
} StoredArray;

StoredArray store_create_array(Store *store, const char *name, StoredType type, Shape shape);
StoredArray store_open_array(Store *store, const char *name, StoredType type, Shape shape);
void store_move_block(Store *store, StoredArray array, const hsize_t *start, Shape block,
                      void *values);
void store_close_array(Store *store, StoredArray array);
