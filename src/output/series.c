#include "output/series.h"

#include <stdlib.h>

#include "output/csv.h"

static int count_cells(Span header) {
  int count = 0;
  for (; header.length > 0; count++) csv_take_name(&header);
  return count;
}

static int find_column(Span header, Span name) {
  for (int column = 0; header.length > 0; column++)
    if (spans_are_equal(csv_take_name(&header), name)) return column;
  return -1;
}

static Status merge_columns(Series *series, Span old_header, Span names, Error *error) {
  text_append_bytes(&series->header, old_header.start, old_header.length);
  for (Span rest = names; rest.length > 0;) {
    const Span name = csv_take_name(&rest);
    if (find_column(old_header, name) < 0)
      text_append(&series->header, "%s%.*s", series->header.length ? "," : "", QUOTED_WHOLE(name));
  }
  TRY(text_check(&series->header, error));
  Span header = span_of(text_string(&series->header));
  series->columns = count_cells(header);
  series->sources = calloc((size_t)series->columns + 1, sizeof *series->sources);
  if (!series->sources) return FAIL(error, STATUS_SYSTEM, "out of memory for a table");
  for (int column = 0; column < series->columns; column++)
    series->sources[column] = find_column(names, csv_take_name(&header));
  return STATUS_OK;
}

// A row without its line end was cut off by a kill.
static Status rewrite(Series *series, Span rows, int old_columns, int64_t last_step, Error *error) {
  Text text = {0};
  csv_append_names(&text, text_string(&series->header));
  text_append(&text, "\n");
  while (span_find(rows, "\n") < span_end(rows) && strtoll(rows.start, NULL, 10) <= last_step) {
    const Span row = span_trimmed(span_take_line(&rows));
    text_append_bytes(&text, row.start, row.length);
    for (int column = old_columns; column < series->columns; column++) text_append(&text, ",");
    text_append(&text, "\n");
  }
  const Status status = file_replace(series->path.text, &text, error);
  text_release(&text);
  return status;
}

Status series_open(Series *series, const char *path, const char *names, int64_t last_step,
                   Error *error) {
  *series = (Series){.path = path_of("%s", path)};
  Text old = {0};
  Status status = STATUS_OK;
  if (last_step >= 0 && path_exists(path)) status = file_read(path, INT64_MAX - 1, &old, error);
  Span rows = span_of(text_string(&old));
  const Span old_header = span_trimmed(span_take_line(&rows));
  if (status == STATUS_OK) status = merge_columns(series, old_header, span_of(names), error);
  if (status == STATUS_OK)
    status = rewrite(series, rows, count_cells(old_header), last_step, error);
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
  TRY(file_append(series->path.text, &series->pending, error));
  text_truncate(&series->pending, 0);
  return durably ? file_sync(series->path.text, error) : STATUS_OK;
}

void series_release(Series *series) {
  text_release(&series->header);
  text_release(&series->pending);
  free(series->sources);
  series->sources = NULL;
  series->columns = 0;
}
