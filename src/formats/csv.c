#include "formats/csv.h"

void csv_append_names(Text *text, const char *names) {
  for (Span rest = span_of(names); rest.length > 0;) {
    const Span name = csv_take_name(&rest);
    text_append(text, "%s%.*s%s", name.start[0] == '-' ? "'" : "", QUOTED_WHOLE(name),
                *span_end(name) == ',' ? "," : "");
  }
}

Span csv_take_name(Span *header) {
  const Span cell = span_take_until(header, ",");
  return cell.length > 0 && cell.start[0] == '\'' ? span_between(cell.start + 1, span_end(cell))
                                                  : cell;
}
