// The GPU's form of kernels/multigrid/line_transform.h. A block takes a tile of lines, and the same
// rows of every part. It passes the terms through shared memory a chunk at a time, and fetches the
// next chunk meanwhile. A warp sums 32 rows of one part, and the results meet in shared memory.
#define KERNELS_SINGLE
#include "kernels/access.h"
#include "kernels/cuda/launches.cuh"
#include "kernels/multigrid/line_transform.h"

namespace {

constexpr int TILE_LINES = 64, TILE_ROWS = MOST_PARTS * WARP, CHUNK = 16;
constexpr int QUAD = 4; // numbers in one access, and the padding that spreads rows over the banks
constexpr int ROWS_A_THREAD = 8;

// Few threads share the most loads, and many finish a tile the soonest.
constexpr int FEW_THREADS = 128, MANY_THREADS = 256;
constexpr int64_t LEAST_CELLS_FOR_FEW_THREADS = 6000000;

// Where a row of each part lies in a line.
template <int PARTS> struct alignas(PARTS * sizeof(Index)) Offsets { Index of[PARTS]; };

template <int PARTS> struct alignas(16) Shared {
  union {
    struct {
      float values[PARTS][CHUNK][TILE_LINES + QUAD], matrix[CHUNK][TILE_ROWS];
    } chunk;
    float by_row[TILE_ROWS][TILE_LINES + QUAD], by_line[TILE_LINES][TILE_ROWS + QUAD];
  };
  Offsets<PARTS> from_offsets[MOST_LINE_CELLS / PARTS], to_offsets[TILE_ROWS / PARTS];
  float *from[TILE_LINES], *to[TILE_LINES]; // the starts of the lines
};

template <int COUNT>
__device__ __forceinline__ void load_quads(float (&to)[COUNT], const float *from, int stride) {
#pragma unroll
  for (int n = 0; n < COUNT; n += QUAD) {
    const float4 quad = *reinterpret_cast<const float4 *>(from + n / QUAD * stride);
    to[n] = quad.x, to[n + 1] = quad.y, to[n + 2] = quad.z, to[n + 3] = quad.w;
  }
}

template <int THREADS, int PARTS, bool IS_BACKWARD, bool IS_ALONG_X> struct Multiplier {
  static constexpr int LINES_A_THREAD = TILE_LINES * TILE_ROWS / (THREADS * ROWS_A_THREAD);
  static constexpr int PART_ROWS = TILE_ROWS / PARTS;
  static constexpr int FETCHED = CHUNK * TILE_LINES / THREADS;
  static constexpr int FETCHED_QUADS = CHUNK * TILE_ROWS / (QUAD * THREADS);
  const LineTransform &args;
  Shared<PARTS> &shared;
  int first_line, first_row; // of the tile
  int thread = threadIdx.x, width = matrix_width(args.size);
  const float *entries_of_term_0 = args.matrices +
                                   thread % WARP * QUAD / PART_ROWS * args.size * width +
                                   min(first_row + thread % WARP * QUAD % PART_ROWS, width - QUAD);
  int own_row = thread / WARP % MOST_PARTS * WARP + thread % WARP / 8 * ROWS_A_THREAD;
  int own_line = thread / TILE_ROWS * WARP + thread % 8 * QUAD;
  float sums[ROWS_A_THREAD][LINES_A_THREAD] = {};
  float next_values[FETCHED][MOST_PARTS];
  float4 next_matrix[FETCHED_QUADS];

  // The row and the line of a thread's item n, among `rows` rows. Neighbours run along x.
  __device__ __forceinline__ int2 item(int n, int rows) const {
    return IS_ALONG_X ? int2{thread % rows, thread / rows + n * (THREADS / rows)}
                      : int2{thread / TILE_LINES + n * (THREADS / TILE_LINES), thread % TILE_LINES};
  }

  // Terms and rows beyond the last are not used, so any will do for them.
  __device__ __forceinline__ void fetch(int first_term) {
#pragma unroll
    for (int n = 0; n < FETCHED; n++) {
      const float *line = shared.from[item(n, CHUNK).y];
      const Offsets<PARTS> offsets = shared.from_offsets[first_term + item(n, CHUNK).x];
#pragma unroll
      for (int part = 0; part < PARTS; part++)
        next_values[n][part] = __ldg(line + offsets.of[part]);
    }
#pragma unroll
    for (int n = 0; n < FETCHED_QUADS; n++) {
      const int term = min(first_term + thread / WARP + n * (THREADS / WARP), args.size - 1);
      next_matrix[n] = __ldg(reinterpret_cast<const float4 *>(entries_of_term_0 + term * width));
    }
  }

  __device__ __forceinline__ void share_fetched() {
#pragma unroll
    for (int n = 0; n < FETCHED; n++) {
      if (!IS_BACKWARD) mix_images(next_values[n], PARTS);
#pragma unroll
      for (int part = 0; part < PARTS; part++)
        shared.chunk.values[part][item(n, CHUNK).x][item(n, CHUNK).y] = next_values[n][part];
    }
#pragma unroll
    for (int n = 0; n < FETCHED_QUADS; n++)
      reinterpret_cast<float4 *>(shared.chunk.matrix)[thread + n * THREADS] = next_matrix[n];
  }

  __device__ __forceinline__ void add_term(int term) {
    float entries[ROWS_A_THREAD], values[LINES_A_THREAD];
    load_quads(entries, &shared.chunk.matrix[term][own_row], QUAD);
    load_quads(values, &shared.chunk.values[own_row / PART_ROWS][term][own_line], WARP);
#pragma unroll
    for (int row = 0; row < ROWS_A_THREAD; row++)
#pragma unroll
      for (int line = 0; line < LINES_A_THREAD; line++)
        sums[row][line] = multiply_add(entries[row], values[line], sums[row][line]);
  }

  __device__ __forceinline__ void add_chunk(int terms_left) {
    if (first_row + own_row % PART_ROWS >= width) return;
    if (terms_left >= CHUNK) {
#pragma unroll
      for (int term = 0; term < CHUNK; term++) add_term(term);
    } else {
#pragma unroll 1
      for (int term = 0; term < terms_left; term++) add_term(term);
    }
  }

  __device__ __forceinline__ float &result(int row, int line) const {
    return IS_ALONG_X ? shared.by_line[line][row] : shared.by_row[row][line];
  }

  __device__ __forceinline__ void share_sums() {
    constexpr int DOWN = IS_ALONG_X, ON = !IS_ALONG_X; // the step to a quad's next number
#pragma unroll
    for (int row = 0; row < ROWS_A_THREAD; row += DOWN ? QUAD : 1)
#pragma unroll
      for (int line = 0; line < LINES_A_THREAD; line += ON ? QUAD : 1)
        *reinterpret_cast<float4 *>(
            &result(own_row + row, own_line + line / QUAD * WARP + line % QUAD)) = {
            sums[row][line], sums[row + DOWN][line + ON], sums[row + 2 * DOWN][line + 2 * ON],
            sums[row + 3 * DOWN][line + 3 * ON]};
  }

  template <bool DIVIDES> __device__ __forceinline__ void store_results() const {
#pragma unroll 4
    for (int n = 0; n < PART_ROWS * TILE_LINES / THREADS; n++) {
      const int2 at = item(n, PART_ROWS);
      const int row = first_row + at.x, line = first_line + at.y;
      if (row >= args.size || line >= static_cast<int>(args.count)) break;
      float values[MOST_PARTS], *to = shared.to[at.y];
      const Offsets<PARTS> offsets = shared.to_offsets[at.x];
#pragma unroll
      for (int part = 0; part < PARTS; part++) values[part] = result(part * PART_ROWS + at.x, at.y);
      if (IS_BACKWARD) mix_images(values, PARTS);
#pragma unroll
      for (int part = 0; part < PARTS; part++) {
        if (DIVIDES)
          values[part] =
              divided_by_eigenvalue(values[part], __ldg(args.line_eigenvalues + line),
                                    __ldg(args.mode_eigenvalues + part * args.size + row));
        __stwb(to + offsets.of[part], values[part]);
      }
    }
  }

  __device__ __forceinline__ Offsets<PARTS> offsets_of(const Lines &lines, int row,
                                                       bool is_mode) const {
    Offsets<PARTS> offsets;
#pragma unroll
    for (int part = 0; part < PARTS; part++)
      offsets.of[part] = line_offset(
          &lines, place_in_line(min(row, args.size - 1), part, PARTS, args.size, is_mode));
    return offsets;
  }

  // Working out each address where it is used would take as long as the products.
  __device__ __forceinline__ void find_addresses() {
    if (thread < TILE_LINES) {
      const Index line = min(first_line + thread, static_cast<int>(args.count) - 1);
      shared.from[thread] =
          static_cast<float *>(args.from.field.data) + line_start(&args.from, line);
      shared.to[thread] = static_cast<float *>(args.to.field.data) + line_start(&args.to, line);
    }
    const int last = THREADS - 1 - thread;
    if (last < PART_ROWS)
      shared.to_offsets[last] = offsets_of(args.to, first_row + last, !IS_BACKWARD);
    for (int term = last; term < width; term += THREADS)
      shared.from_offsets[term] = offsets_of(args.from, term, IS_BACKWARD);
    __syncthreads();
  }

  __device__ __forceinline__ void run() {
    find_addresses();
    await_earlier_kernel();
    fetch(0);
#pragma unroll 1
    for (int term = 0; term < args.size; term += CHUNK) {
      share_fetched();
      __syncthreads();
      if (term + CHUNK < args.size) fetch(term + CHUNK);
      add_chunk(args.size - term);
      __syncthreads();
    }
    share_sums();
    __syncthreads();
    if (!IS_BACKWARD && !IS_ALONG_X && args.line_eigenvalues)
      store_results<true>();
    else
      store_results<false>();
  }
};

// The tiles of the same lines follow each other, and so find those in the cache.
template <int THREADS, int PARTS, bool IS_BACKWARD, bool IS_ALONG_X>
__global__ void __launch_bounds__(THREADS, THREADS == FEW_THREADS ? 3 : 2)
    transform_tiles(const __grid_constant__ LineTransform args, int row_tiles) {
  __shared__ Shared<PARTS> shared;
  const int tile = blockIdx.x;
  Multiplier<THREADS, PARTS, IS_BACKWARD, IS_ALONG_X> multiplier = {
      args, shared, tile / row_tiles * TILE_LINES, tile % row_tiles * (TILE_ROWS / PARTS)};
  multiplier.run();
}

template <int THREADS, int PARTS> bool launch_parts(const LineTransform &args) {
  if (args.parts != PARTS) return false;
  const auto kernel = args.is_backward  ? args.is_along_x
                                              ? transform_tiles<THREADS, PARTS, true, true>
                                              : transform_tiles<THREADS, PARTS, true, false>
                       : args.is_along_x ? transform_tiles<THREADS, PARTS, false, true>
                                        : transform_tiles<THREADS, PARTS, false, false>;
  const int row_tiles = static_cast<int>(divide_up(args.size, TILE_ROWS / PARTS));
  queue_kernel(kernel, row_tiles * divide_up(args.count, TILE_LINES), THREADS, args, row_tiles);
  return true;
}

template <int THREADS> bool launch_tiles(const LineTransform &args) {
  return launch_parts<THREADS, 1>(args) || launch_parts<THREADS, 2>(args) ||
         launch_parts<THREADS, MOST_PARTS>(args);
}

} // namespace

extern "C" bool gpu_line_transform(Device *, const Sweep *, const void *arguments, Reduction *) {
  const LineTransform &args = *static_cast<const LineTransform *>(arguments);
  return args.count * args.parts * args.size >= LEAST_CELLS_FOR_FEW_THREADS
             ? launch_tiles<FEW_THREADS>(args)
             : launch_tiles<MANY_THREADS>(args);
}
