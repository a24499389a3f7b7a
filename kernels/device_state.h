// The state of a device, which kernels/device.h, the back ends and the timings share.
#pragma once

#include "base/status.h"
#include "kernels/field.h"

typedef enum {
  DEVICE_CPU,
  DEVICE_GPU,
  DEVICE_PLAN, // holds and runs nothing, but counts the memory that is asked of it
} DeviceKind;

// These are the parts of the work for --timings and for profilers. Set-up and output include all
// phases that are entered within them.
typedef enum {
  PHASE_SETUP,
  PHASE_OUTPUT,
  PHASE_STEP,
  PHASE_MOMENTUM,
  PHASE_SCALARS,
  PHASE_PROJECTION,
  PHASE_FINEST,
  PHASE_COARSER,

  PHASE_HALOS,
  PHASE_COMBINING,
  PHASES,
} Phase;

enum { DEVICE_NAME_BYTES = 256, DEVICE_UUID_BYTES = 16, DEVICE_STAGING_BYTES = 1 << 20 };

typedef struct Device {
  DeviceKind kind;
  char name[DEVICE_NAME_BYTES];          // "CPU", or the card's name
  unsigned char uuid[DEVICE_UUID_BYTES]; // tells the GPUs of a machine apart
  int threads;                           // on the CPU
  int sum_blocks, sum_threads;           // the launch shape of reductions on the GPU
  int64_t bytes;                         // allocated so far
  bool skips_solid;                      // whether sweeps now get their level's tiles

  Status status;
  Error error;
  const struct Backend *backend;
  void *backend_state;
  Phase phase;

  struct Timings *timings; // or NULL
  struct Allocation *allocations;
  void *staging; // for moving fields to and from the host

} Device;

// It keeps the first failure only.
void device_fail(Device *device, const char *format, ...) PRINTF_LIKE(2);

// Returns false for DEVICE_PLAN, and after a failure.
bool device_is_working(const Device *device);
