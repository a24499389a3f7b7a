#include "case/case.h"

#include "base/files.h"
#include "case/input.h"
#include "case/precision.h"
#include "case/reader.h"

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
  const Case *config = reader->config;
  TRY(reader_cross_check(reader));
  TRY(diagnostics_status(&reader->diagnostics, reader->error));
  if (config->solver.precision == PRECISION_SINGLE) adapt_to_precision(reader->config);
  reader->config->pressure_offset = choose_pressure_offset(config);
  TRY(text_check(&config->resolved, reader->error));
  TRY(text_check(&config->problem, reader->error));
  TRY(text_check(&config->former_defaults, reader->error));
  TRY(text_check(&config->inputs, reader->error));
  return text_check(&config->warnings, reader->error);
}

Status case_load(Case *config, const World *world, const char *path, const char *const *settings,
                 int setting_count, const StoredCase *stored, Error *error) {
  *config = (Case){.path = path};
  names_add(&config->inputs, path);
  Reader reader = {.config = config,
                   .world = world,
                   .stored = stored,
                   .diagnostics = {.path = path},
                   .error = error};
  reader.document =
      (Document){.diagnostics = &reader.diagnostics, .arena = &config->arena, .error = error};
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

void case_release(Case *config) {
  formulas_release(config->formulas);
  text_release(&config->resolved);
  text_release(&config->problem);
  text_release(&config->former_defaults);
  text_release(&config->warnings);
  text_release(&config->inputs);
  arena_release(&config->arena);
  *config = (Case){0};
}
