// The memory that is available and in use, as Linux reports it. An unknown limit is INT64_MAX.
#pragma once

#include <stdint.h>

// The memory still available to all processes together, within any control group such as a batch
// job's.
int64_t machine_free_bytes(void);

// The address space that `ulimit -v` leaves to this process.
int64_t process_free_bytes(void);

// The resident memory of this process, or 0 if it is unknown.
int64_t process_used_bytes(void);
