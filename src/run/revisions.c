#include "run/revisions.h"

// In a resolved case, a blank line comes before each section but the first.
static Span take_section(Span *rest) {
  const char *gap = strstr(rest->start, "\n\n");
  const Span section = span_between(rest->start, gap ? gap + 1 : span_end(*rest));
  *rest = span_between(span_end(section) + (gap != NULL), span_end(*rest));
  return section;
}

static bool begins_with(Span section, const char *beginning) {
  return strncmp(section.start, beginning, strlen(beginning)) == 0;
}

static bool is_about_output(Span section) {
  return begins_with(section, "[probe ") || begins_with(section, "[line ") ||
         begins_with(section, "[slice ") || begins_with(section, "[output]");
}

static bool holds(const char *resolved, Span part) {
  return memmem(resolved, strlen(resolved), part.start, part.length) != NULL;
}

static bool has_section(const char *resolved, Span section) {
  for (Span rest = span_of(resolved); rest.length > 0;)
    if (spans_are_equal(take_section(&rest), section)) return true;
  return false;
}

static void warn_of(const Run *run, Span title, bool is_complete) {
  const char *output = run->options->output.text;
  Error warning;
  if (is_complete)
    error_describe(&warning,
                   "%.*s is new or changed, but the run is complete, so its results are as they "
                   "were. To get this for the last state, use --output DIR --restart %s",
                   QUOTED_WHOLE(title), output);
  else
    error_describe(&warning, "%.*s has moved, and its earlier rows are of the old place",
                   QUOTED_WHOLE(title));
  display_warnings(run->display, warning.message);
}

void revisions_warn(const Run *run, bool is_complete) {
  const char *before = run->origin.header.resolved;
  for (Span rest = span_of(text_string(&run->spec.resolved)); rest.length > 0;) {
    const Span section = take_section(&rest);
    const Span title = span_between(section.start, span_find(section, "\n"));
    if (!is_about_output(section) || has_section(before, section)) continue;
    if (is_complete || (begins_with(section, "[probe ") && holds(before, title)))
      warn_of(run, title, is_complete);
  }
}
