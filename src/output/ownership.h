// Tells flowsolve's files from other files of the same name, by a signature in their first bytes.
// No function is collective.
#pragma once

#include "base/files.h"

typedef enum { OWNER_NONE, OWNER_US, OWNER_OTHER } Owner; // The first is for an absent file.

// The path must have one of the names of an output folder, and must not be a line's. A truncated
// file of flowsolve's still counts. A file that cannot be read is a failure.
Status ownership_find(const char *path, Owner *owner, Error *error);

// Call this before a file is replaced. It gives STATUS_BAD_INPUT if another program's file is
// there.
Status ownership_check(const char *path, Error *error);

// Reports that another program's file is in the way.
Status ownership_refuse(const char *path, Error *error);
