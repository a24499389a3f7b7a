#include "formats/h5driver.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

#include "base/files.h"
#include "base/portable.h"

// HDF5 leaves the numbers from 256 to 511 to private drivers.
enum { DRIVER_NUMBER = 300 };

typedef struct {
  H5FD_t library_part;
  H5Storage *storage;
  haddr_t end; // of the addresses that are in use
} DriverFile;

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t last_address) {
  (void)name, (void)flags, (void)last_address;
  H5Storage *const *storage = (H5Storage *const *)H5Pget_driver_info(access);
  DriverFile *file = storage ? calloc(1, sizeof *file) : NULL;
  if (file) file->storage = *storage;
  return (H5FD_t *)file;
}

static herr_t close_file(H5FD_t *file) {
  free(file);
  return 0;
}

static herr_t list_features(const H5FD_t *file, unsigned long *features) {
  (void)file;
  *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
              H5FD_FEAT_AGGREGATE_SMALLDATA;
  return 0;
}

static H5Storage *storage_of(const H5FD_t *file) { return ((const DriverFile *)file)->storage; }

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t type) {
  (void)type;
  return ((const DriverFile *)file)->end;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
  (void)type;
  ((DriverFile *)file)->end = end;
  return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t type) {
  (void)type;
  return (haddr_t)storage_of(file)->size;
}

// What lies beyond the end of the file reads as zeros.
static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t count, void *bytes) {
  (void)type, (void)transfer;
  H5Storage *storage = storage_of(file);
  size_t done = 0;
  while (!storage->failure && done < count && address + done < (haddr_t)storage->size) {
    const ssize_t more =
        pread(storage->descriptor, (char *)bytes + done, count - done, (off_t)(address + done));
    if (more == 0) break;
    if (more < 0 && errno != EINTR) storage->failure = errno;
    done += (size_t)max_int(more, 0);
  }
  memset((char *)bytes + done, 0, count - done);
  return storage->failure ? -1 : 0;
}

// HDF5 cannot close a file after a write has failed, so it is not told.
static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t count, const void *bytes) {
  (void)type, (void)transfer;
  H5Storage *storage = storage_of(file);
  if (!storage->failure)
    storage->failure = descriptor_write(storage->descriptor, (int64_t)address, bytes, count);
  storage->size = max_int(storage->size, (int64_t)(address + count));
  return 0;
}

static herr_t set_size(H5FD_t *file, hid_t transfer, hbool_t is_closing) {
  (void)transfer, (void)is_closing;
  H5Storage *storage = storage_of(file);
  const int64_t end = (int64_t)get_end(file, H5FD_MEM_DEFAULT);
  while (!storage->failure && storage->size != end && ftruncate(storage->descriptor, end) != 0)
    if (errno != EINTR) storage->failure = errno;
  storage->size = end;
  return 0;
}

static const H5FD_class_t DRIVER = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = DRIVER_NUMBER,
#endif
    .name = "flowsolve",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(H5Storage *),
    .open = open_file,
    .close = close_file,
    .query = list_features,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_size,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = set_size,
    .fl_map = H5FD_FLMAP_DICHOTOMY};

hid_t h5_driver_install(hid_t access, H5Storage *storage) {
  const hid_t driver = H5FDregister(&DRIVER);
  if (driver < 0 || H5Pset_driver(access, driver, (const void *)&storage) >= 0) return driver;
  (void)H5FDunregister(driver);
  return H5I_INVALID_HID;
}
