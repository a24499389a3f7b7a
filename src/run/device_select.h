// Chooses and opens the device of each rank.
#pragma once

#include <pthread.h>

#include "kernels/device.h"
#include "parallel/world.h"

typedef enum { CHOOSE_AUTO, CHOOSE_CPU, CHOOSE_GPU } DeviceChoice;

// All ranks get the same kind of device. If CHOOSE_AUTO falls back to the CPU, `why_no_gpu` gives
// the reason; otherwise it is empty. Collective. Call device_close afterwards, whatever the status.
Status device_select(Device *device, const World *world, DeviceChoice choice, Text *warnings,
                     Error *why_no_gpu, Error *error);

// A GPU's driver takes some tenths of a second to start, which a thread can spend while the host
// works. Not collective.
typedef struct {
  pthread_t thread;
  bool is_running;
} DriverStart;

DriverStart driver_start_begin(World *world);
void driver_start_wait(DriverStart start);
