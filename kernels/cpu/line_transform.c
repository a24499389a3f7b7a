// The CPU's form of kernels/multigrid/line_transform.h. It copies a panel of lines into the cache,
// multiplies it in tiles that fit the registers, and copies the result out. Vectors run along x, so
// they hold several rows of one line in a transform along x, and otherwise one row of several
// lines.
#define KERNELS_SINGLE
#include "kernels/multigrid/line_transform.h"

#include "kernels/cpu/backend.h"
#include "kernels/cpu/rows.h"

#ifdef __FMA__
#include <immintrin.h>
#endif

#if defined(__AVX512F__) && defined(__FMA__)
enum { LANES = 16, TILE_VECTORS = 2 };
#elif defined(__FMA__)
enum { LANES = 8, TILE_VECTORS = 2 };
#else
enum { LANES = 4, TILE_VECTORS = 4 };
#endif

enum { PANEL_LINES = 32, TILE_ROWS = 4, TILE_LANES = TILE_VECTORS * LANES, LINE_FLOATS = 16 };
enum { PANEL_FLOATS = PANEL_LINES * (MOST_LINE_CELLS + MOST_PARTS * MATRIX_ALIGNMENT) };

// Each part is [line][row] in a transform along x, and otherwise [row][line].
typedef struct {
  float read[PANEL_FLOATS], written[PANEL_FLOATS];
  float in_order[MOST_LINE_CELLS];
} Panel;

_Static_assert(sizeof(Panel) <= WORKSPACE_BYTES, "a panel must fit a thread's workspace");

typedef float Vector
    __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

// The empty assembly keeps the compiler from loading the vector again for each row.
INLINE Vector load_once(const float *from) {
  Vector vector = *(const Vector *)from;
#ifdef __FMA__
  __asm__("" : "+v"(vector));
#endif
  return vector;
}

// Left to itself, gcc keeps some of a tile in memory, which takes twice the time.
INLINE Vector vector_multiply_add(float scalar, Vector vector, Vector sum) {
#if defined(__AVX512F__) && defined(__FMA__)
  return _mm512_fmadd_ps(_mm512_set1_ps(scalar), vector, sum);
#elif defined(__FMA__)
  return _mm256_fmadd_ps(_mm256_set1_ps(scalar), vector, sum);
#else
  UNROLLED for (int n = 0; n < LANES; n++) sum[n] = multiply_add(scalar, vector[n], sum[n]);
  return sum;
#endif
}

INLINE int64_t part_floats(const LineTransform *args) {
  return (int64_t)PANEL_LINES * matrix_width(args->size);
}

// tile[row][lane] = the sum over n of scalars[row row_stride + n stride] vectors[n width + lane].
// Both `vectors` and `tile` have rows of `width` numbers.
INLINE void multiply_tile(float *restrict tile, const float *scalars, int64_t row_stride,
                          int64_t stride, const float *vectors, int64_t width, int64_t terms) {
  Vector sums[TILE_ROWS][TILE_VECTORS] = {0};
  for (int64_t n = 0; n < terms; n++, scalars += stride, vectors += width) {
    UNROLLED for (int k = 0; k < TILE_VECTORS; k++) {
      const Vector vector = load_once(vectors + (int64_t)k * LANES);
      UNROLLED for (int row = 0; row < TILE_ROWS; row++) sums[row][k] =
          vector_multiply_add(scalars[row * row_stride], vector, sums[row][k]);
    }
  }
  UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
    UNROLLED for (int k = 0; k < TILE_VECTORS; k++)((Vector *)(tile + row * width))[k] =
        sums[row][k];
  }
}

// A panel's rows are too short and too far apart for the processor to fetch them by itself. So each
// tile fetches a piece of the next panel, of its own shape. It need not hit every cell.
typedef struct {
  const float *start;
  int64_t stride;
} Ahead;

INLINE Ahead ahead_of(const LineTransform *args, const Lines *lines, int64_t first, int64_t row) {
  const int64_t stride = args->is_along_x ? lines->inner_stride : lines->step / 2;
  const int64_t start = line_start(lines, first + PANEL_LINES) +
                        min_int(lines->starts[0], lines->starts[1]) +
                        (args->is_along_x ? row : row * stride);
  return (Ahead){(const float *)lines->field.data + start, stride};
}

INLINE void fetch_tile(Ahead ahead, int64_t row, int64_t lane) {
  UNROLLED for (int n = 0; n < TILE_ROWS; n++) {
    UNROLLED for (int k = 0; k < TILE_LANES; k += LINE_FLOATS)
        __builtin_prefetch(ahead.start + (row + n) * ahead.stride + lane + k, 0, 2);
  }
}

OUT_OF_LINE void multiply_along(const LineTransform *args, Panel *panel, int64_t part,
                                int64_t first, int64_t count) {
  const int64_t size = args->size, width = matrix_width(args->size);
  const float *matrix = args->matrices + part * size * width,
              *read = panel->read + part * part_floats(args);
  float *written = panel->written + part * part_floats(args);
  const Ahead from = ahead_of(args, &args->from, first, part * size),
              to = ahead_of(args, &args->to, first, part * size);
  for (int64_t line = 0; line < count; line += TILE_ROWS) {
    for (int64_t row = 0; row < size; row += TILE_LANES) {
      fetch_tile(from, line, row);
      fetch_tile(to, line, row);
      multiply_tile(written + line * width + row, read + line * width, width, 1, matrix + row,
                    width, size);
    }
  }
}

OUT_OF_LINE void multiply_across(const LineTransform *args, Panel *panel, int64_t part,
                                 int64_t first, int64_t count) {
  const int64_t size = args->size, width = matrix_width(args->size);
  const float *matrix = args->matrices + part * size * width,
              *read = panel->read + part * part_floats(args);
  float *written = panel->written + part * part_floats(args);
  const Ahead from = ahead_of(args, &args->from, first, part * size);
  for (int64_t row = 0; row < size; row += TILE_ROWS) {
    for (int64_t line = 0; line < count; line += TILE_LANES) {
      fetch_tile(from, row, line);
      multiply_tile(written + row * PANEL_LINES + line, matrix + row, 1, width, read + line,
                    PANEL_LINES, size);
    }
  }
}

INLINE void mix_parts(float *panel, int64_t floats, int parts) {
  INDEPENDENT for (int64_t n = 0; n < floats; n++) {
    float values[MOST_PARTS];
    UNROLLED for (int part = 0; part < parts; part++) values[part] = panel[part * floats + n];
    mix_images(values, parts);
    UNROLLED for (int part = 0; part < parts; part++) panel[part * floats + n] = values[part];
  }
}

static void mix_panel(const LineTransform *args, float *panel) {
  if (args->parts == 2) mix_parts(panel, part_floats(args), 2);
  if (args->parts == MOST_PARTS) mix_parts(panel, part_floats(args), MOST_PARTS);
}

// Copies near[n near_step] and far[n far_step], to `far` if `is_out`.
INLINE void copy_run(float *near, int64_t near_step, float *far, int64_t far_step, int64_t count,
                     bool is_out) {
  INDEPENDENT for (int64_t n = 0; n < count; n++) {
    if (is_out)
      far[n * far_step] = near[n * near_step];
    else
      near[n * near_step] = far[n * far_step];
  }
}

// The two halves of a field's row, and its cells in order.
INLINE void copy_halves(float *in_order, float *row, const Lines *lines, int cells, bool is_out) {
  float *even = row + lines->starts[0], *odd = row + lines->starts[1];
  INDEPENDENT for (int64_t n = 0; n < cells / 2; n++) {
    if (is_out)
      even[n] = in_order[2 * n], odd[n] = in_order[2 * n + 1];
    else
      in_order[2 * n] = even[n], in_order[2 * n + 1] = odd[n];
  }
  copy_run(in_order + cells - 1, 1, even + cells / 2, 1, cells % 2, is_out);
}

// Modes lie in order in their row.
INLINE void copy_along(const LineTransform *args, Panel *panel, int64_t first, int64_t count,
                       bool is_out) {
  const Lines *lines = is_out ? &args->to : &args->from;
  const int parts = args->parts, size = args->size;
  const bool is_mode = is_out != args->is_backward;
  for (int64_t line = 0; line < count; line++) {
    float *row = (float *)lines->field.data + line_start(lines, first + line);
    if (!is_mode && !is_out) copy_halves(panel->in_order, row, lines, parts * size, false);
    for (int part = 0; part < parts; part++) {
      float *near = (is_out ? panel->written : panel->read) + part * part_floats(args) +
                    line * matrix_width(size);
      const int place = place_in_line(0, part, parts, size, is_mode);
      float *far = (is_mode ? row : panel->in_order) + place;
      if (place_in_line(1, part, parts, size, is_mode) > place)
        copy_run(near, 1, far, 1, size, is_out);
      else
        copy_run(near, 1, far, -1, size, is_out);
    }
    if (!is_mode && is_out) copy_halves(panel->in_order, row, lines, parts * size, true);
  }
}

// It takes the lines in runs that are consecutive in memory.
INLINE void copy_across(const LineTransform *args, Panel *panel, int64_t first, int64_t count,
                        bool is_out) {
  const Lines lines = is_out ? args->to : args->from;
  const int parts = args->parts, size = args->size;
  const bool is_mode = is_out != args->is_backward;
  for (int64_t line = 0, run = 0; line < count; line += run) {
    run = min_int(count - line, lines.inner_count - (first + line) % lines.inner_count);
    float *start = (float *)lines.field.data + line_start(&lines, first + line);
    for (int part = 0; part < parts; part++) {
      float *near = (is_out ? panel->written : panel->read) + part * part_floats(args) + line;
      for (int row = 0; row < size; row++, near += PANEL_LINES) {
        float *far = start + line_offset(&lines, place_in_line(row, part, parts, size, is_mode));
        if (run == PANEL_LINES)
          copy_run(near, 1, far, 1, PANEL_LINES, is_out);
        else
          copy_run(near, 1, far, 1, run, is_out);
      }
    }
  }
}

static void divide_panel(const LineTransform *args, float *panel, int64_t first, int64_t count) {
  const float *of_lines = args->line_eigenvalues + first;
  for (int part = 0; part < args->parts; part++) {
    for (int64_t row = 0; row < args->size; row++) {
      float *values = panel + part * part_floats(args) + row * PANEL_LINES;
      const float of_mode = args->mode_eigenvalues[(int64_t)part * args->size + row];
      INDEPENDENT for (int64_t n = 0; n < count; n++) values[n] =
          divided_by_eigenvalue(values[n], of_lines[n], of_mode);
    }
  }
}

static void transform_panel(const LineTransform *args, Panel *panel, int64_t first, int64_t count) {
  if (args->is_along_x)
    copy_along(args, panel, first, count, false);
  else
    copy_across(args, panel, first, count, false);
  if (!args->is_backward) mix_panel(args, panel->read);
  for (int64_t part = 0; part < args->parts; part++)
    (args->is_along_x ? multiply_along : multiply_across)(args, panel, part, first, count);
  if (args->is_backward) mix_panel(args, panel->written);
  if (args->line_eigenvalues) divide_panel(args, panel->written, first, count);
  if (args->is_along_x)
    copy_along(args, panel, first, count, true);
  else
    copy_across(args, panel, first, count, true);
}

// The padding is computed too, and is cleared so that it holds no slow subnormal numbers.
static void transform_part(const Sweep *sweep, const void *arguments, int thread, int threads,
                           void *workspace, Reduction *reduction) {
  (void)sweep, (void)reduction;
  const LineTransform args = *(const LineTransform *)arguments;
  Panel *panel = workspace;
  memset(panel->read, 0, (size_t)(args.parts * part_floats(&args)) * sizeof(float));
  memset(panel->written, 0, (size_t)(args.parts * part_floats(&args)) * sizeof(float));
  const int64_t panels = divide_up(args.count, PANEL_LINES);
  for (int64_t n = panels * thread / threads; n < panels * (thread + 1) / threads; n++)
    transform_panel(&args, panel, n * PANEL_LINES,
                    min_int(PANEL_LINES, args.count - n * PANEL_LINES));
}

bool cpu_line_transform(Device *device, const Sweep *sweep, const void *arguments,
                        Reduction *result) {
  cpu_run_threads(device, transform_part, sweep, arguments, result);
  return true;
}
