#include "case/output_fields.h"

#include "base/files.h"

static Status copy_names(Case *config, const Text *built_in, Error *error) {
  OutputFields *fields = &config->output.fields;
  *fields = (OutputFields){0};
  TRY(text_check(built_in, error));
  FOR_EACH_NAME(name, built_in) fields->built_in_count++;
  const int count = fields->built_in_count + config->scalars.count;
  TRY_ALLOC(&config->arena, fields->is_chosen, count, error);
  fields->names = (const char **)arena_alloc(&config->arena, count + 1, sizeof(char *), error);
  if (!fields->names) return STATUS_SYSTEM;
  FOR_EACH_NAME(name, built_in) {
    fields->names[fields->count] = arena_string(&config->arena, name, strlen(name), error);
    if (!fields->names[fields->count++]) return STATUS_SYSTEM;
  }
  for (int n = 0; n < config->scalars.count; n++)
    fields->names[fields->count++] = config->scalars.items[n].name;
  return STATUS_OK;
}

Status case_list_output_fields(Case *config, FieldNamer *name_fields, Error *error) {
  Text built_in = {0};
  name_fields(config, &built_in);
  const Status status = copy_names(config, &built_in, error);
  text_release(&built_in);
  return status;
}

bool case_writes_field(const Case *config, const char *name) {
  const OutputFields *fields = &config->output.fields;
  for (int n = 0; n < fields->count; n++)
    if (fields->is_chosen[n] && strcmp(fields->names[n], name) == 0) return true;
  return false;
}

bool case_writes_any_field(const Case *config) {
  for (int n = 0; n < config->output.fields.count; n++)
    if (config->output.fields.is_chosen[n]) return true;
  return false;
}

bool case_writes_surface(const Case *config, int surface) {
  const Solid *solid = config->surfaces.items[surface].solid;
  if (!solid) return false;
  return config->output.surfaces ? config->output.surfaces[solid - config->solids.items]
                                 : solid->shape.kind != SHAPE_VOXELS;
}

bool case_writes_any_surface(const Case *config) {
  for (int n = 0; n < config->surfaces.count; n++)
    if (case_writes_surface(config, n)) return true;
  return false;
}
