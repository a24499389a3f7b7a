#include "grid/metrics.h"

static double inverse(const GridAxis *axis, double length) {
  return length > 0 && !axis_is_flat(axis) ? 1 / length : 0;
}

static bool is_inside(const GridAxis *axis, int64_t node) {
  return axis->periodic || (node > 0 && node < axis->cells);
}

static double is_free(const GridAxis *axis, const AxisEnds *ends, int64_t node) {
  return is_inside(axis, node) || (node == 0 && ends->is_open[SIDE_LOW]) ||
         (node == axis->cells && ends->is_open[SIDE_HIGH]);
}

// 1 / the distance between two neighbouring points of a velocity component, which `is_along` the
// axis or across it. It is zero on a boundary that carries no shear stress.
static double inverse_distance(const GridAxis *axis, const AxisEnds *ends, int64_t face,
                               bool is_along) {
  if (is_along) return inverse(axis, axis_width(axis, face - 1));
  const bool has_shear = is_inside(axis, face) || ends->no_slip[face <= 0 ? SIDE_LOW : SIDE_HIGH];
  return has_shear ? inverse(axis, axis_gap(axis, face)) : 0;
}

// QUICK (Leonard 1979) fits a parabola through two points upstream of a face and one downstream.
// Let a and b be the distances from the face to its upstream and downstream neighbours, and s the
// distance between the outer two points. Then
//
//   u_face = u_upstream + a ((1 - b / s) (the slope across the face) + b / s (the upstream slope)))
static void describe_quick(const GridAxis *axis, const AxisEnds *ends, int64_t face, bool is_along,
                           int from, double entry[METRIC_ROWS]) {
  const int64_t point = face - 1 + from, other = face - from;
  const double a = 0.5 * axis_width(axis, is_along ? face - 1 : point);
  const double b = 0.5 * axis_width(axis, is_along ? face - 1 : other);
  const double span =
      is_along ? 2 * axis_gap(axis, point) : axis_gap(axis, point) + axis_gap(axis, point + 1);
  const bool is_upwind = ends->upwinds_outflow && !is_along && !is_inside(axis, face);
  const double reach = is_upwind ? 0 : a, behind = b * inverse(axis, span);
  entry[quick_row(is_along, from, false)] =
      reach * (1 - behind) * inverse_distance(axis, ends, face, is_along);
  entry[quick_row(is_along, from, true)] =
      reach * behind * inverse_distance(axis, ends, face + outward(from), is_along);
}

void metrics_describe(const GridAxis *axis, const AxisEnds *ends, int64_t at,
                      double entry[METRIC_ROWS]) {
  const double gap = axis_gap(axis, at), next_gap = axis_gap(axis, at + 1);
  entry[NODE] = axis_node(axis, at);
  entry[WIDTH] = axis_width(axis, at);
  entry[GAP] = gap;
  entry[INV_WIDTH] = inverse(axis, entry[WIDTH]);
  entry[INV_GAP] = inverse(axis, gap);
  entry[SHEAR_INV_GAP] = inverse_distance(axis, ends, at, false);
  entry[INSIDE] = is_inside(axis, at);
  entry[INV_SPAN] = inverse(axis, gap + next_gap);
  entry[FRACTION_BELOW] = gap > 0 ? 0.5 * axis_width(axis, at - 1) / gap : 0;
  entry[FRACTION_ABOVE] = gap > 0 ? 0.5 * entry[WIDTH] / gap : 0;
  entry[FREE] = is_free(axis, ends, at);
  entry[COUPLE_BELOW] = entry[FREE] * entry[INV_GAP] * entry[INV_WIDTH];
  entry[COUPLE_ABOVE] = is_free(axis, ends, at + 1) * inverse(axis, next_gap) * entry[INV_WIDTH];
  for (int from = 0; from < SIDES; from++) {
    describe_quick(axis, ends, at, false, from, entry);
    describe_quick(axis, ends, at, true, from, entry);
  }
}

Status metrics_create(Metrics metrics[PRECISIONS], int axis, const GridAxis *nodes,
                      const AxisEnds *ends, const Layout *layout, Device *device, Error *error) {
  const int64_t length = layout_slots(layout, axis);
  Arena scratch = {0};
  double *table;
  TRY_ALLOC(&scratch, table, METRIC_ROWS * length, error);
  const bool has_values = device->kind != DEVICE_PLAN;
  for (int64_t at = layout->stored.lo[axis]; has_values && at < layout->stored.hi[axis]; at++) {
    double entry[METRIC_ROWS];
    metrics_describe(nodes, ends, at, entry);
    for (int row = 0; row < METRIC_ROWS; row++)
      table[row * length + layout_slot(layout, axis, at)] = entry[row];
  }
  for (Precision precision = 0; precision < PRECISIONS; precision++) {
    metrics[precision].table[axis] = device_table(device, table, METRIC_ROWS * length, precision);
    metrics[precision].row_length[axis] = length;
  }
  arena_release(&scratch);
  return STATUS_OK;
}
