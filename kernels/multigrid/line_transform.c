#include "kernels/multigrid/line_transform.h"

KernelRunner cpu_line_transform, gpu_line_transform;

void launch_line_transform(Device *device, const LineTransform *arguments) {
  static const Kernel KERNEL = {.name = "line_transform",
                                .cpu[PRECISION_SINGLE] = cpu_line_transform,
                                .gpu[PRECISION_SINGLE] = IF_CUDA(gpu_line_transform)};
  const Sweep sweep = {
      .box = {{0, 0, 0}, {(int64_t)arguments->parts * arguments->size, arguments->count, 1}},
      .precision = PRECISION_SINGLE};
  device_run(device, &KERNEL, &sweep, arguments, NULL);
}
