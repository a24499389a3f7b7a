#include "app/output_changes.h"

// In a resolved case, a blank line comes before each section but the first.
static Span take_section(Span *rest) {
  const char *gap = strstr(rest->start, "\n\n");
  const Span section = span_between(rest->start, gap ? gap + 1 : span_end(*rest));
  *rest = span_between(span_end(section) + (gap != NULL), span_end(*rest));
  return section;
}

static bool begins_with(Span section, const char *prefix) {
  return strncmp(section.start, prefix, strlen(prefix)) == 0;
}

static bool is_about_output(Span section) {
  return begins_with(section, "[probe ") || begins_with(section, "[line ") ||
         begins_with(section, "[slice ") || begins_with(section, "[result ") ||
         begins_with(section, "[output]");
}

static void warn_of_section(const Run *run, Span section) {
  const Span title = span_take_line(&section);
  Error warning;
  error_describe(&warning,
                 "%.*s is new or changed, but the run is complete, so its results are as they "
                 "were. To get this for the last state, use --output DIR --restart %s",
                 QUOTED_WHOLE(title), run->options->output.text);
  display_warnings(run->display, warning.message);
}

Status warn_of_output_changes(const Run *run, Error *error) {
  Lookup before = {0};
  for (Span rest = span_of(run->restart.header.resolved); rest.length > 0;)
    lookup_add(&before, (LookupEntry){take_section(&rest)});
  const Status status = lookup_check(&before, error);
  for (Span rest = span_of(text_string(&run->simulation.config.resolved));
       rest.length > 0 && status == STATUS_OK;) {
    const Span section = take_section(&rest);
    if (is_about_output(section) && !lookup_find(&before, section)) warn_of_section(run, section);
  }
  lookup_release(&before);
  return world_agree(run->world, status, error);
}
