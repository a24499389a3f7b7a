#include "grid/spacing.h"

#include <inttypes.h>
#include <math.h>

#include "maths/exponentials.h"

// Coordinates closer than this fraction of the axis's length are taken to be the same.
static const double CLOSE = 1e-6;

// Maps the uniform coordinate s in [0, 1] to the stretched one in [0, 1].
static double stretched(SpacingKind kind, double strength, double s) {
  switch (kind) {
  case SPACING_TANH: return 0.5 * (1 + strict_tanh(strength * (2 * s - 1)) / strict_tanh(strength));
  case SPACING_TANH_MIN: return 1 + strict_tanh(strength * (s - 1)) / strict_tanh(strength);
  case SPACING_TANH_MAX: return strict_tanh(strength * s) / strict_tanh(strength);
  default: return s;
  }
}

// Solves r + r^2 + ... + r^cells = reach for the growth ratio r, by bisection; 0 for no cells.
static double growth_to_cover(double reach, int64_t cells) {
  double low = 0, high = fmax(reach, 1);
  for (int halving = 0; halving < 120 && cells > 0; halving++) {
    const double ratio = 0.5 * (low + high);
    double covered = 0;
    for (int64_t cell = 0; cell < cells && covered <= reach; cell++)
      covered = (covered + 1) * ratio;
    *(covered > reach ? &high : &low) = ratio;
  }
  return low;
}

// Divides the cells outside the focus between its two sides, so as to minimise the larger growth
// ratio. Returns the number on the low side.
static int64_t cells_below_focus(const double reach[SIDES], int64_t outer) {
  if (reach[SIDE_LOW] == 0 || reach[SIDE_HIGH] == 0) return reach[SIDE_LOW] == 0 ? 0 : outer;
  int64_t low = 1, high = outer - 1;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (growth_to_cover(reach[SIDE_LOW], middle) >
        growth_to_cover(reach[SIDE_HIGH], outer - middle - 1))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void grow_outward(double *edge, int direction, double width, double reach, int64_t cells) {
  const double ratio = growth_to_cover(reach, cells);
  for (int64_t cell = 0; cell < cells; cell++) {
    width *= ratio;
    edge[(cell + 1) * direction] = edge[cell * direction] + direction * width;
  }
}

static Status place_focus(GridAxis *axis, const double numbers[3], double low, double high,
                          Error *error) {
  const double from = numbers[0], to = numbers[1], close = CLOSE * (high - low);
  if (!(from >= low - close && from < to && to <= high + close))
    return FAIL(error, STATUS_BAD_INPUT, "the focus from %g to %g must rise, inside %g to %g", from,
                to, low, high);
  const int sides = (from > low + close) + (to < high - close);
  if (numbers[2] != floor(numbers[2]) || numbers[2] < 1 ||
      numbers[2] > (double)(axis->cells - sides) || (!sides && numbers[2] != (double)axis->cells))
    return FAIL(error, STATUS_BAD_INPUT,
                "the focus cannot have %g of the %" PRId64 " cells: it needs a whole number, which "
                "leaves cells for exactly those sides on which the box goes on",
                numbers[2], axis->cells);
  const int64_t inner = (int64_t)numbers[2], outer = axis->cells - inner;
  const double width = (to - from) / numbers[2];
  const double reach[SIDES] = {from > low + close ? (from - low) / width : 0,
                               to < high - close ? (high - to) / width : 0};
  const int64_t first = cells_below_focus(reach, outer);
  for (int64_t node = 0; node <= inner; node++)
    axis->nodes[first + node] = from + (to - from) * ((double)node / numbers[2]);
  grow_outward(axis->nodes + first, -1, width, reach[SIDE_LOW], first);
  grow_outward(axis->nodes + first + inner, 1, width, reach[SIDE_HIGH], outer - first);
  return STATUS_OK;
}

static Status check_file_ends(const GridAxis *axis, double low, double high, Error *error) {
  const double first = axis->nodes[0], last = axis->nodes[axis->cells];
  if (fmax(fabs(first - low), fabs(last - high)) <= CLOSE * (high - low)) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "the file's nodes run from %.9g to %.9g, but origin and size give %.9g to %.9g",
              first, last, low, high);
}

Status spacing_place_nodes(GridAxis *axis, const Spacing *spacing, double origin, double length,
                           Error *error) {
  if (spacing->kind == SPACING_FILE || spacing->kind == SPACING_GRADED)
    TRY(check_file_ends(axis, origin, origin + length, error));
  else if (spacing->kind == SPACING_FOCUS)
    TRY(place_focus(axis, spacing->numbers, origin, origin + length, error));
  else if (spacing->kind != SPACING_UNIFORM && !(spacing->numbers[0] > 0))
    return FAIL(error, STATUS_BAD_INPUT, "the strength of the stretching must be above 0");
  else
    for (int64_t node = 0; node <= axis->cells; node++)
      axis->nodes[node] = origin + length * stretched(spacing->kind, spacing->numbers[0],
                                                      (double)node / (double)axis->cells);
  axis->nodes[0] = origin;
  axis->nodes[axis->cells] = origin + length;
  for (int64_t cell = 0; cell < axis->cells; cell++)
    if (!(axis_width(axis, cell) > 1e-12 * fmax(length, fabs(origin))))
      return FAIL(error, STATUS_BAD_INPUT,
                  "cell %" PRId64 ", from %.15g to %.15g, has no width to speak of: the nodes must "
                  "rise",
                  cell, axis->nodes[cell], axis->nodes[cell + 1]);
  return STATUS_OK;
}

double spacing_largest_growth(const GridAxis *axis) {
  double largest = 1;
  for (int64_t cell = axis->periodic ? 0 : 1; cell < axis->cells; cell++) {
    const double ratio = axis_width(axis, cell) / axis_width(axis, cell - 1);
    largest = fmax(largest, fmax(ratio, 1 / ratio));
  }
  return largest;
}
