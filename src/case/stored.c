#include "case/stored.h"

#include "case/case_diff.h"

// "[probe a]" and "at = 0 0 0" become "probe.a.at = 0 0 0".
static void prefix_keys(const char *resolved, Text *values) {
  Span kind = span_of(""), name = span_of("");
  for (Span rest = span_of(resolved); rest.length > 0;) {
    Span line = span_take_line(&rest);
    if (line.length == 0) continue;
    if (line.start[0] == '[') {
      span_take_until(&line, "[");
      name = span_take_until(&line, "]");
      kind = span_take_word(&name);
    } else {
      text_append(values, "%.*s.%.*s%s%.*s\n", QUOTED_WHOLE(kind), QUOTED_WHOLE(name),
                  name.length ? "." : "", QUOTED_WHOLE(line));
    }
  }
}

Status stored_case_read(StoredCase *stored, const char *resolved, const char *problem,
                        Error *error) {
  *stored = (StoredCase){0};
  prefix_keys(resolved, &stored->values);
  TRY(text_check(&stored->values, error));
  case_diff_index(text_string(&stored->values), &stored->in_case);
  case_diff_index(problem, &stored->in_problem);
  TRY(lookup_check(&stored->in_case, error));
  return lookup_check(&stored->in_problem, error);
}

Span stored_case_value(const StoredCase *stored, const char *key, const char *otherwise) {
  const LookupEntry *entry = lookup_find(&stored->in_case, span_of(key));
  return entry ? entry->text : span_of(otherwise);
}

void stored_case_release(StoredCase *stored) {
  lookup_release(&stored->in_case);
  lookup_release(&stored->in_problem);
  text_release(&stored->values);
}
