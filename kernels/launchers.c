// Defines launch_NAME or reduce_NAME for each row of the table that KERNEL_TABLE names.
#include "kernels/device.h"

#define DESCRIBE(name)                                                                             \
  KernelRunner cpu_double_##name, cpu_single_##name, gpu_double_##name, gpu_single_##name;         \
  static const Kernel name##_kernel = {#name,                                                      \
                                       {cpu_double_##name, cpu_single_##name},                     \
                                       {IF_CUDA(gpu_double_##name), IF_CUDA(gpu_single_##name)}};

#define SWEEP(name, Arguments, ...)                                                                \
  DESCRIBE(name)                                                                                   \
  void launch_##name(Device *device, Sweep sweep, const Arguments *arguments) {                    \
    device_run(device, &name##_kernel, &sweep, arguments, NULL);                                   \
  }                                                                                                \
  struct name##_row

#define REDUCTION(name, Arguments, loop, sums, maxima, ...)                                        \
  DESCRIBE(name)                                                                                   \
  Reduction reduce_##name(Device *device, Sweep sweep, const Arguments *arguments) {               \
    Reduction result = {.sum_count = (sums), .maximum_count = (maxima)};                           \
    device_run(device, &name##_kernel, &sweep, arguments, &result);                                \
    return result;                                                                                 \
  }                                                                                                \
  struct name##_row

#include KERNEL_TABLE
