// Gives each rank its device.
#pragma once

#include "kernels/device.h"
#include "run/display.h"
#include "run/options.h"

// All ranks take the same kind. If `auto` took the CPU, `why_no_gpu` says why; otherwise it is
// empty. Collective. Call device_close afterwards, whatever the status.
Status placement_open(Device *device, const World *world, DeviceWish wish, Display *display,
                      Error *why_no_gpu, Error *error);
