// A virtual file driver, through which HDF5 reads and writes a file that the caller has opened.
// HDF5 thus never sees a path and takes no lock, and the caller learns the cause of each failure.
// No function is collective.
#pragma once

#include <hdf5.h>
#include <stdint.h>

typedef struct {
  int descriptor;
  int64_t size; // in bytes; the driver keeps it up to date
  int failure;  // the errno of the first call that failed, or 0
} H5Storage;

// Registers the driver, and sets it in a file access property list. It returns the driver's handle,
// to be released after the file, or a negative one. The storage must last as long as the file.
hid_t h5_driver_install(hid_t access, H5Storage *storage);
