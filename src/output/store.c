#include "output/store.h"

#include <errno.h>

#include "output/ownership.h"
#include "parallel/communicators.h"

enum { MAX_LIST_BYTES = 1 << 30 };

// No less than what HDF5 needs to describe a dataset, and the file itself.
enum { DATASET_BYTES = 768, SLACK_BYTES = 8192 };

// A smaller file gains nothing from being synced while it is written.
enum { EARLY_SYNC_BYTES = 4 << 20 };

Status store_start(Error *error) {
  return H5dont_atexit() >= 0 && H5open() >= 0
             ? STATUS_OK
             : FAIL(error, STATUS_SYSTEM, "HDF5 could not be started");
}

static hid_t native_type(StoredType type) {
  const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT64, H5T_NATIVE_UINT64};
  return types[type];
}

bool store_agree(Store *store, Status status) {
  if (store->status == STATUS_OK) store->status = world_agree(store->world, status, store->error);
  errno = 0;
  return store->status == STATUS_OK;
}

// MPI leaves other values in errno, from searches of its own that do no harm.
static bool is_a_cause(int code) {
  static const int CAUSES[] = {ENOSPC, EDQUOT, EFBIG, EIO, ESTALE, EROFS, EACCES, ENOMEM, EMFILE};
  for (int n = 0; n < COUNT_OF(CAUSES); n++)
    if (code == CAUSES[n]) return true;
  return false;
}

// HDF5's own messages describe its insides, and the system's reason is what a user can act on.
static bool check(Store *store, bool succeeded, const char *what) {
  if (succeeded || store->status != STATUS_OK) return store_agree(store, STATUS_OK);
  const char *reason = is_a_cause(errno)   ? strerror(errno)
                       : store->is_writing ? "HDF5 failed; the disk may be full"
                                           : "it is cut off or malformed";
  return store_agree(store,
                     FAIL(store->error, STATUS_SYSTEM, "cannot %s %s (%s): %s",
                          store->is_writing ? "write" : "read", store->path.text, what, reason));
}

// MPI hides why a write has failed, may not notice, and leaves HDF5 unable to close the file. So
// room is found before HDF5 counts on it.
static void make_room(Store *store, int64_t bytes) {
  store->needed += bytes;
  if (store->status != STATUS_OK || store->needed + SLACK_BYTES <= store->reserved) return;
  store->reserved = store->needed + 2 * (int64_t)SLACK_BYTES;
  Status status = file_check_limit(store->path.text, store->reserved, store->error);
  if (status == STATUS_OK && store->world->rank == 0)
    status = file_reserve(path_of("%s" TEMPORARY_SUFFIX, store->path.text).text, store->reserved,
                          store->error);
  store_agree(store, status);
}

// Gives up a handle of any kind. False if it was none, so that this also checks its creation.
static bool release(hid_t handle) { return handle >= 0 && H5Idec_ref(handle) >= 0; }

// Without the times of objects, equal contents give equal files. A group's names stay in its
// header, all of which has a checksum.
static hid_t creation_list(hid_t class) {
  enum { MOST_LINKS = 65535 };
  const hid_t properties = H5Pcreate(class);
  if (H5Pset_obj_track_times(properties, false) >= 0 &&
      (class == H5P_DATASET_CREATE || H5Pset_link_phase_change(properties, MOST_LINKS, 0) >= 0))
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

bool store_has_our_layout(const char *path) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const hid_t file =
      prepare_access(access) ? H5Fopen(path, H5F_ACC_RDONLY, access) : H5I_INVALID_HID;
  const bool fits = file >= 0 && H5Aexists(file, "time") > 0 &&
                    (H5Aexists(file, "step") > 0 || H5Aexists(file, "duration") > 0) &&
                    H5Lexists(file, "grid", H5P_DEFAULT) > 0 &&
                    H5Lexists(file, "grid/z", H5P_DEFAULT) > 0;
  return release(file) + release(access) == 2 && fits;
}

// The format of HDF5 1.8 has checksums on the file's own structure. Without blocks that are set
// aside for small things, hardly a byte is unused.
static void begin(Store *store, const char *path) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = creation_list(H5P_FILE_CREATE);
  store->file = H5I_INVALID_HID;
  store->transfer = H5Pcreate(H5P_DATASET_XFER);
  bool ready = prepare_access(access) &&
               H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST) >= 0 &&
               H5Pset_meta_block_size(access, 0) >= 0 &&
               H5Pset_small_data_block_size(access, 0) >= 0;
  if (ready && store->world->ranks > 1)
    ready = H5Pset_fapl_mpio(access, store->world->communicators->all, MPI_INFO_NULL) >= 0 &&
            H5Pset_dxpl_mpio(store->transfer, H5FD_MPIO_COLLECTIVE) >= 0;
  if (check(store, ready, "its settings"))
    store->file = store->is_writing ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access)
                                    : H5Fopen(path, H5F_ACC_RDONLY, access);
  check(store, release(access) + release(creation) == 2 && store->file >= 0, "its header");
}

void store_create(Store *store, const World *world, const char *path, Error *error) {
  *store = (Store){world, path_of("%s", path), .is_writing = true, .error = error};
  const Path temporary = path_of("%s" TEMPORARY_SUFFIX, path);
  // MPI hides the reason why a file cannot be made.
  store_agree(store, world->rank == 0 ? file_append(temporary.text, &(Text){0}, error) : STATUS_OK);
  make_room(store, 0);
  begin(store, temporary.text);
  store->reserved = 0; // HDF5 has emptied the file.
  make_room(store, 0);
  store_write_label(store, "/", MARK_NAME, MARK_VALUE);
}

void store_open(Store *store, const World *world, const char *path, Error *error) {
  *store = (Store){world, path_of("%s", path), .error = error};
  store_agree(store, world->rank == 0 ? file_check_readable(path, error) : STATUS_OK);
  begin(store, path);
}

Status store_close(Store *store) {
  const World *world = store->world;
  if (store->status == STATUS_OK && store->is_writing)
    check(store, H5Fflush(store->file, H5F_SCOPE_GLOBAL) >= 0, "its end");
  check(store, release(store->transfer) + release(store->file) == 2, "its end");
  if (!store->is_writing) return store->status;
  errno = early_sync_end(&store->early_sync);
  check(store, errno == 0, "its data");
  if (store->status == STATUS_OK)
    store->status =
        ON_FIRST_RANK(world, file_publish(store->path.text, store->error), store->error);
  if (store->status != STATUS_OK && world->rank == 0) {
    const Path temporary = path_of("%s" TEMPORARY_SUFFIX, store->path.text);
    (void)file_remove(temporary.text, &(Error){0}); // The first failure is the one to report.
  }
  return store->status;
}

bool store_has(Store *store, const char *object) {
  if (store->status != STATUS_OK) return false;
  const htri_t exists = H5Lexists(store->file, object, H5P_DEFAULT);
  return check(store, exists >= 0, object) && exists > 0;
}

bool store_has_attribute(Store *store, const char *object, const char *name) {
  if (store->status != STATUS_OK) return false;
  const htri_t exists = H5Aexists_by_name(store->file, object, name, H5P_DEFAULT);
  return check(store, exists >= 0, object) && exists > 0;
}

bool store_is_single(Store *store, const char *name) {
  if (store->status != STATUS_OK) return false;
  const hid_t dataset = H5Dopen2(store->file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
  const size_t bytes = H5Tget_size(type);
  return check(store, release(type) + release(dataset) == 2, name) && bytes == sizeof(float);
}

void store_add_group(Store *store, const char *name) {
  if (store->status != STATUS_OK) return;
  const hid_t creation = creation_list(H5P_GROUP_CREATE);
  const hid_t group = H5Gcreate2(store->file, name, H5P_DEFAULT, creation, H5P_DEFAULT);
  check(store, release(group) + release(creation) == 2, name);
}

static hid_t string_type(size_t length) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  if (H5Tset_size(type, length + 1) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0) return type;
  release(type);
  return H5I_INVALID_HID;
}

static void write_attribute(Store *store, const char *object, const char *name, hid_t type,
                            const void *values, int count) {
  if (store->status != STATUS_OK) return;
  const hid_t space =
      count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
  const hid_t owner = H5Oopen(store->file, object, H5P_DEFAULT);
  const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = H5Awrite(attribute, type, values) >= 0;
  check(store, release(attribute) + release(owner) + release(space) == 3 && written, name);
}

void store_write_attribute(Store *store, const char *object, const char *name, StoredType type,
                           const void *values, int count) {
  write_attribute(store, object, name, native_type(type), values, count);
}

void store_write_label(Store *store, const char *object, const char *name, const char *text) {
  const hid_t type = string_type(strlen(text));
  write_attribute(store, object, name, type, text, 1);
  check(store, release(type), name);
}

void store_read_attribute(Store *store, const char *object, const char *name, StoredType type,
                          void *value) {
  memset(value, 0, H5Tget_size(native_type(type)));
  if (store->status != STATUS_OK) return;
  const hid_t attribute = H5Aopen_by_name(store->file, object, name, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, native_type(type), value) >= 0;
  check(store, release(space) + release(attribute) == 2 && read, name);
}

static hid_t create_dataset(Store *store, const char *name, hid_t type, Shape shape) {
  int64_t bytes = (int64_t)H5Tget_size(type);
  for (int n = 0; n < shape.dimensions; n++) bytes *= (int64_t)shape.extent[n];
  make_room(store, bytes + DATASET_BYTES);
  if (store->status != STATUS_OK) return H5I_INVALID_HID;
  const hid_t creation = creation_list(H5P_DATASET_CREATE);
  const hid_t space = H5Screate_simple(shape.dimensions, shape.extent, NULL);
  const hid_t dataset =
      H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER) < 0
          ? H5I_INVALID_HID
          : H5Dcreate2(store->file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  check(store, release(space) + release(creation) == 2 && dataset >= 0, name);
  return dataset;
}

static void write_whole(Store *store, const char *name, hid_t type, Shape shape,
                        const void *values) {
  const hid_t dataset = create_dataset(store, name, type, shape);
  const bool is_due = store->status == STATUS_OK && store->world->rank == 0 && values;
  check(store, !is_due || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0,
        name);
  check(store, release(dataset), name);
}

void store_write_list(Store *store, const char *name, StoredType type, const void *values,
                      int64_t count) {
  write_whole(store, name, native_type(type), (Shape){1, {(hsize_t)count}}, count ? values : NULL);
}

void store_write_text(Store *store, const char *name, const char *text) {
  const hid_t type = string_type(strlen(text));
  write_whole(store, name, type, (Shape){0}, text);
  check(store, release(type), name);
}

// A type of H5I_INVALID_HID reads the dataset's own. A zero byte follows the values.
static void *read_whole(Store *store, const char *name, hid_t type, int64_t *count, Arena *arena) {
  *count = 0;
  if (store->status != STATUS_OK) return NULL;
  const hid_t dataset = H5Dopen2(store->file, name, H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset), own_type = H5Dget_type(dataset);
  if (type < 0) type = own_type;
  const int64_t items = H5Sget_simple_extent_npoints(space), bytes = (int64_t)H5Tget_size(type);
  void *values = items >= 0 && bytes > 0 && items < MAX_LIST_BYTES / bytes
                     ? arena_take(arena, items + 1, bytes, store->error)
                     : NULL;
  const bool read =
      values && (items == 0 || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
  if (!check(store, release(own_type) + release(space) + release(dataset) == 3 && read, name))
    return NULL;
  *count = items;
  return values;
}

void *store_read_list(Store *store, const char *name, StoredType type, int64_t *count,
                      Arena *arena) {
  return read_whole(store, name, native_type(type), count, arena);
}

const char *store_read_text(Store *store, const char *name, Arena *arena) {
  int64_t count;
  const char *text = read_whole(store, name, H5I_INVALID_HID, &count, arena);
  return text ? text : "";
}

StoredArray store_create_array(Store *store, const char *name, StoredType type, Shape shape) {
  return (StoredArray){create_dataset(store, name, native_type(type), shape), name, type};
}

StoredArray store_open_array(Store *store, const char *name, StoredType type, Shape shape) {
  if (store->status != STATUS_OK) return (StoredArray){H5I_INVALID_HID, name, type};
  const hid_t dataset = H5Dopen2(store->file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
  hsize_t extent[H5S_MAX_RANK];
  const bool fits = H5Sget_simple_extent_dims(space, extent, NULL) == shape.dimensions &&
                    memcmp(extent, shape.extent, (size_t)shape.dimensions * sizeof *extent) == 0;
  check(store, release(space) && fits, name);
  return (StoredArray){dataset, name, type};
}

void store_move_block(Store *store, StoredArray array, const hsize_t *start, Shape block,
                      void *values) {
  if (store->status != STATUS_OK) return;
  const hid_t in_file = H5Dget_space(array.dataset), type = native_type(array.type);
  const hid_t in_memory = H5Screate_simple(block.dimensions, block.extent, NULL);
  const bool selected =
      H5Sget_simple_extent_npoints(in_memory) == 0
          ? H5Sselect_none(in_file) >= 0 && H5Sselect_none(in_memory) >= 0
          : H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, block.extent, NULL) >= 0;
  const bool moved =
      check(store, selected, array.name) &&
      (store->is_writing
           ? H5Dwrite(array.dataset, type, in_memory, in_file, store->transfer, values)
           : H5Dread(array.dataset, type, in_memory, in_file, store->transfer, values)) >= 0;
  check(store, release(in_memory) + release(in_file) == 2 && moved, array.name);
  if (store->is_writing && store->world->rank == 0 && store->needed >= EARLY_SYNC_BYTES)
    early_sync_prompt(&store->early_sync, path_of("%s" TEMPORARY_SUFFIX, store->path.text).text);
}

void store_close_array(Store *store, StoredArray array) {
  check(store, release(array.dataset), array.name);
}
