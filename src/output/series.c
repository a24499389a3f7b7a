#include "output/series.h"

#include <stdlib.h>

#include "base/lookup.h"
#include "output/csv.h"

static int count_cells(Span header) {
  int count = 0;
  for (; header.length > 0; count++) csv_take_name(&header);
  return count;
}

static Status index_columns(Lookup *columns, Span header, Error *error) {
  for (int column = 0; header.length > 0; column++)
    lookup_add(columns, (LookupEntry){csv_take_name(&header), .number = column});
  return lookup_check(columns, error);
}

static Status merge_headers(Text *header, Span old_header, Span names, Error *error) {
  Lookup old = {0};
  const Status status = index_columns(&old, old_header, error);
  text_append_bytes(header, old_header.start, old_header.length);
  while (names.length > 0) {
    const Span name = csv_take_name(&names);
    if (!lookup_find(&old, name))
      text_append(header, "%s%.*s", header->length ? "," : "", QUOTED_WHOLE(name));
  }
  lookup_release(&old);
  return status == STATUS_OK ? text_check(header, error) : status;
}

static Status find_sources(Series *series, Span header, Span names, Error *error) {
  const int columns = count_cells(header);
  series->sources = calloc((size_t)columns + 1, sizeof *series->sources);
  if (!series->sources) return FAIL(error, STATUS_SYSTEM, "out of memory for a table");
  series->columns = columns;
  Lookup given = {0};
  const Status status = index_columns(&given, names, error);
  for (int column = 0; column < columns; column++) {
    const LookupEntry *source = lookup_find(&given, csv_take_name(&header));
    series->sources[column] = source ? (int)source->number : -1;
  }
  lookup_release(&given);
  return status;
}

// A row without its line end was cut off by a kill.
static void keep_rows(Series *series, Span rows, int old_columns, int64_t last_step) {
  Text *text = &series->pending;
  while (span_find(rows, "\n") < span_end(rows) && strtoll(rows.start, NULL, 10) <= last_step) {
    const Span row = span_trimmed(span_take_line(&rows));
    text_append_bytes(text, row.start, row.length);
    for (int column = old_columns; column < series->columns; column++) text_append(text, ",");
    text_append(text, "\n");
  }
}

Status series_open(Series *series, const char *path, const char *names, int64_t last_step,
                   Error *error) {
  *series = (Series){.path = path_of("%s", path)};
  Text old = {0}, header = {0};
  Status status = STATUS_OK;
  if (last_step >= 0 && path_exists(path)) status = file_read(path, INT64_MAX - 1, &old, error);
  Span rows = span_of(text_string(&old));
  const Span old_header = span_trimmed(span_take_line(&rows));
  if (status == STATUS_OK) status = merge_headers(&header, old_header, span_of(names), error);
  if (status == STATUS_OK)
    status = find_sources(series, span_of(text_string(&header)), span_of(names), error);
  csv_append_names(&series->pending, text_string(&header));
  text_append(&series->pending, "\n");
  if (status == STATUS_OK) keep_rows(series, rows, count_cells(old_header), last_step);
  text_release(&header);
  text_release(&old);
  return status;
}

void series_add(Series *series, const double *values) {
  for (int column = 0; column < series->columns; column++) {
    if (series->sources[column] >= 0)
      text_append_number(&series->pending, values[series->sources[column]]);
    text_append(&series->pending, column + 1 < series->columns ? "," : "\n");
  }
}

Status series_flush(Series *series, bool durably, Error *error) {
  if (series->columns == 0) return STATUS_OK;
  TRY((series->is_begun ? file_append : file_replace)(series->path.text, &series->pending, error));
  series->is_begun = true;
  text_release(&series->pending);
  return durably ? file_sync(series->path.text, error) : STATUS_OK;
}

void series_release(Series *series) {
  text_release(&series->pending);
  free(series->sources);
  series->sources = NULL;
  series->columns = 0;
}
