#include "kernels/device.h"

#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/timings.h"

// Fields that begin at the same place in a page would compete for the same few sets of a cache.
enum { ALIGNMENT = 256, STAGGER_STEP = 5 * ALIGNMENT, PAGE_BYTES = 4096 };

struct Allocation {
  struct Allocation *older;
  void *memory;
  int64_t stagger;
  bool is_pinned;
};

int device_count_gpus(Error *why_none) { return gpu_count(why_none); }

Status device_open(Device *device, DeviceKind kind, int gpu, int threads, Error *error) {
  *device = (Device){.kind = kind, .threads = threads};
  if (kind == DEVICE_GPU && device_count_gpus(error) == 0) return STATUS_SYSTEM;
  if (kind != DEVICE_PLAN) {
    device->backend = kind == DEVICE_GPU ? gpu_backend() : cpu_backend();
    device->backend->open(device, gpu);
  }
  device->staging = device_allocate(device, DEVICE_STAGING_BYTES);

  return device_status(device, error);
}

void device_close(Device *device) {
  while (device->allocations) {
    struct Allocation *allocation = device->allocations;
    device->allocations = allocation->older;
    device->backend->release(device, allocation->memory, allocation->is_pinned);
    free(allocation);
  }
  if (device->backend_state) device->backend->close(device);
  free(device->timings);
  device->backend_state = device->timings = NULL;
}

Status device_status(Device *device, Error *error) {
  if (device_is_working(device)) device->backend->wait(device);
  if (device->status != STATUS_OK) *error = device->error;
  return device->status;
}

int64_t device_free_bytes(Device *device) { return device->backend->free_bytes(device); }

static void *take(Device *device, int64_t bytes, bool is_pinned) {
  if (!device_is_working(device) || bytes == 0) return NULL;
  const struct Allocation *older = device->allocations;
  const int64_t stagger =
      older && bytes > PAGE_BYTES ? (older->stagger + STAGGER_STEP) % PAGE_BYTES : 0;
  struct Allocation *allocation = malloc(sizeof *allocation);
  void *memory = allocation ? device->backend->allocate(device, bytes + stagger, is_pinned) : NULL;
  if (!memory) {
    free(allocation);
    device_fail(device, "out of memory on the %s: could not add %.1f MB to the %.1f MB in use",
                is_pinned ? "host" : device->name, 1e-6 * (double)bytes,
                1e-6 * (double)device->bytes);
    return NULL;
  }
  *allocation = (struct Allocation){device->allocations, memory, stagger, is_pinned};
  device->allocations = allocation;
  if (FLOWSOLVE_CHECKED) device->backend->set_bytes(device, memory, 0xff, bytes + stagger);
  return (char *)memory + stagger;
}

void *device_allocate(Device *device, int64_t bytes) {
  void *memory = take(device, bytes, false);
  device->bytes += bytes;
  return memory;
}

void *device_allocate_pinned(Device *device, int64_t bytes) { return take(device, bytes, true); }

Field device_field(Device *device, int64_t count, Precision precision) {
  const int64_t lead =
      count > PAGE_BYTES ? ALIGNMENT - precision_bytes(precision) : 0; // See layout_align_rows.
  const int64_t padded = count > 0 ? count + FIELD_PADDING : 0;
  char *memory = device_allocate(device, lead + padded * precision_bytes(precision));
  return (Field){memory ? memory + lead : NULL, count, precision};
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

void device_queue_copy(Device *device, void *to, const void *from, int64_t bytes) {
  if (device_is_working(device) && bytes > 0) device->backend->copy(device, to, from, bytes);
}

// A copy from memory that is not pinned has read it by the time it is queued.
void device_upload(Device *device, void *to, const void *host, int64_t bytes) {
  device_queue_copy(device, to, host, bytes);
}

void device_download(Device *device, void *host, const void *from, int64_t bytes) {
  if (bytes == 0) return;
  device_queue_copy(device, host, from, bytes);
  if (device_is_working(device)) device->backend->wait(device);
  if (!device_is_working(device)) memset(host, 0, (size_t)bytes);
}

void device_mark(Device *device) {
  if (device_is_working(device) && device->backend->mark) device->backend->mark(device);
}

void device_await_mark(Device *device) {
  if (device_is_working(device) && device->backend->mark) device->backend->await_mark(device);
}

static void change_phase(Device *device, Phase phase) {
  if (phase == device->phase) return;
  device->phase = phase;
  timings_stamp(device, NULL);
}

static void show_range(Device *device, const char *name) {
  if (device->backend && device->backend->show_range) device->backend->show_range(name);
}

Phase device_enter(Device *device, Phase phase) {
  const Phase outer = device->phase;
  show_range(device, phase == PHASE_STEP ? "step" : phase_name(phase));
  if (outer >= PHASE_STEP || phase <= PHASE_STEP) change_phase(device, phase);
  return outer;
}

void device_leave(Device *device, Phase outer) {
  show_range(device, NULL);
  change_phase(device, outer);
}

void device_run(Device *device, const Kernel *kernel, const Sweep *sweep, const void *arguments,
                Reduction *result) {
  if (!device_is_working(device) || box_cells(sweep->box) == 0) return;
  KernelRunner *runner = (device->kind == DEVICE_GPU ? kernel->gpu : kernel->cpu)[sweep->precision];
  timings_stamp(device, kernel);
  if (!runner || !device->backend->run(device, runner, sweep, arguments, result))
    device_fail(device,
                "the kernel %s is not compiled for variant 0x%x in %s precision: its table must "
                "list that form",
                kernel->name, (unsigned)sweep->variant,
                sweep->precision == PRECISION_DOUBLE ? "double" : "single");
  timings_stamp(device, NULL);
}
