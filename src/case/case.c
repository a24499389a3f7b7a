#include "case/case.h"

#include "case/input.h"
#include "case/reader.h"
#include "case/single.h"

// A setting is typed, or pasted, like a line of the file.
static Status read_settings(Reader *reader, const Text *text, const char *const *settings,
                            int setting_count) {
  Arena *arena = &reader->arena;
  TRY(input_add(&reader->inputs, text_string(text), arena, reader->error));
  TRY(document_parse(&reader->document, reader->inputs->plain));
  for (int n = 0; n < setting_count; n++) {
    TRY(input_add(&reader->inputs, settings[n], arena, reader->error));
    TRY(document_apply(&reader->document, reader->inputs->plain.start));
  }
  return reader_fill_settings(reader);
}

static Status conclude(Reader *reader) {
  const Case *spec = reader->spec;
  TRY(reader_cross_check(reader));
  TRY(complaints_verdict(&reader->complaints, reader->error));
  if (spec->solver.precision == PRECISION_SINGLE) suit_single_precision(reader->spec);
  TRY(text_check(&spec->resolved, reader->error));
  TRY(text_check(&spec->problem, reader->error));
  TRY(text_check(&spec->inputs, reader->error));
  return text_check(&spec->warnings, reader->error);
}

Status case_load(Case *spec, const World *world, const char *path, const char *const *settings,
                 int setting_count, Error *error) {
  *spec = (Case){.path = path};
  text_append_bytes(&spec->inputs, path, strlen(path) + 1);
  Reader reader = {.spec = spec, .world = world, .complaints = {.path = path}, .error = error};
  reader.document =
      (Document){.complaints = &reader.complaints, .arena = &spec->arena, .error = error};
  Text text = {0};
  Status status = input_read(world, path, &text, error);
  if (status == STATUS_OK)
    status = world_agree(world, read_settings(&reader, &text, settings, setting_count), error);
  if (status == STATUS_OK) status = reader_build_grid(&reader);
  if (status == STATUS_OK) status = reader_load_solids(&reader);
  if (status == STATUS_OK) status = world_agree(world, conclude(&reader), error);
  text_release(&text);
  arena_release(&reader.arena);
  return status;
}

void case_release(Case *spec) {
  formulas_release(spec->formulas);
  text_release(&spec->resolved);
  text_release(&spec->problem);
  text_release(&spec->warnings);
  text_release(&spec->inputs);
  arena_release(&spec->arena);
  *spec = (Case){0};
}

// Splits "key = value", leaving the value in `line`.
static Span take_key(Span *line) {
  const Span key = span_take_word(line);
  span_take_word(line);
  return key;
}

static bool find_value(const char *problem, Span key, Span *value) {
  for (Span rest = span_of(problem); rest.length > 0;) {
    *value = span_take_line(&rest);
    const Span other = take_key(value);
    if (other.length == key.length && memcmp(other.start, key.start, key.length) == 0) return true;
  }
  *value = span_of("not given");
  return false;
}

Span case_problem_value(const char *problem, const char *key) {
  Span value;
  return find_value(problem, span_of(key), &value) ? value : span_of("");
}

void case_compare_problems(const char *before, const char *now, const char *prefix,
                           Text *differences) {
  for (int pass = 0; pass < 2; pass++) {
    for (Span rest = span_of(pass == 0 ? before : now); rest.length > 0;) {
      Span line = span_take_line(&rest), old, new;
      const Span key = take_key(&line);
      const bool was_given = find_value(before, key, &old);
      find_value(now, key, &new);
      if ((pass == 1 && was_given) || strncmp(key.start, prefix, strlen(prefix)) != 0) continue;
      if (old.length != new.length || memcmp(old.start, new.start, old.length) != 0)
        text_append(differences, "  %.*s was %.*s, and is now %.*s\n", QUOTED_WHOLE(key),
                    QUOTED(old), QUOTED(new));
    }
  }
}
