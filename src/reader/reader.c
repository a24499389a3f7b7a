#include "reader/reader.h"

const Section *reader_section(const Reader *reader, SectionKind kind, const char *name) {
  return document_find(&reader->document, kind, span_of(name));
}

void reader_error(Reader *reader, const Section *section, const char *key, const char *format,
                  ...) {
  const Entry *entry = section_entry(section, key);
  Text cause = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&cause, format, arguments);
  va_end(arguments);
  diagnostics_add(&reader->diagnostics, entry ? entry->line : section->line, "[%s] %s: %s",
                  section->title, key, text_string(&cause));
  text_release(&cause);
  reader->is_valid[section->kind] = false;
}

void reader_refuse_both(Reader *reader, const Section *section, const char *first,
                        const char *second) {
  if (section_entry(section, first) && section_entry(section, second))
    reader_error(reader, section, second, "give this or %s, not both", first);
}

void reader_record_order(Reader *reader, SectionKind kind) {
  Text *problem = &reader->config->problem;
  text_append(problem, "%s.order =", section_type(kind)->name);
  for (const Section *section = reader->document.sections; section; section = section->next)
    if (section->kind == kind && section_is_given(section))
      text_append(problem, " %s", section->name);
  text_append(problem, "\n");
}
