// Gives each rank its device.
#pragma once

#include "app/display.h"
#include "app/options.h"
#include "kernels/device.h"

// All ranks take the same kind. If `auto` took the CPU, `why_no_gpu` says why; otherwise it is
// empty. Collective. Call device_close afterwards, whatever the status.
Status device_select(Device *device, const World *world, DeviceChoice choice, Display *display,
                     Error *why_no_gpu, Error *error);
