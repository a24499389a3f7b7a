#include "case/case.h"

#include "base/files.h"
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
  TRY(text_check(&spec->former_defaults, reader->error));
  TRY(text_check(&spec->inputs, reader->error));
  return text_check(&spec->warnings, reader->error);
}

Status case_load(Case *spec, const World *world, const char *path, const char *const *settings,
                 int setting_count, const StoredCase *stored, Error *error) {
  *spec = (Case){.path = path};
  names_add(&spec->inputs, path);
  Reader reader = {
      .spec = spec, .world = world, .stored = stored, .complaints = {.path = path}, .error = error};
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
  lookup_release(&reader.document.by_title);
  arena_release(&reader.arena);
  return status;
}

void case_release(Case *spec) {
  formulas_release(spec->formulas);
  text_release(&spec->resolved);
  text_release(&spec->problem);
  text_release(&spec->former_defaults);
  text_release(&spec->warnings);
  text_release(&spec->inputs);
  arena_release(&spec->arena);
  *spec = (Case){0};
}
