// Memory and launches on an NVIDIA GPU. All work goes to the default stream, in order.
#include "kernels/cuda/launches.cuh"

namespace {

constexpr int SUM_THREADS = 256, SUM_BLOCKS_A_MULTIPROCESSOR = 4;

bool succeeded(Device *device, cudaError_t result, const char *action) {
  if (result != cudaSuccess)
    device_fail(device, "the GPU failed while %s: %s", action, cudaGetErrorString(result));
  return result == cudaSuccess;
}

void open_gpu(Device *device, int gpu) {
  cudaDeviceProp properties;
  if (!succeeded(device, cudaSetDevice(gpu), "being opened") ||
      !succeeded(device, cudaGetDeviceProperties(&properties, gpu), "describing itself"))
    return;
  snprintf(device->name, sizeof device->name, "%s", properties.name);
  memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
  device->sum_threads = SUM_THREADS;
  device->sum_blocks = SUM_BLOCKS_A_MULTIPROCESSOR * properties.multiProcessorCount;
}

void *allocate(Device *device, int64_t bytes) {
  void *memory = nullptr;
  const cudaError_t result = cudaMalloc(&memory, bytes);
  if (result != cudaErrorMemoryAllocation) succeeded(device, result, "allocating memory");
  return result == cudaSuccess ? memory : nullptr;
}

int64_t free_bytes(Device *device) {
  size_t available = 0, total;
  succeeded(device, cudaMemGetInfo(&available, &total), "telling its free memory");
  return static_cast<int64_t>(available);
}

void release(Device *device, void *memory) {
  succeeded(device, cudaFree(memory), "releasing memory");
}

void set_bytes(Device *device, void *memory, int byte, int64_t bytes) {
  succeeded(device, cudaMemsetAsync(memory, byte, bytes), "filling memory");
}

void upload(Device *device, void *to, const void *host, int64_t bytes) {
  succeeded(device, cudaMemcpy(to, host, bytes, cudaMemcpyHostToDevice), "taking data");
}

void download(Device *device, void *host, const void *from, int64_t bytes) {
  succeeded(device, cudaMemcpy(host, from, bytes, cudaMemcpyDeviceToHost), "handing back data");
}

void wait(Device *device) { succeeded(device, cudaDeviceSynchronize(), "running kernels"); }

bool run(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments, Tally *tally) {
  const int64_t tally_bytes =
      tally ? offsetof(Tally, sums) + tally->sum_count * sizeof tally->sums[0] : 0;
  if (tally) set_bytes(device, device->tally, 0, tally_bytes);
  const auto launch = sweep->precision == PRECISION_DOUBLE ? gpu_launch_double : gpu_launch_single;
  if (!launch(device, kernel, sweep, arguments)) return false;
  if (succeeded(device, cudaGetLastError(), "starting a kernel") && tally)
    download(device, tally, device->tally, tally_bytes);
  return true;
}

} // namespace

int device_count_gpus(Error *why_none) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaErrorInsufficientDriver)
    error_describe(why_none, "there is no NVIDIA driver, or it is older than CUDA %d.%d",
                   CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  else if (result != cudaSuccess || count == 0)
    error_describe(why_none, "%s", cudaGetErrorString(result ? result : cudaErrorNoDevice));
  return result == cudaSuccess ? count : 0;
}

const Backend *gpu_backend(void) {
  static const Backend backend = {open_gpu, allocate, free_bytes, release, set_bytes,
                                  upload,   download, wait,       run};
  return &backend;
}
