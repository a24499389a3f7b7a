// The wanted width w(x) is the largest function that keeps to the limits of the zones and lines,
// and whose slope is at most the growth g. The nodes between two lines then divide
//
//   N(x) = integral of dx / w
//
// evenly (equidistribution). Where w is linear, the cells grow by the ratio exp(g).
#include "autogrid/grading.h"

#include "base/elementary.h"

// A stretch that is too long by this part of a cell gets no further cell.
static const double SLACK = 0.05;

// The ratios between the two cells at a line above which the wider side is refined. A side with few
// cells is refined in large steps, and with a ratio below sqrt(2) it would overshoot.
static const double JUMP = 1.21, JUMP_OF_FEW = 1.42, FEW_CELLS = 4;

// Each line costs about half a cell, so their number is limited.
static const double FREE_LINES = 16, LINES_PER_CELL = 0.25;

enum { MAX_PASSES = 32 };

// An end of the range or of a zone, or a line.
typedef struct Knot {
  double at;
  bool is_line;
  int zone_change; // +1 where a zone begins, -1 where it ends
  bool is_fine;    // whether a zone holds from here to the next knot
  double width;    // w
  double count;    // N
  bool is_single;  // whether one cell reaches to the next line, however small w is
  double eased_width;
  bool must_split;
} Knot;

// Between two knots w rises, is level in a zone, and falls. These are the lengths and the numbers
// of cells of the three parts.
typedef struct {
  double level_from, level_to;
  double rising, level, falling;
} Stretch;

static Stretch stretch_after(const Grading *grading, const Knot *knot) {
  const double length = knot[1].at - knot->at, first = knot->width, last = knot[1].width;
  const double up = grading->growth[SIDE_HIGH], down = grading->growth[SIDE_LOW];
  const double peak = fmin(fmax((last - first + down * length) / (up + down), 0), length);
  Stretch stretch = {peak, peak};
  if (knot->is_fine) {
    stretch.level_from = fmin(peak, (grading->width - first) / up);
    stretch.level_to = fmax(peak, length - (grading->width - last) / down);
  }
  stretch.rising = logarithm(1 + up * stretch.level_from / first) / up;
  stretch.level = (stretch.level_to - stretch.level_from) / grading->width;
  stretch.falling = logarithm(1 + down * (length - stretch.level_to) / last) / down;
  return stretch;
}

// The inverse of N, between two knots.
static double position_at(const Grading *grading, const Knot *low, const Knot *high, double count) {
  while (high - low > 1) {
    const Knot *middle = low + (high - low) / 2;
    *(middle->count <= count ? &low : &high) = middle;
  }
  const Stretch stretch = stretch_after(grading, low);
  const double up = grading->growth[SIDE_HIGH], down = grading->growth[SIDE_LOW];
  const double passed = count - low->count;
  if (passed < stretch.rising)
    return low->at + low->width * exponential_minus_one(up * passed) / up;
  if (passed <= stretch.rising + stretch.level)
    return low->at + stretch.level_from + (passed - stretch.rising) * grading->width;
  return high->at - high->width * exponential_minus_one(down * (high->count - count)) / down;
}

// The cells from one line to the next.
typedef struct {
  Knot *low, *high;
  double cells;
} Segment;

static Knot *last_knot(const Grading *grading) {
  return grading->knots.items + grading->knots.count - 1;
}

static Segment segment_from(Knot *line) {
  Knot *next = line + 1;
  while (!next->is_line) next++;
  return (Segment){line, next,
                   line->is_single ? 1 : fmax(ceil(next->count - line->count - SLACK), 1)};
}

static double segment_node(const Grading *grading, Segment segment, double node) {
  if (node == 0 || node == segment.cells) return node == 0 ? segment.low->at : segment.high->at;
  const double share = (segment.high->count - segment.low->count) * (node / segment.cells);
  return position_at(grading, segment.low, segment.high, segment.low->count + share);
}

static double end_width(const Grading *grading, Segment segment, int side) {
  const double cell = side == SIDE_LOW ? 0 : segment.cells - 1;
  return segment_node(grading, segment, cell + 1) - segment_node(grading, segment, cell);
}

// Limits the slope of w, and integrates N. A periodic axis needs a second round.
static void spread_widths(Grading *grading) {
  Knot *first = grading->knots.items, *last = last_knot(grading);
  for (int round = 0; round <= grading->is_periodic; round++) {
    if (round > 0) first->width = last->width = fmin(first->width, last->width);
    for (Knot *knot = first; knot < last; knot++)
      knot[1].width =
          fmin(knot[1].width, knot->width + grading->growth[SIDE_HIGH] * (knot[1].at - knot->at));
    for (Knot *knot = last - 1; knot >= first; knot--)
      knot->width =
          fmin(knot->width, knot[1].width + grading->growth[SIDE_LOW] * (knot[1].at - knot->at));
  }
  for (Knot *knot = first; knot < last; knot++) {
    const Stretch stretch = stretch_after(grading, knot);
    knot[1].count = knot->count + (stretch.rising + stretch.level + stretch.falling);
  }
}

// Asks for the width of the narrower cell at a line, if the two there differ too much.
static void ease_jump(const Grading *grading, Segment below, Segment above) {
  const double lower = end_width(grading, below, SIDE_HIGH);
  const double upper = end_width(grading, above, SIDE_LOW);
  const Segment wider = lower > upper ? below : above;
  const double narrow = fmin(lower, upper);
  if (fmax(lower, upper) <= (wider.cells < FEW_CELLS ? JUMP_OF_FEW : JUMP) * narrow) return;
  below.high->eased_width = fmin(narrow, below.high->width);
  wider.low->must_split = true;
}

// Returns whether it has narrowed any cells. All lines are judged by the same widths, so that a
// symmetric case gets a symmetric grid.
static bool ease_jumps(Grading *grading) {
  Knot *first = grading->knots.items, *last = last_knot(grading);
  for (Knot *knot = first; knot <= last; knot++) knot->eased_width = knot->width;
  for (Knot *line = first; line < last;) {
    const Segment below = segment_from(line);
    line = below.high;
    if (line < last || grading->is_periodic)
      ease_jump(grading, below, segment_from(line < last ? line : first));
  }
  bool has_changed = false;
  for (Knot *knot = first; knot <= last; knot++) {
    has_changed |= knot->eased_width < knot->width || (knot->is_single && knot->must_split);
    knot->is_single &= !knot->must_split;
    knot->width = knot->eased_width;
  }
  return has_changed;
}

// At one coordinate, zones begin before the lines and end after them.
static int by_position(const void *one, const void *other) {
  const Knot *a = one, *b = other;
  return a->at != b->at ? ORDER_OF(a->at, b->at) : ORDER_OF(b->zone_change, a->zone_change);
}

// Sorts the knots, and merges those at one coordinate.
static void order_knots(Grading *grading) {
  LIST_SORT(&grading->knots, by_position);
  Knot *knots = grading->knots.items;
  int64_t kept = 0;
  for (int64_t n = 0, depth = 0; n < grading->knots.count; n++) {
    const Knot next = knots[n];
    if (kept == 0 || knots[kept - 1].at < next.at)
      knots[kept++] = (Knot){next.at, .width = depth > 0 ? grading->width : INFINITY};
    Knot *knot = &knots[kept - 1];
    depth += next.zone_change;
    knot->zone_change += next.zone_change;
    knot->is_line |= next.is_line;
    knot->is_fine = depth > 0;
    knot->width = fmin(knot->width, depth > 0 ? grading->width : next.width);
  }
  grading->knots.count = kept;
  spread_widths(grading);
}

static void add_zones(Grading *grading) {
  const Interval range = grading->range;
  for (int64_t n = 0; n < grading->zones.count; n++) {
    for (int image = -grading->is_periodic; image <= grading->is_periodic; image++) {
      const double shift = image * interval_width(range);
      const double from = fmax(grading->zones.items[n].lowest + shift, range.lowest);
      const double to = fmin(grading->zones.items[n].highest + shift, range.highest);
      if (from > to) continue;
      LIST_ADD(&grading->knots, (Knot){from, .zone_change = 1, .width = grading->width});
      LIST_ADD(&grading->knots, (Knot){to, .zone_change = -1, .width = grading->width});
    }
  }
}

static int by_falling_weight(const void *one, const void *other) {
  const GridLine *a = one, *b = other;
  return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->at, b->at);
}

static void add_lines(Grading *grading, double most) {
  const int64_t first = grading->knots.count;
  LIST_SORT(&grading->lines, by_falling_weight);
  for (int64_t n = 0; n < grading->lines.count && (double)(grading->knots.count - first) < most;
       n++) {
    const GridLine *line = &grading->lines.items[n];
    double gap = fmin(line->at - grading->range.lowest, grading->range.highest - line->at);
    for (int64_t other = first; other < grading->knots.count && gap >= line->least_gap; other++)
      gap = fmin(gap, fabs(line->at - grading->knots.items[other].at));
    if (gap >= line->least_gap)
      LIST_ADD(&grading->knots, (Knot){line->at, .is_line = true, .width = INFINITY});
  }
}

Status grading_plan(Grading *grading, double *cells, Error *error) {
  TRY(LIST_CHECK(&grading->zones, error));
  TRY(LIST_CHECK(&grading->lines, error));
  LIST_ADD(&grading->knots, (Knot){grading->range.lowest, .is_line = true, .width = INFINITY});
  LIST_ADD(&grading->knots, (Knot){grading->range.highest, .is_line = true, .width = INFINITY});
  add_zones(grading);
  TRY(LIST_CHECK(&grading->knots, error));
  order_knots(grading);
  add_lines(grading, FREE_LINES + LINES_PER_CELL * last_knot(grading)->count);
  TRY(LIST_CHECK(&grading->knots, error));
  order_knots(grading);
  for (Knot *line = grading->knots.items; line < last_knot(grading); line = segment_from(line).high)
    line->is_single = segment_from(line).cells == 1;
  for (int pass = 0; pass < MAX_PASSES && ease_jumps(grading); pass++) spread_widths(grading);
  *cells = 0;
  for (Knot *line = grading->knots.items; line < last_knot(grading); line = segment_from(line).high)
    *cells += segment_from(line).cells;
  return STATUS_OK;
}

bool grading_is_uniform(const Grading *grading) {
  for (const Knot *knot = grading->knots.items; knot < last_knot(grading); knot++)
    if (!knot->is_fine || (knot->is_line && knot > grading->knots.items)) return false;
  return true;
}

void grading_place_nodes(const Grading *grading, double *nodes) {
  for (Knot *line = grading->knots.items; line < last_knot(grading);) {
    const Segment segment = segment_from(line);
    for (int64_t node = 0; node < (int64_t)segment.cells; node++)
      *nodes++ = segment_node(grading, segment, (double)node);
    line = segment.high;
  }
  *nodes = grading->range.highest;
}

void grading_release(Grading *grading) {
  free(grading->zones.items);
  free(grading->lines.items);
  free(grading->knots.items);
  *grading = (Grading){0};
}
