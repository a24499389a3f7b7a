// Tells flowsolve's files from other files of the same name, by a signature in their first bytes.
// No function is collective.
#pragma once

#include "base/files.h"

// The path must have one of the names of an output folder, and must not be a line's. A truncated
// file of flowsolve's still counts.
bool ownership_is_ours(const char *path);

// Call this before a file is replaced. It gives STATUS_BAD_INPUT if another program's file is
// there.
Status ownership_check(const char *path, Error *error);

// Reports that another program's file is in the way.
Status ownership_refuse(const char *path, Error *error);
