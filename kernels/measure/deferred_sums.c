#include "kernels/measure/deferred_sums.h"

#include "kernels/backend.h"

void device_defer_sums(Device *device, Reduction *into) {
  if (device_is_working(device) && device->backend->defer_sums)
    device->backend->defer_sums(device, into);
}

void device_collect_sums(Device *device) { device_defer_sums(device, NULL); }
