// A multigrid cycle has some hundred sweeps on grids so small that launching them takes far longer
// than running them. Here one block runs a list of such sweeps, with a barrier after each.
#define KERNELS_SINGLE
#include "kernels/cuda/cells.cuh"

namespace {

constexpr int THREADS = 1024, MOST_CELLS = 4096;

template <typename Work>
__device__ __forceinline__ void for_each_cell(const Sweep &sweep, Work work) {
  const int count = static_cast<int>(places_in_a_sweep(sweep));
  for (int position = threadIdx.x; position < count; position += THREADS) {
    const Cursor at(sweep, position);
    Cell cell;
    if (find_cell(sweep, at.along, at.line, at.plane, &cell)) work(cell);
  }
}

#define RUN_IF(name, arguments, form)                                                              \
  if (chained.kernel == KERNEL_##name && chained.sweep.variant == (form))                          \
  return for_each_cell(chained.sweep,                                                              \
                       [&](Cell cell) { name##_cell(&chained.arguments, cell, form); })

__device__ __forceinline__ void run_sweep(const ChainedSweep &chained) {
  RUN_IF(move_runs, moves, MOVE_DIRECTLY);
  RUN_IF(pressure_relax, relax, 0);
  RUN_IF(pressure_relax, relax, PRESSURE_WITH_MOBILITY);
  RUN_IF(pressure_relax, relax, PRESSURE_FROM_ZERO);
  RUN_IF(pressure_relax, relax, PRESSURE_FROM_ZERO | PRESSURE_WITH_MOBILITY);
  RUN_IF(pressure_residual, residual, 0);
  RUN_IF(pressure_residual, residual, PRESSURE_WITH_MOBILITY);
  RUN_IF(transfer, transfer, TRANSFER_SET);
  RUN_IF(transfer, transfer, TRANSFER_ADD);
  RUN_IF(transfer, transfer, TRANSFER_ADD_WEIGHTED);
}

__global__ void __launch_bounds__(THREADS) run_chain(const ChainedSweep *pinned, int count) {
  __shared__ ChainedSweep chain[LONGEST_CHAIN];
  for (int n = threadIdx.x; n < count * sizeof *chain / sizeof(int4); n += THREADS)
    reinterpret_cast<int4 *>(chain)[n] = reinterpret_cast<const int4 *>(pinned)[n];
  for (int n = 0; n < count; n++) {
    __syncthreads();
    if (threadIdx.x < places_in_a_sweep(chain[n].sweep)) run_sweep(chain[n]);
  }
}

size_t argument_bytes(KernelId kernel, int variant) {
  switch (kernel) {
  case KERNEL_pressure_relax: return sizeof(PressureRelax);
  case KERNEL_pressure_residual: return sizeof(PressureResidual);
  case KERNEL_transfer: return variant <= TRANSFER_ADD_WEIGHTED ? sizeof(Transfer) : 0;
  case KERNEL_move_runs: return variant == MOVE_DIRECTLY ? sizeof(MoveRuns) : 0;
  default: return 0;
  }
}

} // namespace

bool gpu_describe_chained(ChainedSweep *chained, KernelId kernel, const Sweep &sweep,
                          const void *arguments) {
  const size_t bytes = argument_bytes(kernel, sweep.variant);
  if (bytes == 0 || sweep.precision != PRECISION_SINGLE || box_cells(sweep.box) > MOST_CELLS)
    return false;
  chained->kernel = kernel;
  chained->sweep = sweep;
  memcpy(&chained->relax, arguments, bytes);
  return true;
}

void gpu_launch_chain(const ChainedSweep *pinned, int count) {
  run_chain<<<1, THREADS, 0, STREAM>>>(pinned, count);
}
