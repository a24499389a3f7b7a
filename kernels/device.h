// A device is the processor that holds the fields and runs the kernels.
//
// Work is queued and not waited for, so nothing here returns a status: the device remembers its
// first failure and does nothing after it, and device_status reports it. A rank whose device has
// failed can therefore still reach the point where all ranks agree to stop.
#pragma once

#include "kernels/runner.h"

// Returns the number of usable GPUs. If there is none, `why_none` says why.
int device_count_gpus(Error *why_none);

// `gpu` is the number of the card. Call device_close afterwards, whatever the status.
Status device_open(Device *device, DeviceKind kind, int gpu, int threads, Error *error);
void device_close(Device *device);

// Waits for the queued work, and reports the first failure.
Status device_status(Device *device, Error *error);

// Returns the GPU's free memory, which all ranks on that GPU share.
int64_t device_free_bytes(Device *device);

// The memory lasts until device_close. It is not cleared; the checked build fills it with NaN.
void *device_allocate(Device *device, int64_t bytes);
Field device_field(Device *device, int64_t count, Precision precision);

// Allocates pinned host memory, which a GPU can copy to and from while the host goes on.
void *device_allocate_pinned(Device *device, int64_t bytes);

// Returns new device memory that holds a copy of `host`.
void *device_clone(Device *device, const void *host, int64_t bytes);

// Returns a new field that holds the values, rounded to `precision`.
Field device_table(Device *device, const double *values, int64_t count, Precision precision);

// The host's memory may be used again as soon as these two return.
void device_upload(Device *device, void *to, const void *host, int64_t bytes);
void device_download(Device *device, void *host, const void *from, int64_t bytes);

// Queues a copy between pinned memory and the device's own.
void device_queue_copy(Device *device, void *to, const void *from, int64_t bytes);

// device_await_mark waits for the work that was queued before the latest device_mark.
void device_mark(Device *device);
void device_await_mark(Device *device);

// device_enter returns the outer phase, which device_leave goes back to.
Phase device_enter(Device *device, Phase phase);
void device_leave(Device *device, Phase outer);

// The launch functions of the tables call this one; see KernelRunner for `result`.
void device_run(Device *device, const Kernel *kernel, const Sweep *sweep, const void *arguments,
                Reduction *result);
