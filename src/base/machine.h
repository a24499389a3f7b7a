// What Linux says of this machine's memory. A limit that it does not tell is INT64_MAX.
#pragma once

#include <stdint.h>

// What all processes together can still have, within any control group such as a batch job's.
int64_t machine_free_bytes(void);

// What `ulimit -v` leaves to this process.
int64_t process_free_bytes(void);

// What it holds at present, or 0.
int64_t process_used_bytes(void);
