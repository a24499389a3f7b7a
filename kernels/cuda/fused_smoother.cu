// The GPU's form of kernels/multigrid/fused.h.
//
// A block takes a tile, and marches along z. A thread has two neighbouring columns of cells, and
// keeps their newest planes in registers. Colours alternate along a column, so in one step all four
// half-sweeps fall on one of the two, each a plane behind the one before. What they need from
// beside it was made by the other threads in the step before, and passes through shared memory.
#define KERNELS_SINGLE
#include "kernels/cuda/exact_sum.cuh"
#include "kernels/multigrid/fused.h"
#include "kernels/multigrid/pressure.h"

namespace {

constexpr int WIDTH_IN_CELLS = 2 * WARP;
constexpr int FINISHED = HALF_SWEEPS + 1; // planes behind the newest
constexpr int MOST_PLANES = 256, LEAD = 2 * FINISHED + 2, TRAIL = FINISHED + 4;

// Tall tiles waste the least on margins, and low ones take the least time for a step.
constexpr int TALL = 32, LOW = 16; // rows
constexpr int64_t LEAST_CELLS_FOR_TALL_TILES = 500000;

template <int THREADS> struct alignas(16) Shared {
  // For even and odd steps, this holds the incoming plane and the result of each half-sweep.
  // Threads on the tile's edge read a row or a lane too far, which spoils only the margin.
  float beside[2][WARP + (HALF_SWEEPS + 1) * THREADS + WARP];
  AxisCell planes[LEAD + MOST_PLANES + TRAIL];
  bool has_new_weights[LEAD + MOST_PLANES + TRAIL]; // for the step that takes in this plane
};

struct Column {
  AxisCell along_x, along_y;
  int pair,
      pair_before; // the places of itself and of its low neighbour along x, in a layer of `beside`
  unsigned planes_to_store; // none in the margin
  Index element;            // in plane 0 of the rank's fields
  float values[FINISHED + 2], defects[FINISHED + 1], weights[FINISHED]; // by planes behind
  float next_values[2], next_defects[2];                                // for its next step
};

// The compiler would work these out again in every step, to save a register.
template <typename Integer> __device__ __forceinline__ Integer kept(Integer value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <int ROWS, int VARIANT, bool HAS_DEEP_HALO> struct Marcher {
  static constexpr int THREADS = WARP * ROWS;
  // Fetching further ahead takes registers. If they spill, each step waits for the memory.
  static constexpr int STEPS_AHEAD =
      ROWS == TALL && (VARIANT == SMOOTH_AND_MEASURE || HAS_DEEP_HALO) ? 1 : 2;
  static constexpr int MARGIN = SMOOTHING_MARGIN(VARIANT);
  const Sweep &sweep;
  const Smoothing &args;
  Shared<THREADS> &shared;
  int first_plane, planes;

  int largest; // the bits of the largest residual

  // Planes are counted from the tile's first.
  __device__ __forceinline__ const AxisCell &plane(int z) const { return shared.planes[LEAD + z]; }

  __device__ __forceinline__ uint32_t element_of(const Column &column, int z) const {
    return column.element + z * static_cast<uint32_t>(sweep.layout.stride[2]);
  }

  // A cell beyond the domain has cell 0 as its `home`, so this needs no branch.
  __device__ __forceinline__ float fetch(const Column &column, Field field, Field of_deep_halo,
                                         int z) const {
    const int home[AXES] = {column.along_x.home, column.along_y.home, plane(z).home};
    const float *from = static_cast<const float *>(field.data) + element_of(column, home[2]);
    if (HAS_DEEP_HALO &&
        (deep_halo_has(&args.deep_halo, 0, home[0]) || deep_halo_has(&args.deep_halo, 1, home[1]) ||
         deep_halo_has(&args.deep_halo, 2, home[2])))
      from = static_cast<const float *>(of_deep_halo.data) +
             deep_halo_element(&args.deep_halo, &sweep.layout, sweep.box.lo[0], home[0], home[1],
                               home[2]);
    return *from;
  }

  __device__ __forceinline__ void fetch_for(Column &column, int z) const {
#pragma unroll
    for (int n = 0; n < 2; n++) {
      column.next_values[n] =
          VARIANT == SMOOTH_FROM_ZERO ? 0 : fetch(column, args.from, args.from_deep_halo, z - n);
      column.next_defects[n] = fetch(column, args.defect, args.defect_deep_halo, z - 1 - n);
    }
  }

  __device__ __forceinline__ FaceValues coeffs_of(const Column &column, int z) const {
    return {{{column.along_x.a_nb[SIDE_LOW], column.along_x.a_nb[SIDE_HIGH]},
             {column.along_y.a_nb[SIDE_LOW], column.along_y.a_nb[SIDE_HIGH]},
             {plane(z).a_nb[SIDE_LOW], plane(z).a_nb[SIDE_HIGH]}}};
  }

  __device__ __forceinline__ void take_two_planes(Column &column, int z) const {
#pragma unroll
    for (int behind = FINISHED + 1; behind >= 0; behind--) {
      column.values[behind] = behind >= 2 ? column.values[behind - 2]
                              : column.along_x.fraction * plane(z - behind).fraction > 0
                                  ? column.next_values[behind]
                                  : 0;
      if (behind == 0 || behind > FINISHED) continue;
      column.defects[behind] =
          behind > 2 ? column.defects[behind - 2] : column.next_defects[behind - 1];
      if (behind > 2 && behind < FINISHED) column.weights[behind] = column.weights[behind - 2];
    }
  }

  __device__ __forceinline__ void weigh(Column &column, int z) const {
#pragma unroll
    for (int behind = 1; behind <= 2; behind++)
      column.weights[behind] = relaxation_weight(
          coeffs_of(column, z - behind), column.along_x.fraction * plane(z - behind).fraction);
  }

  __device__ __forceinline__ FaceValues neighbours_of(const Column &column, const float *beside,
                                                      int behind) const {
    const float *layer = beside + (behind - 1) * THREADS;
    return {{{layer[column.pair_before], layer[column.pair_before + 1]},
             {layer[column.pair - WARP], layer[column.pair + WARP]},
             {column.values[behind + 1], column.values[behind - 1]}}};
  }

  __device__ __forceinline__ void finish(const Column &column, FaceValues neighbours, int z,
                                         int behind) {
    const bool is_stored = static_cast<unsigned>(z - behind) < column.planes_to_store;
    const uint32_t element = element_of(column, first_plane + z - behind);
    const float residual = stencil_residual(coeffs_of(column, z - behind), neighbours,
                                            column.values[behind], column.defects[behind]);
    if (is_stored) static_cast<float *>(args.to.data)[element] = column.values[behind];
    if (is_stored && VARIANT == SMOOTH_FROM_ZERO)
      static_cast<float *>(args.residual.data)[element] = residual;
    if (is_stored && VARIANT == SMOOTH_AND_MEASURE)
      largest = max(largest, __float_as_int(fabsf(residual)));
  }

  __device__ __forceinline__ void relax(Column &column, int z, int parity) {
    const float *beside = shared.beside[1 - parity] + WARP;
    float *made = shared.beside[parity] + WARP + column.pair;
    if (VARIANT != SMOOTH_FROM_ZERO) made[0] = column.values[0];
    FaceValues neighbours;
#pragma unroll
    for (int behind = 1; behind <= HALF_SWEEPS; behind++) {
      float &own = column.values[behind];
      neighbours = neighbours_of(column, beside, behind);
      own = relaxed(own, args.factors.of[behind - 1] * column.weights[behind],
                    VARIANT == SMOOTH_FROM_ZERO && behind == 1
                        ? column.defects[behind]
                        : stencil_residual(coeffs_of(column, z - behind), neighbours, own,
                                           column.defects[behind]));
      if (behind < HALF_SWEEPS || VARIANT != SMOOTH_AGAIN) made[behind * THREADS] = own;
    }
    finish(column, neighbours, z, HALF_SWEEPS);
    finish(column, neighbours_of(column, beside, FINISHED), z, FINISHED);
  }

  // The column's cell in plane z - 1 is red. Most planes have the weights of those before.
  __device__ __forceinline__ void step(Column &column, Column &other, int z, int parity) {
    take_two_planes(column, z);
    fetch_for(STEPS_AHEAD == 1 ? other : column, z + STEPS_AHEAD);
    if (shared.has_new_weights[LEAD + z]) weigh(column, z);
    relax(column, z, parity);
    __syncthreads();
  }

  // Opens the column of the pair that has its first step in plane z. Its `fraction` along x
  // includes that along y.
  __device__ __forceinline__ Column open_column(int z) const {
    const int row = threadIdx.y;
    const int y = blockIdx.y * (ROWS - 2 * MARGIN) + row - MARGIN;
    const int corner =
        static_cast<int>(sweep.box.lo[0] + sweep.box.lo[1] + sweep.box.lo[2]) - MARGIN;
    const int half = (corner + y + first_plane + z - 1) & 1,
              in_tile = 2 * threadIdx.x + half - MARGIN;
    const int x = blockIdx.x * (WIDTH_IN_CELLS - 2 * MARGIN) + in_tile;
    const int pair = row * WARP + threadIdx.x;
    const bool is_of_tile = in_tile >= 0 && in_tile < WIDTH_IN_CELLS - 2 * MARGIN &&
                            x < args.deep_halo.owned[0] && row >= MARGIN && row < ROWS - MARGIN &&
                            y < args.deep_halo.owned[1];
    Column column = {smoothing_cell(&args, 0, x), smoothing_cell(&args, 1, y), pair,
                     kept(pair + half - 1), kept(is_of_tile ? static_cast<unsigned>(planes) : 0U)};
    column.along_x.fraction *= column.along_y.fraction;
    const int64_t at[AXES] = {sweep.box.lo[0] + column.along_x.home,
                              sweep.box.lo[1] + column.along_y.home, sweep.box.lo[2]};
    column.element = kept(static_cast<Index>(layout_index(&sweep.layout, at)));
    if (z < STEPS_AHEAD - MARGIN) fetch_for(column, z);
    return column;
  }

  __device__ __forceinline__ bool differs_from_two_before(int z) const {
    const AxisCell now = plane(z), before = plane(z - 2);
    return now.fraction != before.fraction || now.a_nb[SIDE_LOW] + now.a_nb[SIDE_HIGH] !=
                                                  before.a_nb[SIDE_LOW] + before.a_nb[SIDE_HIGH];
  }

  __device__ __forceinline__ void prepare_shared() {
    const int thread = threadIdx.y * WARP + threadIdx.x, z = thread - LEAD;
    for (int n = thread; n < COUNT_OF(shared.beside[0]); n += THREADS)
      shared.beside[0][n] = shared.beside[1][n] = 0;
    if (z < planes + TRAIL)
      shared.planes[thread] = smoothing_cell(
          &args, 2, z < -MARGIN || z >= planes + MARGIN ? INT32_MAX : first_plane + z);
    __syncthreads();
    if (z >= -MARGIN && z < planes + TRAIL)
      shared.has_new_weights[thread] =
          differs_from_two_before(z - 1) || differs_from_two_before(z - 2);
    __syncthreads();
  }

  __device__ __forceinline__ void march() {
    prepare_shared();
    Column first = open_column(-MARGIN), second = open_column(1 - MARGIN);
    for (int z = -MARGIN; z < planes + FINISHED; z += 2) {
      step(first, second, z, 0);
      step(second, first, z + 1, 1);
    }
  }
};

template <int ROWS, int VARIANT, bool HAS_DEEP_HALO>
__global__ void __launch_bounds__(WARP *ROWS, 1)
    smooth_tiles(const __grid_constant__ Sweep sweep, const __grid_constant__ Smoothing args,
                 int planes, Reduction *reduction) {
  __shared__ Shared<WARP * ROWS> shared;
  await_earlier_kernel();
  const int first_plane = blockIdx.z * planes;
  Marcher<ROWS, VARIANT, HAS_DEEP_HALO> marcher = {
      sweep, args, shared, first_plane, min(planes, args.deep_halo.owned[2] - first_plane)};
  marcher.march();
  if constexpr (VARIANT == SMOOTH_AND_MEASURE) {
    const int64_t largest = magnitude_bits(__int_as_float(marcher.largest));
    finish_maxima<1>(reduction, &largest);
  }
}

// Thick layers of tiles waste the least on margins, but all multiprocessors should end together.
int64_t planes_in_a_tile(int64_t planes, int64_t tiles_in_a_layer, int multiprocessors) {
  int64_t best = 0, fewest_steps = INT64_MAX;
  const int64_t least_layers = divide_up(planes, MOST_PLANES);
  for (int64_t layers = least_layers; layers <= min_int(planes, least_layers + multiprocessors);
       layers++) {
    const int64_t each = divide_up(planes, layers);
    const int64_t steps = divide_up(layers * tiles_in_a_layer, multiprocessors) * (each + LEAD);
    if (steps < fewest_steps) best = each, fewest_steps = steps;
  }
  return best;
}

template <int ROWS, int VARIANT>
bool launch_variant(const GpuState &state, const Sweep &sweep, const Smoothing &args) {
  if (sweep.variant != VARIANT) return false;
  const int32_t *cells = args.deep_halo.owned, *depth = args.deep_halo.depth;
  dim3 tiles(divide_up(cells[0], WIDTH_IN_CELLS - 2 * SMOOTHING_MARGIN(VARIANT)),
             divide_up(cells[1], ROWS - 2 * SMOOTHING_MARGIN(VARIANT)));
  const int64_t planes =
      planes_in_a_tile(cells[2], int64_t{tiles.x} * tiles.y, state.multiprocessors);
  tiles.z = divide_up(cells[2], planes);
  const auto kernel = depth[0] || depth[1] || depth[2] ? smooth_tiles<ROWS, VARIANT, true>
                                                       : smooth_tiles<ROWS, VARIANT, false>;
  queue_kernel(kernel, tiles, dim3(WARP, ROWS), sweep, args, static_cast<int>(planes),
               state.reduction);
  return true;
}

template <int ROWS>
bool launch_tiles(const GpuState &state, const Sweep &sweep, const Smoothing &args) {
  return launch_variant<ROWS, SMOOTH_FROM_ZERO>(state, sweep, args) ||
         launch_variant<ROWS, SMOOTH_AGAIN>(state, sweep, args) ||
         launch_variant<ROWS, SMOOTH_AND_MEASURE>(state, sweep, args);
}

} // namespace

extern "C" bool gpu_pressure_smooth(Device *device, const Sweep *sweep, const void *arguments,
                                    Reduction *) {
  const Smoothing &args = *static_cast<const Smoothing *>(arguments);
  return box_cells(sweep->box) >= LEAST_CELLS_FOR_TALL_TILES
             ? launch_tiles<TALL>(*state_of(device), *sweep, args)
             : launch_tiles<LOW>(*state_of(device), *sweep, args);
}
