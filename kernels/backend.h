// A back end provides these functions for one kind of processor. They report failures through
// device_fail.
#pragma once

#ifdef __cplusplus
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern "C" {
#endif

#include "kernels/runner.h"

enum { MOST_STAMPS = 1024 };

typedef struct Backend {
  void (*open)(Device *device, int gpu); // sets backend_state
  void (*close)(Device *device);
  void *(*allocate)(Device *device, int64_t bytes, bool is_pinned); // NULL if there is no room
  void (*release)(Device *device, void *memory, bool is_pinned);
  void (*set_bytes)(Device *device, void *memory, int byte, int64_t bytes);
  void (*copy)(Device *device, void *to, const void *from, int64_t bytes);
  void (*wait)(Device *device);
  // It calls the runner, completes a reduction, and returns what the runner did.
  bool (*run)(Device *device, KernelRunner *runner, const Sweep *sweep, const void *arguments,
              Reduction *result);
  void (*stamp)(Device *device, int stamp);           // one of MOST_STAMPS
  double (*seconds_after)(Device *device, int stamp); // up to the next one; after a wait

  // The rest are NULL for a processor that is the host.
  int64_t (*free_bytes)(Device *device);
  void (*mark)(Device *device);
  void (*await_mark)(Device *device);

  void (*show_range)(const char *name); // begins one for a profiler, or with NULL ends it

  // See kernels/measure/deferred_sums.h; `into` is NULL to collect. A processor that is the host
  // has none.
  void (*defer_sums)(Device *device, Reduction *into);
} Backend;

const Backend *cpu_backend(void);
const Backend *gpu_backend(void); // NULL in a build without CUDA

int gpu_count(Error *why_none);

// The GPUs that a process can see have other numbers in another process, but the same UUIDs.
enum { MOST_VISIBLE_GPUS = 64 };

typedef struct {
  unsigned char uuid[DEVICE_UUID_BYTES];
} GpuId;

typedef struct {
  int count;
  GpuId items[MOST_VISIBLE_GPUS];
} VisibleGpus;

// It opens none of them, and leaves out any that fails to describe itself.
void gpu_list_visible(VisibleGpus *visible);

// Makes the GPU of this number, modulo their count, the calling thread's. After a failure, the next
// launch fails.
void gpu_make_current(int gpu_rank);

#ifdef __cplusplus
}
#endif
