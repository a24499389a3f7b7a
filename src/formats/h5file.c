#include "formats/h5file.h"

#include <errno.h>

#include "parallel/communicators.h"

enum { MAX_LIST_BYTES = 1 << 30 };

// These are upper bounds on the HDF5 metadata of one dataset, and of the file itself.
enum { DATASET_BYTES = 768, SLACK_BYTES = 8192 };

// A smaller file gains nothing from being synced while it is written.
enum { EARLY_SYNC_BYTES = 4 << 20 };

Status h5_start(Error *error) {
  return H5dont_atexit() >= 0 && H5open() >= 0
             ? STATUS_OK
             : FAIL(error, STATUS_SYSTEM, "HDF5 could not be started");
}

static hid_t native_type(H5Type type) {
  const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT64, H5T_NATIVE_UINT64};
  return types[type];
}

bool h5_agree(H5File *h5, Status status) {
  if (h5->status == STATUS_OK) h5->status = world_agree(h5->world, status, h5->error);
  errno = 0;
  return h5->status == STATUS_OK;
}

// MPI's harmless searches for files leave other codes in errno, which must not be reported.
static bool is_storage_error(int code) {
  static const int CODES[] = {ENOSPC, EDQUOT, EFBIG, EIO, ESTALE, EROFS, EACCES, ENOMEM, EMFILE};
  for (int n = 0; n < COUNT_OF(CODES); n++)
    if (code == CODES[n]) return true;
  return false;
}

// Records a failure with the system's reason, which a user can act on. HDF5's own messages only
// describe its internals.
static bool check(H5File *h5, bool succeeded, const char *what) {
  if (succeeded || h5->status != STATUS_OK) return h5_agree(h5, STATUS_OK);
  const char *reason = is_storage_error(errno) ? strerror(errno)
                       : h5->is_writing        ? "HDF5 failed; the disk may be full"
                                               : "it is cut off or malformed";
  return h5_agree(h5, FAIL(h5->error, STATUS_SYSTEM, "cannot %s %s (%s): %s",
                           h5->is_writing ? "write" : "read", h5->path.text, what, reason));
}

// MPI-IO may miss a failed write, hides its reason, and leaves HDF5 unable to close the file. Disk
// space is therefore reserved before HDF5 writes.
static void reserve_space(H5File *h5, int64_t bytes) {
  h5->needed += bytes;
  if (h5->status != STATUS_OK || h5->needed + SLACK_BYTES <= h5->reserved) return;
  h5->reserved = h5->needed + 2 * (int64_t)SLACK_BYTES;
  Status status = file_check_limit(h5->path.text, h5->reserved, h5->error);
  if (status == STATUS_OK && h5->world->rank == 0)
    status =
        file_reserve(path_of("%s" TEMPORARY_SUFFIX, h5->path.text).text, h5->reserved, h5->error);
  h5_agree(h5, status);
}

// Closes a handle of any kind. It returns false for an invalid handle, so one call also checks the
// handle's creation.
static bool release(hid_t handle) { return handle >= 0 && H5Idec_ref(handle) >= 0; }

// Objects get no time stamps, so that equal contents give equal files. A group's links stay in its
// object header, which a checksum covers in full. That list is searched from end to end, so a
// large group gets a B-tree instead.
static hid_t creation_properties(hid_t class) {
  enum { MAX_LINKS = 256 };
  const hid_t properties = H5Pcreate(class);
  if (H5Pset_obj_track_times(properties, false) >= 0 &&
      (class == H5P_DATASET_CREATE || H5Pset_link_phase_change(properties, MAX_LINKS, 0) >= 0))
    return properties;
  release(properties);
  return H5I_INVALID_HID;
}

static bool prepare_access(hid_t access) {
#if H5_VERSION_GE(1, 10, 7)
  if (H5Pset_file_locking(access, false, true) < 0) return false; // Cluster disks often lack locks.
#endif
  return H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0 && access >= 0;
}

// The file format of HDF5 1.8 has checksums on its metadata. Block aggregation is off, so that
// almost no byte of the file is unused.
static void open_file(H5File *h5, const char *path) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = creation_properties(H5P_FILE_CREATE);
  h5->file = H5I_INVALID_HID;
  h5->transfer = H5Pcreate(H5P_DATASET_XFER);
  bool ready = prepare_access(access) &&
               H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST) >= 0 &&
               H5Pset_meta_block_size(access, 0) >= 0 &&
               H5Pset_small_data_block_size(access, 0) >= 0;
  if (ready && h5->world->ranks > 1)
    ready = H5Pset_fapl_mpio(access, h5->world->communicators->all, MPI_INFO_NULL) >= 0 &&
            H5Pset_dxpl_mpio(h5->transfer, H5FD_MPIO_COLLECTIVE) >= 0;
  if (check(h5, ready, "its settings"))
    h5->file = h5->is_writing ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access)
                              : H5Fopen(path, H5F_ACC_RDONLY, access);
  check(h5, release(access) + release(creation) == 2 && h5->file >= 0, "its header");
}

void h5_create_queued(H5File *h5, const World *world, const char *path, JobQueue *queue,
                      Error *error) {
  *h5 = (H5File){world, path_of("%s", path), .is_writing = true, .error = error};
  const Path temporary = path_of("%s" TEMPORARY_SUFFIX, path);
  // MPI hides the reason why a file cannot be made.
  h5_agree(h5,
           world->rank == 0 ? partial_file_create(&h5->partial, path, queue, error) : STATUS_OK);
  reserve_space(h5, 0);
  open_file(h5, temporary.text);
  h5->reserved = 0; // HDF5 has emptied the file.
  reserve_space(h5, 0);
  h5_write_string_attribute(h5, "/", H5_SIGNATURE_NAME, H5_SIGNATURE_VALUE);
}

void h5_create(H5File *h5, const World *world, const char *path, Error *error) {
  h5_create_queued(h5, world, path, &h5->own_queue, error);
}

void h5_open(H5File *h5, const World *world, const char *path, Error *error) {
  *h5 = (H5File){world, path_of("%s", path), .error = error};
  h5_agree(h5, world->rank == 0 ? file_check_readable(path, error) : STATUS_OK);
  open_file(h5, path);
}

// With several ranks, HDF5's flush waits until each has synced its part. On one machine, rank 0 can
// do that for all of them later.
Status h5_close(H5File *h5) {
  const World *world = h5->world;
  if (h5->status == STATUS_OK && h5->is_writing &&
      (world->ranks == 1 || world->host_ranks < world->ranks))
    check(h5, H5Fflush(h5->file, H5F_SCOPE_GLOBAL) >= 0, "its end");
  check(h5, release(h5->transfer) + release(h5->file) == 2, "its end");
  if (!h5->is_writing) return h5->status;
  if (world->rank == 0) partial_file_finish(&h5->partial, h5->status == STATUS_OK);
  Error ignored; // The first failure is the one to report.
  (void)job_queue_close(&h5->writer, &ignored);
  h5_agree(h5, job_queue_close(&h5->own_queue, h5->status == STATUS_OK ? h5->error : &ignored));
  return h5->status;
}

bool h5_has(H5File *h5, const char *object) {
  if (h5->status != STATUS_OK) return false;
  const htri_t exists = H5Lexists(h5->file, object, H5P_DEFAULT);
  return check(h5, exists >= 0, object) && exists > 0;
}

bool h5_has_attribute(H5File *h5, const char *object, const char *name) {
  if (h5->status != STATUS_OK) return false;
  const htri_t exists = H5Aexists_by_name(h5->file, object, name, H5P_DEFAULT);
  return check(h5, exists >= 0, object) && exists > 0;
}

bool h5_is_single(H5File *h5, const char *name) {
  if (h5->status != STATUS_OK) return false;
  const hid_t dataset = H5Dopen2(h5->file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
  const size_t bytes = H5Tget_size(type);
  return check(h5, release(type) + release(dataset) == 2, name) && bytes == sizeof(float);
}

void h5_add_group(H5File *h5, const char *name) {
  if (h5->status != STATUS_OK) return;
  const hid_t creation = creation_properties(H5P_GROUP_CREATE);
  const hid_t group = H5Gcreate2(h5->file, name, H5P_DEFAULT, creation, H5P_DEFAULT);
  check(h5, release(group) + release(creation) == 2, name);
}

static hid_t string_type(size_t length) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  if (H5Tset_size(type, length + 1) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0) return type;
  release(type);
  return H5I_INVALID_HID;
}

static void write_attribute(H5File *h5, const char *object, const char *name, hid_t type,
                            const void *values, int count) {
  if (h5->status != STATUS_OK) return;
  const hid_t space =
      count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
  const hid_t owner = H5Oopen(h5->file, object, H5P_DEFAULT);
  const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = H5Awrite(attribute, type, values) >= 0;
  check(h5, release(attribute) + release(owner) + release(space) == 3 && written, name);
}

void h5_write_attribute(H5File *h5, const char *object, const char *name, H5Type type,
                        const void *values, int count) {
  write_attribute(h5, object, name, native_type(type), values, count);
}

void h5_write_string_attribute(H5File *h5, const char *object, const char *name, const char *text) {
  const hid_t type = string_type(strlen(text));
  write_attribute(h5, object, name, type, text, 1);
  check(h5, release(type), name);
}

void h5_read_attribute(H5File *h5, const char *object, const char *name, H5Type type, void *value) {
  memset(value, 0, H5Tget_size(native_type(type)));
  if (h5->status != STATUS_OK) return;
  const hid_t attribute = H5Aopen_by_name(h5->file, object, name, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, native_type(type), value) >= 0;
  check(h5, release(space) + release(attribute) == 2 && read, name);
}

static hid_t create_dataset(H5File *h5, const char *name, hid_t type, H5Shape shape) {
  int64_t bytes = (int64_t)H5Tget_size(type);
  for (int n = 0; n < shape.dimensions; n++) bytes *= (int64_t)shape.extent[n];
  reserve_space(h5, bytes + DATASET_BYTES);
  if (h5->status != STATUS_OK) return H5I_INVALID_HID;
  const hid_t creation = creation_properties(H5P_DATASET_CREATE);
  const hid_t space = H5Screate_simple(shape.dimensions, shape.extent, NULL);
  const hid_t dataset =
      H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER) < 0 ||
              H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY) < 0
          ? H5I_INVALID_HID
          : H5Dcreate2(h5->file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  check(h5, release(space) + release(creation) == 2 && dataset >= 0, name);
  return dataset;
}

static void write_whole(H5File *h5, const char *name, hid_t type, H5Shape shape,
                        const void *values) {
  const hid_t dataset = create_dataset(h5, name, type, shape);
  const bool is_due = h5->status == STATUS_OK && h5->world->rank == 0 && values;
  check(h5, !is_due || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0, name);
  check(h5, release(dataset), name);
}

void h5_write_array(H5File *h5, const char *name, H5Type type, const void *values, int64_t count) {
  write_whole(h5, name, native_type(type), (H5Shape){1, {(hsize_t)count}}, count ? values : NULL);
}

void h5_write_text(H5File *h5, const char *name, const char *text) {
  const hid_t type = string_type(strlen(text));
  write_whole(h5, name, type, (H5Shape){0}, text);
  check(h5, release(type), name);
}

// Reads a whole dataset, and puts a zero byte after its values. A type of H5I_INVALID_HID keeps the
// dataset's own type.
static void *read_whole(H5File *h5, const char *name, hid_t type, int64_t *count, Arena *arena) {
  *count = 0;
  if (h5->status != STATUS_OK) return NULL;
  const hid_t dataset = H5Dopen2(h5->file, name, H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset), own_type = H5Dget_type(dataset);
  if (type < 0) type = own_type;
  const int64_t items = H5Sget_simple_extent_npoints(space), bytes = (int64_t)H5Tget_size(type);
  void *values = items >= 0 && bytes > 0 && items < MAX_LIST_BYTES / bytes
                     ? arena_alloc(arena, items + 1, bytes, h5->error)
                     : NULL;
  const bool read =
      values && (items == 0 || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
  if (!check(h5, release(own_type) + release(space) + release(dataset) == 3 && read, name))
    return NULL;
  *count = items;
  return values;
}

void *h5_read_array(H5File *h5, const char *name, H5Type type, int64_t *count, Arena *arena) {
  return read_whole(h5, name, native_type(type), count, arena);
}

const char *h5_read_text(H5File *h5, const char *name, Arena *arena) {
  int64_t count;
  const char *text = read_whole(h5, name, H5I_INVALID_HID, &count, arena);
  return text ? text : "";
}

H5Dataset h5_create_dataset(H5File *h5, const char *name, H5Type type, H5Shape shape) {
  return (H5Dataset){create_dataset(h5, name, native_type(type), shape), name, type};
}

H5Dataset h5_open_dataset(H5File *h5, const char *name, H5Type type, H5Shape shape) {
  if (h5->status != STATUS_OK) return (H5Dataset){H5I_INVALID_HID, name, type};
  const hid_t dataset = H5Dopen2(h5->file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
  hsize_t extent[H5S_MAX_RANK];
  const bool fits = H5Sget_simple_extent_dims(space, extent, NULL) == shape.dimensions &&
                    memcmp(extent, shape.extent, (size_t)shape.dimensions * sizeof *extent) == 0;
  check(h5, release(space) && fits, name);
  return (H5Dataset){dataset, name, type};
}

static void sync_early(H5File *h5) {
  if (h5->is_writing && h5->world->rank == 0 && h5->needed >= EARLY_SYNC_BYTES)
    partial_file_sync_early(&h5->partial);
}

void h5_transfer_hyperslab(H5File *h5, H5Dataset dataset, const hsize_t *start, H5Shape block,
                           void *values) {
  if (h5->status != STATUS_OK) return;
  const hid_t in_file = H5Dget_space(dataset.id), type = native_type(dataset.type);
  const hid_t in_memory = H5Screate_simple(block.dimensions, block.extent, NULL);
  const bool selected =
      H5Sget_simple_extent_npoints(in_memory) == 0
          ? H5Sselect_none(in_file) >= 0 && H5Sselect_none(in_memory) >= 0
          : H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, block.extent, NULL) >= 0;
  const bool moved =
      check(h5, selected, dataset.name) &&
      (h5->is_writing ? H5Dwrite(dataset.id, type, in_memory, in_file, h5->transfer, values)
                      : H5Dread(dataset.id, type, in_memory, in_file, h5->transfer, values)) >= 0;
  check(h5, release(in_memory) + release(in_file) == 2 && moved, dataset.name);
  sync_early(h5);
}

static void await_writes(H5File *h5, int64_t count) {
  Error ignored;
  h5_agree(h5, job_queue_wait(&h5->writer, count, h5->status == STATUS_OK ? h5->error : &ignored));
}

void h5_queue_write(H5File *h5, H5Dataset dataset, int64_t first, const void *bytes,
                    int64_t count) {
  if (h5->status != STATUS_OK) return;
  const haddr_t start = H5Dget_offset(dataset.id);
  if (!check(h5, start != HADDR_UNDEF, dataset.name)) return;
  const int64_t earlier = h5->writer.added;
  partial_file_write(&h5->partial, &h5->writer, (int64_t)start + first, bytes, count);
  await_writes(h5, earlier);
  sync_early(h5);
}

void h5_close_dataset(H5File *h5, H5Dataset dataset) {
  if (h5->writer.added > 0) await_writes(h5, h5->writer.added);
  check(h5, release(dataset.id), dataset.name);
}
