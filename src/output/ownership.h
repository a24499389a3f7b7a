// Tells flowsolve's files from others that have their names. Nothing here is collective.
#pragma once

#include "base/files.h"

// Each HDF5 file has a root attribute with this name and value.
#define MARK_NAME "program"
#define MARK_VALUE "flowsolve"

// For a path that has one of the names in an output folder, other than a line's. A file that was
// cut off still counts.
bool ownership_is_ours(const char *path);

// Call before a file is replaced. It is bad input if one is there that is not flowsolve's.
Status ownership_check(const char *path, Error *error);

// The failure for such a file.
Status ownership_refuse(const char *path, Error *error);
