// An H5File is an HDF5 file that all ranks write or read together. Every function but h5_start is
// collective.
//
// The H5File records its first failure on all ranks. Later calls do nothing, and reads return
// zeros. A series of calls therefore needs only one check, of the status that h5_close returns.
#pragma once

#include <hdf5.h>

#include "base/arena.h"
#include "formats/partial_file.h"
#include "parallel/world.h"

// Every file gets a root attribute with this name and value, which marks it as flowsolve's.
#define H5_SIGNATURE_NAME "program"
#define H5_SIGNATURE_VALUE "flowsolve"

typedef struct {
  const World *world;
  Path path;
  bool is_writing;
  hid_t file, transfer;
  int64_t needed, reserved;   // A new file needs, and has on the disk, this many bytes.
  PartialFile partial;        // on rank 0
  JobQueue own_queue, writer; // for h5_create, and for h5_queue_write
  Status status;
  Error *error;
} H5File;

typedef enum { H5_TYPE_DOUBLE, H5_TYPE_SINGLE, H5_TYPE_INTEGER, H5_TYPE_HASH } H5Type;

enum { MAX_DIMENSIONS = 4 };

// The dimensions are in C order: the last one varies fastest.
typedef struct {
  int dimensions;
  hsize_t extent[MAX_DIMENSIONS];
} H5Shape;

// Call this before MPI is started. HDF5 would otherwise close files when MPI or the program ends,
// and crash on any file that it had failed to close before.
Status h5_start(Error *error);

// A new file has a temporary name until h5_close has synced all of it to the disk.
void h5_create(H5File *h5, const World *world, const char *path, Error *error);
void h5_open(H5File *h5, const World *world, const char *path, Error *error);
Status h5_close(H5File *h5);

// As h5_create, but h5_close does not wait for the disk. Rank 0's queue gives the file its name
// later, or records the failure.
void h5_create_queued(H5File *h5, const World *world, const char *path, JobQueue *queue,
                      Error *error);

// Combines the statuses of all ranks, and returns true if nothing has failed so far. A rank that
// passes a failure must have put its message in h5->error.
bool h5_agree(H5File *h5, Status status);

bool h5_has(H5File *h5, const char *object);
void h5_add_group(H5File *h5, const char *name);

bool h5_has_attribute(H5File *h5, const char *object, const char *name);

// Tells whether a dataset is in single precision.
bool h5_is_single(H5File *h5, const char *name);

// All ranks pass, or get, the same values of an attribute. A count of 1 makes a scalar attribute.
void h5_write_attribute(H5File *h5, const char *object, const char *name, H5Type type,
                        const void *values, int count);
void h5_write_string_attribute(H5File *h5, const char *object, const char *name, const char *text);
void h5_read_attribute(H5File *h5, const char *object, const char *name, H5Type type, void *value);

// These functions are for small datasets, of which every rank has a full copy.
void h5_write_array(H5File *h5, const char *name, H5Type type, const void *values, int64_t count);
void h5_write_text(H5File *h5, const char *name, const char *text);
void *h5_read_array(H5File *h5, const char *name, H5Type type, int64_t *count, Arena *arena);
const char *h5_read_text(H5File *h5, const char *name, Arena *arena);

// Large datasets are transferred one hyperslab at a time. A rank with nothing to transfer passes an
// empty one.
typedef struct {
  hid_t id;
  const char *name;
  H5Type type;
} H5Dataset;

H5Dataset h5_create_dataset(H5File *h5, const char *name, H5Type type, H5Shape shape);
H5Dataset h5_open_dataset(H5File *h5, const char *name, H5Type type, H5Shape shape);
void h5_transfer_hyperslab(H5File *h5, H5Dataset dataset, const hsize_t *start, H5Shape block,
                           void *values);

// With one rank, a background thread can write a dataset's bytes from `first` on. This returns once
// the write before is done, and h5_close_dataset waits for the last.
void h5_queue_write(H5File *h5, H5Dataset dataset, int64_t first, const void *bytes, int64_t count);

void h5_close_dataset(H5File *h5, H5Dataset dataset);
