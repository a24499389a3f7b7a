// Memory and launches on an NVIDIA GPU.
#include <nvtx3/nvToolsExt.h>

#include "kernels/cuda/cells.cuh"

namespace {

constexpr int SUM_THREADS = 256, SUM_BLOCKS_A_MULTIPROCESSOR = 4;
constexpr int64_t CELLS_TO_FILL_A_GPU = 1 << 18;
constexpr int64_t MAX_BLOCKS = 65535; // along y and z

bool succeeded(Device *device, cudaError_t result, const char *action) {
  if (result != cudaSuccess)
    device_fail(device, "the GPU failed while %s: %s", action, cudaGetErrorString(result));
  return result == cudaSuccess;
}

void *allocate(Device *device, int64_t bytes, bool is_pinned) {
  void *memory = nullptr;
  const cudaError_t result =
      is_pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes);
  if (result != cudaErrorMemoryAllocation) succeeded(device, result, "allocating memory");
  return result == cudaSuccess ? memory : nullptr;
}

void release(Device *device, void *memory, bool is_pinned) {
  succeeded(device, is_pinned ? cudaFreeHost(memory) : cudaFree(memory), "releasing memory");
}

void set_bytes(Device *device, void *memory, int byte, int64_t bytes) {
  succeeded(device, cudaMemsetAsync(memory, byte, bytes, STREAM), "filling memory");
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
  GpuState *state = static_cast<GpuState *>(device->backend_state = calloc(1, sizeof *state));
  if (!state) return device_fail(device, "out of memory");
  state->multiprocessors = properties.multiProcessorCount;
  if (succeeded(device, cudaMalloc(&state->reduction, sizeof(Reduction)), "being opened") &&
      succeeded(device, cudaMallocHost(&state->pinned_reduction, MOST_DEFERRED * sizeof(Reduction)),
                "being opened") &&
      succeeded(device, cudaEventCreateWithFlags(&state->mark, cudaEventDisableTiming),
                "being opened"))
    set_bytes(device, state->reduction, 0, sizeof(Reduction));
}

void close_gpu(Device *device) {
  GpuState *state = state_of(device);
  release(device, state->reduction, false);
  release(device, state->pinned_reduction, true);

  if (state->mark) succeeded(device, cudaEventDestroy(state->mark), "being closed");
  for (const cudaEvent_t stamp : state->stamps)
    if (stamp) succeeded(device, cudaEventDestroy(stamp), "being closed");
  free(state);
}

int64_t free_bytes(Device *device) {
  size_t available = 0, total;
  succeeded(device, cudaMemGetInfo(&available, &total), "telling its free memory");
  return static_cast<int64_t>(available);
}

void copy(Device *device, void *to, const void *from, int64_t bytes) {
  succeeded(device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, STREAM), "moving data");
}

void wait(Device *device) { succeeded(device, cudaStreamSynchronize(STREAM), "running kernels"); }

void mark(Device *device) {
  succeeded(device, cudaEventRecord(state_of(device)->mark, STREAM), "queuing work");
}

void await_mark(Device *device) {
  succeeded(device, cudaEventSynchronize(state_of(device)->mark), "running kernels");
}

void take_stamp(Device *device, int stamp) {
  cudaEvent_t *event = &state_of(device)->stamps[stamp];
  if (*event || succeeded(device, cudaEventCreate(event), "being timed"))
    succeeded(device, cudaEventRecord(*event, STREAM), "being timed");
}

double seconds_after(Device *device, int stamp) {
  const cudaEvent_t *stamps = state_of(device)->stamps;
  float milliseconds = 0;
  succeeded(device, cudaEventElapsedTime(&milliseconds, stamps[stamp], stamps[stamp + 1]),
            "being timed");
  return 1e-3 * milliseconds;
}

void show_range(const char *name) { name ? nvtxRangePushA(name) : nvtxRangePop(); }

// Copies a reduction to the host and clears it. One launch is quicker than a copy and a memset.
__global__ void hand_over(int64_t *reduction, int64_t *pinned, int words) {
  await_earlier_kernel();
  for (int word = threadIdx.x; word < words; word += blockDim.x) {
    pinned[word] = reduction[word];
    reduction[word] = 0;
  }
}

void collect_deferred(Device *device) {
  GpuState *state = state_of(device);
  if (state->deferred_count > 0) wait(device);
  for (int n = 0; n < state->deferred_count && device_is_working(device); n++)
    reduction_merge(state->deferred_into[n], &state->pinned_reduction[n]);
  state->deferred_count = 0;
}

void defer_sums(Device *device, Reduction *into) {
  state_of(device)->deferring_into = into;
  if (!into) collect_deferred(device);
}

void defer(Device *device) {
  GpuState *state = state_of(device);
  const int words = REDUCTION_MAXIMA + REDUCTION_SUMS * SUM_WORDS;
  queue_kernel(hand_over, 1, SUM_THREADS, &state->reduction->maxima[0],
               &state->pinned_reduction[state->deferred_count].maxima[0], words);
  if (!succeeded(device, cudaGetLastError(), "starting a kernel")) return;
  state->deferred_into[state->deferred_count++] = state->deferring_into;
  if (state->deferred_count == MOST_DEFERRED) collect_deferred(device);
}

void collect(Device *device, Reduction *reduction) {
  const GpuState *state = state_of(device);
  const int words = REDUCTION_MAXIMA + reduction->sum_count * SUM_WORDS;
  queue_kernel(hand_over, 1, SUM_THREADS, &state->reduction->maxima[0],
               &state->pinned_reduction->maxima[0], words);
  if (succeeded(device, cudaGetLastError(), "starting a kernel")) wait(device);
  if (device_is_working(device))
    memcpy(reduction, state->pinned_reduction, words * sizeof(int64_t));
}

// See leave_tile for why the first cells of the rows may need a launch of their own.
bool run_aligned(Device *device, KernelRunner *runner, const Sweep *sweep, const void *arguments,
                 Reduction *reduction) {
  const Box box = sweep->box;
  if (!sweep->tiles || sweep->colour == COLOUR_BOTH || box.lo[0] % 2 == 0 ||
      box_extent(box, 0) == 1)
    return runner(device, sweep, arguments, reduction);
  Sweep first = *sweep, rest = *sweep;
  first.box.hi[0] = rest.box.lo[0] = box.lo[0] + 1;
  return runner(device, &first, arguments, reduction) &&
         runner(device, &rest, arguments, reduction);
}

bool run(Device *device, KernelRunner *runner, const Sweep *sweep, const void *arguments,
         Reduction *reduction) {
  if (sweep->layout.count > INT32_MAX) {
    device_fail(device,
                "a rank on a GPU can have at most 2^31 cells, with its halo: use more ranks");
    return true;
  }
  const bool exists = run_aligned(device, runner, sweep, arguments, reduction);
  if (exists && succeeded(device, cudaGetLastError(), "starting a kernel") && reduction)
    state_of(device)->deferring_into ? defer(device) : collect(device, reduction);
  return exists;
}

// A block is narrower than wanted where it would otherwise leave whole warps idle.
int block_width(int64_t places, int64_t lines, int wanted) {
  int width = lines == 1 ? SWEEP_THREADS : wanted;
  while (lines > 1 && width > WARP && places % width) width /= 2;
  while (width > 1 && width / 2 >= places) width /= 2;
  return width;
}

struct TiledLayers {
  TileList list;
  int most_in_a_layer;
};

TiledLayers layers_of(const Sweep &sweep) {
  const Tiles *tiles = sweep.tiles;
  if (!tiles) return {};
  const int64_t first = tiles_layer_of(tiles, sweep.box.lo[2]),
                end = tiles_layer_of(tiles, sweep.box.hi[2] - 1) + 1;
  int most = 0;
  for (int64_t layer = first; layer < end; layer++)
    most = max(most, tiles->first_tile[layer + 1] - tiles->first_tile[layer]);
  return {{tiles->corners, tiles->first_tile_on_device + first, tiles->first_tile[first],
           tiles->first_tile[end]},
          most};
}

struct LaunchGrid {
  dim3 block;
  int64_t blocks[AXES];
  int planes;
};

LaunchGrid grid_over_box(const Sweep &sweep, LaunchShape shape) {
  const int64_t places = places_in_a_line(sweep), lines = lines_in_a_plane(sweep);
  const int width = block_width(places, lines, shape.width);
  const dim3 block(width, SWEEP_THREADS / width);
  int planes = shape.planes;
  while (planes > 1 && box_cells(sweep.box) < planes * CELLS_TO_FILL_A_GPU) planes /= 2;
  return {block,
          {divide_up(places, block.x), divide_up(lines, block.y),
           divide_up(box_extent(sweep.box, 2), planes)},
          planes};
}

LaunchGrid grid_over_tiles(const Sweep &sweep, const TiledLayers &layers) {
  const int lines = TILE_HEIGHT * lines_in_a_row(sweep);
  const dim3 block(SWEEP_THREADS / lines, lines);
  const int64_t cells =
      int64_t{layers.list.end - layers.list.first} * TILE_WIDTH * TILE_HEIGHT * TILE_DEPTH;
  int planes = TILE_DEPTH;
  while (planes > 1 && cells < planes * CELLS_TO_FILL_A_GPU) planes /= 2;
  return {block,
          {divide_up(int64_t{layers.most_in_a_layer} * TILE_PLACES, block.x), 1,
           divide_up(box_extent(sweep.box, 2) + (sweep.box.lo[2] & (planes - 1)), planes)},
          planes};
}

} // namespace

void gpu_queue(const void *kernel, dim3 blocks, dim3 threads, void **parameters) {
  constexpr int ARCHITECTURES[] = {__CUDA_ARCH_LIST__}; // in rising order
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch = {blocks, threads, 0, STREAM, &early, ARCHITECTURES[0] >= 900};
  cudaLaunchKernelExC(&launch, kernel, parameters);
}

// A box that is too tall or deep for one launch is halved until it fits.
void gpu_queue_sweep(const Device *device, const void *kernel, LaunchShape shape,
                     const Sweep *sweep, const void *arguments) {
  const Box box = sweep->box;
  TiledLayers layers = layers_of(*sweep);
  if (sweep->tiles && layers.most_in_a_layer == 0) return;
  auto [block, blocks, planes] =
      sweep->tiles ? grid_over_tiles(*sweep, layers) : grid_over_box(*sweep, shape);
  for (int axis = 1; axis < AXES; axis++) {
    if (blocks[axis] <= MAX_BLOCKS) continue;
    Sweep low = *sweep, high = *sweep;
    low.box.hi[axis] = high.box.lo[axis] = (box.lo[axis] + box.hi[axis]) / 2;
    gpu_queue_sweep(device, kernel, shape, &low, arguments);
    gpu_queue_sweep(device, kernel, shape, &high, arguments);
    return;
  }
  void *parameters[] = {const_cast<Sweep *>(sweep), const_cast<void *>(arguments), &planes,
                        &layers.list, &state_of(device)->reduction};
  gpu_queue(kernel, dim3(blocks[0], blocks[1], blocks[2]), block, parameters);
}

void gpu_queue_sums(const Device *device, const void *kernel, const Sweep *sweep,
                    const void *arguments) {
  TiledLayers layers = layers_of(*sweep);
  if (sweep->tiles && layers.most_in_a_layer == 0) return;
  Extents extents = extents_of(*sweep, layers.list);
  const int64_t places = int64_t{extents.places} * extents.lines * extents.planes;
  const int64_t blocks = min_int(device->sum_blocks, divide_up(places, device->sum_threads));
  void *parameters[] = {const_cast<Sweep *>(sweep), const_cast<void *>(arguments), &layers.list,
                        &extents, &state_of(device)->reduction};
  gpu_queue(kernel, blocks, device->sum_threads, parameters);
}

int gpu_count(Error *why_none) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaErrorInsufficientDriver)
    error_describe(why_none, "there is no NVIDIA driver, or it is older than CUDA %d.%d",
                   CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  else if (result != cudaSuccess || count == 0)
    error_describe(why_none, "%s", cudaGetErrorString(result ? result : cudaErrorNoDevice));
  return result == cudaSuccess ? count : 0;
}

void gpu_list_visible(VisibleGpus *visible) {
  Error ignored;
  const int count = gpu_count(&ignored);
  visible->count = 0;
  cudaDeviceProp properties;
  for (int gpu = 0; gpu < count && visible->count < MOST_VISIBLE_GPUS; gpu++) {
    if (cudaGetDeviceProperties(&properties, gpu) == cudaSuccess)
      memcpy(visible->items[visible->count++].uuid, properties.uuid.bytes, DEVICE_UUID_BYTES);
    else
      cudaGetLastError(); // The next launch must not take this failure for its own.
  }
}

void gpu_make_current(int gpu_rank) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 1) cudaSetDevice(gpu_rank % count);
}

const Backend *gpu_backend(void) {
  static const Backend backend = {open_gpu,   close_gpu, allocate,   release,    set_bytes,
                                  copy,       wait,      run,        take_stamp, seconds_after,
                                  free_bytes, mark,      await_mark, show_range, defer_sums};
  return &backend;
}
