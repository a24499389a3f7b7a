// What a kind of processor must provide. Failures are reported through device_fail.
#pragma once

#ifdef __cplusplus
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern "C" {
#endif

#include "kernels/device.h"
#include "kernels/table.h"
#include "kernels/timings.h"

typedef struct Backend {
  void (*open)(Device *device, int gpu); // sets backend_state
  void (*close)(Device *device);
  void *(*allocate)(Device *device, int64_t bytes, bool is_pinned); // NULL if there is no room
  void (*release)(Device *device, void *memory, bool is_pinned);
  void (*set_bytes)(Device *device, void *memory, int byte, int64_t bytes);
  void (*copy)(Device *device, void *to, const void *from, int64_t bytes);
  void (*wait)(Device *device);
  // False if the kernel does not exist in the sweep's precision and variant.
  bool (*run)(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
              Reduction *reduction);
  void (*stamp)(Device *device, int stamp);           // one of MOST_STAMPS
  double (*seconds_after)(Device *device, int stamp); // up to the next one; after a wait

  // The rest are NULL for a processor that is the host.
  int64_t (*free_bytes)(Device *device);
  void (*mark)(Device *device);
  void (*await_mark)(Device *device);

  void (*show_range)(const char *name); // begins one for a profiler, or with NULL ends it
} Backend;

const Backend *cpu_backend(void);
const Backend *gpu_backend(void); // NULL in a build without CUDA

// Keeps the first failure only.
void device_fail(Device *device, const char *format, ...) PRINTF_LIKE(2);

#ifdef __cplusplus
}
#endif
