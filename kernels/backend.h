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

typedef struct Backend {
  void (*open)(Device *device, int gpu);
  void *(*allocate)(Device *device, int64_t bytes); // NULL if there is no room
  int64_t (*free_bytes)(Device *device);            // NULL if its memory is the host's
  void (*release)(Device *device, void *memory);
  void (*set_bytes)(Device *device, void *memory, int byte, int64_t bytes);
  void (*upload)(Device *device, void *to, const void *host, int64_t bytes);
  void (*download)(Device *device, void *host, const void *from, int64_t bytes);
  void (*wait)(Device *device);
  // False if the kernel does not exist in the sweep's precision and variant.
  bool (*run)(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
              Tally *tally);
} Backend;

const Backend *cpu_backend(void);
const Backend *gpu_backend(void); // NULL in a build without CUDA

// Keeps the first failure only.
void device_fail(Device *device, const char *format, ...) PRINTF_LIKE(2);

#ifdef __cplusplus
}
#endif
