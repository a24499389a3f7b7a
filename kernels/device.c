#include <stdarg.h>
#include <stdio.h>

#include "kernels/backend.h"
#include "kernels/launch.h"

// Fields that begin at the same place in a page would compete for the same few sets of a cache.
enum { ALIGNMENT = 256, STAGGER_STEP = 5 * ALIGNMENT, PAGE_BYTES = 4096 };

struct Allocation {
  struct Allocation *older;
  void *memory;
  int64_t stagger;
};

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

Status device_open(Device *device, DeviceKind kind, int gpu, int threads, Error *error) {
  *device = (Device){.kind = kind, .threads = threads};
  if (kind == DEVICE_GPU && device_count_gpus(error) == 0) return STATUS_SYSTEM;
  if (kind != DEVICE_PLAN) {
    device->backend = kind == DEVICE_GPU ? gpu_backend() : cpu_backend();
    device->backend->open(device, gpu);
  }
  device->staging = device_allocate(device, DEVICE_STAGING_BYTES);
  device->tally = device_allocate(device, sizeof(Tally));
  return device_status(device, error);
}

void device_close(Device *device) {
  while (device->allocations) {
    struct Allocation *allocation = device->allocations;
    device->allocations = allocation->older;
    device->backend->release(device, allocation->memory);
    free(allocation);
  }
}

Status device_status(Device *device, Error *error) {
  if (device_is_working(device)) device->backend->wait(device);
  if (device->status != STATUS_OK) *error = device->error;
  return device->status;
}

int64_t device_free_bytes(Device *device) { return device->backend->free_bytes(device); }

void *device_allocate(Device *device, int64_t bytes) {
  device->bytes += bytes;
  if (!device_is_working(device) || bytes == 0) return NULL;
  const struct Allocation *older = device->allocations;
  const int64_t stagger =
      older && bytes > PAGE_BYTES ? (older->stagger + STAGGER_STEP) % PAGE_BYTES : 0;
  struct Allocation *allocation = malloc(sizeof *allocation);
  void *memory = allocation ? device->backend->allocate(device, bytes + stagger) : NULL;
  if (!memory) {
    free(allocation);
    device_fail(device, "out of memory on the %s: could not add %.1f MB to the %.1f MB in use",
                device->name, 1e-6 * (double)bytes, 1e-6 * (double)(device->bytes - bytes));
    return NULL;
  }
  *allocation = (struct Allocation){device->allocations, memory, stagger};
  device->allocations = allocation;
  if (FLOWSOLVE_CHECKED) device->backend->set_bytes(device, memory, 0xff, bytes + stagger);
  return (char *)memory + stagger;
}

Field device_field(Device *device, int64_t count, Precision precision) {
  return (Field){device_allocate(device, count * precision_bytes(precision)), count, precision};
}

void *device_clone(Device *device, const void *host, int64_t bytes) {
  void *clone = device_allocate(device, bytes);
  device_upload(device, clone, host, bytes);
  return clone;
}

Field device_table(Device *device, const double *values, int64_t count, Precision precision) {
  const Field table = device_field(device, count, precision);
  if (precision == PRECISION_DOUBLE) {
    device_upload(device, table.data, values, count * (int64_t)sizeof(double));
    return table;
  }
  float rounded[1024];
  for (int64_t first = 0; first < count && device_is_working(device); first += COUNT_OF(rounded)) {
    const int64_t length = min_int(count - first, COUNT_OF(rounded));
    for (int64_t n = 0; n < length; n++) rounded[n] = (float)values[first + n];
    device_upload(device, (float *)table.data + first, rounded, length * (int64_t)sizeof(float));
  }
  return table;
}

void device_upload(Device *device, void *to, const void *host, int64_t bytes) {
  if (device_is_working(device) && bytes > 0) device->backend->upload(device, to, host, bytes);
}

void device_download(Device *device, void *host, const void *from, int64_t bytes) {
  if (bytes == 0) return;
  if (device_is_working(device)) device->backend->download(device, host, from, bytes);
  if (!device_is_working(device)) memset(host, 0, (size_t)bytes);
}

void device_run(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
                Tally *tally) {
  if (!device_is_working(device) || box_cells(sweep->box) == 0) return;
  if (!device->backend->run(device, kernel, sweep, arguments, tally))
    device_fail(device, "kernel %d has no variant %d in precision %d", (int)kernel, sweep->variant,
                (int)sweep->precision);
}
