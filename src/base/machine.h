// The memory and the processor time that Linux allows this process, and the memory that it uses.
#pragma once

#include <stdint.h>

// What the processes of one control group, such as a container or a batch job, may take together.
typedef struct {
  uint64_t group; // Processes of one machine share a limit if this is equal.
  double amount;
} Limit;

enum { WHOLE_MACHINE = 0, MOST_LIMITS = 16 };

// A process is under the limits of its own group and of all groups above it.
typedef struct {
  int count;
  Limit items[MOST_LIMITS];
} Limits;

// In a full list, the limit replaces the widest one if it is tighter.
void limits_add(Limits *limits, Limit limit);

// These two read /proc and /sys below `root`, which is empty except in tests. The first gives the
// bytes that are still free, and the second the quotas of processor time, in cores.
Limits machine_memory_limits(const char *root);
Limits machine_core_limits(const char *root);

// The address space that `ulimit -v` leaves to this process, or INT64_MAX.
int64_t process_free_bytes(void);

// The resident memory of this process, or 0 if it is unknown.
int64_t process_used_bytes(void);
