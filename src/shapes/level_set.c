#include "shapes/level_set.h"

enum { ROOT_STEPS = 60, MINIMUM_STEPS = 30 };

// These are fractions of the distance between two samples.
static const double ROOT_ACCURACY = 1e-7, DIFFERENCE_STEP = 1e-6, END_INSET = 1e-4;

typedef struct {
  Formula *level;
  Ray ray;
  RayHits *hits;
  Status status;
  Error *error;
} Search;

typedef struct {
  double at, value;
} Sample;

static double value_at(Search *search, const double point[AXES]) {
  double value = 1;
  if (search->status == STATUS_OK)
    search->status = formula_evaluate(search->level, point, 0, &value, search->error);
  return value;
}

static Sample sample_at(Search *search, double at) {
  search->ray.through[search->ray.axis] = at;
  return (Sample){at, value_at(search, search->ray.through)};
}

static bool is_inside(Sample sample) { return sample.value < 0; }

// Regula falsi with the Illinois modification. After five steps it alternates with bisection, in
// case the formula is discontinuous.
static double find_root(Search *search, Sample low, Sample high) {
  const double accuracy = ROOT_ACCURACY * (high.at - low.at);
  const bool starts_inside = is_inside(low);
  for (int step = 0, moved = 0; step < ROOT_STEPS && high.at - low.at > accuracy; step++) {
    double fraction = low.value / (low.value - high.value);
    if ((step > 4 && step % 2) || !(fraction > 0 && fraction < 1)) fraction = 0.5;
    const Sample inner = sample_at(search, low.at + fraction * (high.at - low.at));
    if (fabs(inner.value) * (high.at - low.at) < accuracy * fabs(high.value - low.value))
      return inner.at;
    const int moves = is_inside(inner) == starts_inside ? -1 : 1;
    *(moves < 0 ? &low : &high) = inner;
    if (moves == moved) (moves < 0 ? &high : &low)->value *= 0.5;
    moved = moves;
  }
  return 0.5 * (low.at + high.at);
}

// The normal is the formula's gradient, by central differences.
static void add_hit(Search *search, Sample low, Sample high) {
  RayHit hit = {find_root(search, low, high), .change = is_inside(high) ? 1 : -1};
  const double step = DIFFERENCE_STEP * (high.at - low.at);
  search->ray.through[search->ray.axis] = hit.at;
  for (int n = 0; n < AXES * SIDES && !search->ray.skips_normals; n++) {
    Ray beside = search->ray;
    beside.through[n / SIDES] += outward(n % SIDES) * step;
    hit.normal[n / SIDES] += outward(n % SIDES) * value_at(search, beside.through);
  }
  LIST_ADD(search->hits, hit);
}

// Whether three samples of one sign have a minimum of |formula| that may hide roots.
static bool may_hide_roots(const Sample three[3], bool is_any_dip) {
  if (is_inside(three[0]) != is_inside(three[1]) || is_inside(three[1]) != is_inside(three[2]))
    return false;
  const double before = fabs(three[0].value), least = fabs(three[1].value),
               after = fabs(three[2].value);
  return least < before && least <= after && (is_any_dip || 2 * least < fmax(before, after));
}

// A golden-section search for a point of the opposite sign, which brackets two roots.
static void search_minimum(Search *search, const Sample three[3]) {
  Sample low = three[0], best = three[1], high = three[2];
  for (int step = 0; step < MINIMUM_STEPS; step++) {
    const bool goes_up = high.at - best.at > best.at - low.at;
    const Sample next = sample_at(search, best.at + 0.382 * ((goes_up ? high : low).at - best.at));
    if (is_inside(next) != is_inside(best)) {
      add_hit(search, three[0], next);
      add_hit(search, next, three[2]);
      return;
    }
    const bool is_better = fabs(next.value) < fabs(best.value);
    *(goes_up == is_better ? &low : &high) = is_better ? best : next;
    if (is_better) best = next;
  }
}

static void find_gradient(Search *search, Sample sample, double step, double gradient[AXES]) {
  for (int n = 0; n < AXES; n++) {
    Ray beside = search->ray;
    beside.through[beside.axis] = sample.at;
    beside.through[n] += step;
    gradient[n] = value_at(search, beside.through) - sample.value;
  }
}

// The gradients on the two sides of a sheet are opposed, so bisection finds it between two samples.
static void search_fold(Search *search, const Sample ends[2]) {
  Sample low = ends[0], high = ends[1];
  const double step = ROOT_ACCURACY * (high.at - low.at);
  double first[AXES], other[AXES];
  find_gradient(search, low, step, first);
  find_gradient(search, high, step, other);
  if (!(dot(first, other) < 0)) return;
  for (int n = 0; n < MINIMUM_STEPS; n++) {
    const Sample middle = sample_at(search, 0.5 * (low.at + high.at));
    if (is_inside(middle) != is_inside(low)) {
      add_hit(search, low, middle);
      add_hit(search, middle, high);
      return;
    }
    find_gradient(search, middle, step, other);
    *(dot(first, other) < 0 ? &high : &low) = middle;
  }
}

static void add_sample(Search *search, Sample last[3], double at) {
  last[0] = last[1];
  last[1] = last[2];
  last[2] = sample_at(search, at);
  if (is_inside(last[1]) != is_inside(last[2]))
    add_hit(search, last[1], last[2]);
  else if (search->ray.is_exacting)
    search_fold(search, &last[1]);
  else if (may_hide_roots(last, search->ray.seeks_thin_parts))
    search_minimum(search, last);
}

// A dip shows only between three samples, so one near an end needs a sample just inside that end.
Status level_set_intersect(Formula *level, const Grid *grid, Ray ray, double shift, RayHits *hits,
                           Error *error) {
  Search search = {level, ray, hits, STATUS_OK, error};
  const GridAxis *axis = &grid->axis[ray.axis];
  const bool has_insets = ray.seeks_thin_parts && !ray.is_exacting;
  const Sample start = sample_at(&search, ray.from);
  Sample last[3] = {start, start, start};
  if (is_inside(start)) LIST_ADD(hits, (RayHit){-INFINITY, .change = 1});
  for (int64_t half = 2 * axis_cell_at(axis, ray.from + shift); last[2].at < ray.to; half++) {
    const double at =
        half > 2 * axis->cells ? ray.to : axis_position(axis, half / 2, half % 2 == 0) - shift;
    if (at <= ray.from) continue;
    const double next = fmin(at, ray.to), inset = END_INSET * (next - last[2].at);
    if (has_insets && last[2].at == ray.from) add_sample(&search, last, ray.from + inset);
    if (has_insets && next == ray.to) add_sample(&search, last, next - inset);
    add_sample(&search, last, next);
  }
  return search.status;
}
