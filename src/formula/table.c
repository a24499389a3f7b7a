#include "formula/table.h"

#include "base/hash.h"

// Between its corners a table departs from a straight line by at most a tolerance, relative to the
// range of its values. It is the first of these that leaves few corners, or else the last.
static const double TOLERANCES[] = {1e-12, 1e-10, 1e-8, 1e-6, 1e-5, 1e-4};
enum { FEW_CORNERS = 256 };

// Over more rows than this, the bounds are those of the whole table.
enum { MOST_ROWS_SCANNED = 1024 };

static bool jumps_after(const TableRow *row) { return row[1].argument == row->argument; }

static double slope_between(const TableRow *from, const TableRow *to) {
  return (to->value - from->value) / (to->argument - from->argument);
}

// The swinging door: `door` holds the slopes of the lines from the last corner that pass within the
// tolerance of every row since. The first row that no such line reaches ends the stretch.
static void find_corners(Table *table, double tolerance) {
  const TableRow *corner = table->rows, *last = table->rows + table->count - 1;
  Interval door = interval_entire();
  table->corner_count = 0;
  table->corners[table->corner_count++] = *corner;
  for (const TableRow *row = corner + 1; row <= last; row++) {
    if (row < last && !jumps_after(row - 1) && !jumps_after(row)) {
      const double play = tolerance / (row->argument - corner->argument);
      door.lowest = fmax(door.lowest, slope_between(corner, row) - play);
      door.highest = fmin(door.highest, slope_between(corner, row) + play);
      const double next = slope_between(corner, row + 1);
      if (next >= door.lowest && next <= door.highest) continue;
    }
    corner = row;
    door = interval_entire();
    table->corners[table->corner_count++] = *corner;
  }
}

const Table *table_named(const Table *tables, int count, Span name) {
  for (int n = 0; n < count; n++)
    if (span_equals(name, tables[n].name)) return &tables[n];
  return NULL;
}

Status table_prepare(Table *table, Arena *arena, Error *error) {
  const TableRow *last = table->rows + table->count - 1;
  table->values = interval_of(last->value);
  table->slopes = interval_of(0);
  table->jumps = table->is_periodic && last->value != table->rows->value;
  for (const TableRow *row = table->rows; row < last; row++) {
    table->values = interval_hull(table->values, interval_of(row->value));
    table->jumps |= jumps_after(row);
    if (!jumps_after(row))
      table->slopes = interval_hull(table->slopes, interval_of(slope_between(row, row + 1)));
  }
  TRY_ALLOC(arena, table->corners, table->count, error);
  for (int n = 0; n < COUNT_OF(TOLERANCES) && (n == 0 || table->corner_count > FEW_CORNERS); n++)
    find_corners(table, TOLERANCES[n] * interval_width(table->values));
  return STATUS_OK;
}

static int64_t rows_up_to(const TableRow *rows, int64_t count, double argument) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (rows[middle].argument <= argument)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

static double periods_before(const Table *table, double argument) {
  const Interval range = table_range(table);
  return table->is_periodic ? floor((argument - range.lowest) / interval_width(range)) : 0;
}

static double within_period(const Table *table, double argument, double periods) {
  const Interval range = table_range(table);
  if (!table->is_periodic) return argument;
  return fmin(fmax(argument - periods * interval_width(range), range.lowest), range.highest);
}

static double interpolate(const Table *table, double argument) {
  const int64_t passed = rows_up_to(table->rows, table->count, argument);
  if (passed == 0 || passed == table->count) return table->rows[passed ? passed - 1 : 0].value;
  const TableRow *row = &table->rows[passed - 1];
  const double fraction = (argument - row->argument) / (row[1].argument - row->argument);
  return row->value + fraction * (row[1].value - row->value);
}

double table_value(const Table *table, double argument) {
  const double periods = periods_before(table, argument);
  if (isnan(argument) || isinf(periods)) return NAN;
  return interpolate(table, within_period(table, argument, periods));
}

// Widens the bounds by those over arguments within one period.
static void include_span(TableBounds *bounds, const Table *table, double from, double to) {
  const int64_t first = rows_up_to(table->rows, table->count, from);
  const int64_t last = rows_up_to(table->rows, table->count, to);
  if (last - first > MOST_ROWS_SCANNED) {
    bounds->value = table->values;
    bounds->slope = table->slopes;
    return;
  }
  bounds->value = interval_hull(bounds->value,
                                interval_between(interpolate(table, from), interpolate(table, to)));
  for (int64_t passed = first; passed <= last; passed++) {
    const TableRow *next = &table->rows[passed];
    const bool is_level = passed == 0 || passed == table->count || jumps_after(next - 1);
    bounds->slope =
        interval_hull(bounds->slope, interval_of(is_level ? 0 : slope_between(next - 1, next)));
    if (passed < last) bounds->value = interval_hull(bounds->value, interval_of(next->value));
  }
}

TableBounds table_bounds(const Table *table, Interval arguments) {
  const double first = periods_before(table, arguments.lowest);
  const double last = periods_before(table, arguments.highest);
  if (!(last - first <= 1)) return (TableBounds){table->values, table->slopes, .has_corner = true};
  const double from = within_period(table, arguments.lowest, first);
  const double to = within_period(table, arguments.highest, last);
  const int64_t piece = rows_up_to(table->corners, table->corner_count, from);
  TableBounds bounds = {interval_empty(), interval_empty(),
                        .has_corner = last > first ||
                                      rows_up_to(table->corners, table->corner_count, to) > piece,
                        .piece = hash_join((uint64_t)bits_of(first + 0), (uint64_t)piece)};
  include_span(&bounds, table, from, last > first ? table_range(table).highest : to);
  if (last > first) include_span(&bounds, table, table_range(table).lowest, to);
  return bounds;
}
