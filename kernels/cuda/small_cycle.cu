// The GPU's form of launch_small_cycle. One block runs it all, with barriers between the
// sweeps. While a level is relaxed, its correction lies in shared memory with x running fastest,
// and each thread keeps the equations of its few cells in registers.
#define KERNELS_SINGLE
#include "kernels/cuda/cells.cuh"
#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/pressure.h"
#include "kernels/multigrid/transfer.h"

namespace {

constexpr int THREADS = 1024, CELLS_A_THREAD = SMALL_CELLS / THREADS;
constexpr int BEYOND = SMALL_CELLS; // the place of the zero that lies beyond the domain

struct Equation {
  FaceValues a_nb;
  float weight, defect;
  int traits; // a bit for each side that is on the boundary, then one if the cell is black
};
constexpr int IS_BLACK = 1 << AXES * SIDES;

struct Relaxer {
  const SmallLevel &level;
  float *values;
  int cells[AXES] = {static_cast<int>(level.sweep.box.hi[0]),
                     static_cast<int>(level.sweep.box.hi[1]),
                     static_cast<int>(level.sweep.box.hi[2])};
  Equation equations[CELLS_A_THREAD];

  template <typename Work> __device__ __forceinline__ void for_each_place(Work work) {
#pragma unroll
    for (int n = 0; n < CELLS_A_THREAD; n++)
      if (const int place = n * THREADS + threadIdx.x; place < cells[0] * cells[1] * cells[2])
        work(n, place);
  }

  __device__ __forceinline__ Cell cell_at(unsigned place) const {
    const unsigned row = place / cells[0];
    const int32_t at[AXES] = {static_cast<int>(place - row * cells[0]),
                              static_cast<int>(row % cells[1]), static_cast<int>(row / cells[1])};
    return sweep_cell_at(&level.sweep, at);
  }

  __device__ __forceinline__ void take(bool from_zero) {
    const PressureEquation &whole = level.equation;
    for_each_place([&](int n, int place) {
      const Cell cell = cell_at(place);
      Equation &equation = equations[n];
      equation.a_nb = level.sweep.variant & WITH_FACE_COEFFS
                          ? pressure_coeffs(&whole, cell, WITH_FACE_COEFFS)
                          : pressure_coeffs(&whole, cell, PLAIN);
      equation.defect = load(whole.defect, cell);
      equation.traits = cell.is_red ? 0 : IS_BLACK;
      FOR_EACH_AXIS(axis) {
        const int at = static_cast<int>(cell.at[axis]);
        equation.traits |= ((at == 0) << SIDE_LOW | (at == cells[axis] - 1) << SIDE_HIGH)
                           << axis * SIDES;
      }
      values[place] = from_zero ? 0 : load(whole.correction, cell);
    });
    for_each_place(
        [&](int n, int) { equations[n].weight = relaxation_weight(equations[n].a_nb, 1); });
    __syncthreads();
  }

  __device__ __forceinline__ float imbalance(int n, int place) const {
    FaceValues neighbours;
    int stride = 1;
    FOR_EACH_AXIS(axis) {
#pragma unroll
      for (int side = 0; side < SIDES; side++) {
        const int across =
            level.periodic[axis] ? place - outward(side) * (cells[axis] - 1) * stride : BEYOND;
        const bool is_at_face = equations[n].traits >> (axis * SIDES + side) & 1;
        neighbours.beyond[axis][side] =
            values[is_at_face ? across : place + outward(side) * stride];
      }
      stride *= cells[axis];
    }
    return stencil_residual(equations[n].a_nb, neighbours, values[place], equations[n].defect);
  }

  // Around an odd periodic axis two cells of one colour meet, so all read before any writes.
  __device__ __forceinline__ void relax(bool from_zero, int half_sweeps, const Factors &factors) {
    take(from_zero);
    for (int half = 0; half < half_sweeps; half++) {
      const float factor = factors.of[half % HALF_SWEEPS];
      float next[CELLS_A_THREAD];
      const auto has_turn = [&](int n) { return (equations[n].traits >= IS_BLACK) == half % 2; };
      for_each_place([&](int n, int place) {
        if (has_turn(n))
          next[n] = relaxed(values[place], factor * equations[n].weight, imbalance(n, place));
      });
      __syncthreads();
      for_each_place([&](int n, int place) {
        if (has_turn(n)) values[place] = next[n];
      });
      __syncthreads();
    }
  }

  __device__ __forceinline__ void give(bool with_residual) {
    for_each_place([&](int n, int place) {
      const Cell cell = cell_at(place);
      if (with_residual) store(level.residual, cell, imbalance(n, place));
      store(level.equation.correction, cell, values[place]);
    });
    __syncthreads();
  }
};

__device__ __forceinline__ void transfer(const TransferSweep &job, int variant) {
  const Extents extents = extents_of(job.sweep, {});
  const int count = extents.places * extents.lines * extents.planes;
  for (int position = threadIdx.x; position < count; position += THREADS) {
    const Cursor at(extents, position);
    if (Cell cell; find_cell(job.sweep, at.along, at.line, at.plane, &cell))
      transfer_cell(&job.args, cell, variant);
  }
  __syncthreads();
}

__global__ void __launch_bounds__(THREADS, 1)
    cycle_small(const __grid_constant__ SmallCycle cycle) {
  const int count = cycle.count;
  __shared__ SmallLevel levels[MOST_SMALL_LEVELS];
  __shared__ float values[SMALL_CELLS + 1];
  for (unsigned word = threadIdx.x; word < count * sizeof *levels / sizeof(int64_t);
       word += THREADS)
    reinterpret_cast<int64_t *>(levels)[word] =
        reinterpret_cast<const int64_t *>(cycle.levels)[word];
  if (threadIdx.x == 0) values[BEYOND] = 0;
  await_earlier_kernel();
  __syncthreads();
  for (int visit = 0; visit < 2 * count - 1; visit++) {
    const SmallLevel &level = levels[visit < count ? visit : 2 * count - 2 - visit];
    if (visit >= count && level.up.sweep.variant == ACCUMULATE) transfer(level.up, ACCUMULATE);
    if (visit >= count && level.up.sweep.variant != ACCUMULATE)
      transfer(level.up, ACCUMULATE | WEIGHTED);
    Relaxer relaxer = {level, values};
    relaxer.relax(visit < count, visit + 1 == count ? 2 * cycle.bottom_sweeps : HALF_SWEEPS,
                  visit + 1 == count ? cycle.bottom
                  : visit < count    ? cycle.before
                                     : cycle.after);
    relaxer.give(visit + 1 < count);
    if (visit + 1 < count) transfer(level.down, PLAIN);
  }
}

} // namespace

extern "C" bool gpu_small_cycle(Device *, const Sweep *, const void *arguments, Reduction *) {
  queue_kernel(cycle_small, 1, THREADS, *static_cast<const SmallCycle *>(arguments));
  return true;
}
