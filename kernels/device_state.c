#include "kernels/device_state.h"

#include <stdarg.h>
#include <stdio.h>

void device_fail(Device *device, const char *format, ...) {
  if (device->status != STATUS_OK) return;
  device->status = STATUS_SYSTEM;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(device->error.message, sizeof device->error.message, format, arguments);
  va_end(arguments);
}

bool device_is_working(const Device *device) {
  return device->backend && device->status == STATUS_OK;
}
