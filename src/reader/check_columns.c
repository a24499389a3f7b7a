#include "reader/check_columns.h"

#include <math.h>

#include "base/files.h"

static bool is_variable(const Case *config, const char *name) {
  for (int n = 0; n < config->scalars.count; n++)
    if (strcmp(name, config->scalars.items[n].name) == 0) return true;
  return strlen(name) == 1 && strchr("uvwp", name[0]);
}

// The scalar is HEAD_VARIABLE, so at a probe P it has the column of VARIABLE at the probe P_HEAD.
static void check_probes(Reader *reader, const char *scalar, Span head) {
  const Case *config = reader->config;
  for (int n = 0; n < config->probes.count; n++) {
    const char *name = config->probes.items[n].name;
    const Section *other =
        reader_section(reader, SECTION_PROBE, path_of("%s_%.*s", name, QUOTED_WHOLE(head)).text);
    if (other && section_is_given(other))
      diagnostics_add(
          &reader->diagnostics, other->line,
          "[probe %s]: it would share the column %s_%s with [scalar %s] at [probe %s]; rename "
          "one of them",
          other->name, name, scalar, scalar, name);
  }
}

// The statistics call the covariances of T uT, vT, wT and TT.
static bool is_covariance_of(const char *name, const char *scalar) {
  const size_t length = strlen(scalar);
  return (strchr("uvw", name[0]) && strcmp(name + 1, scalar) == 0) ||
         (strncmp(name, scalar, length) == 0 && strcmp(name + length, scalar) == 0);
}

// Only a mean or a variance can clash with a covariance, since the scalars' names are distinct.
static void check_statistics(Reader *reader, const char *scalar) {
  const Case *config = reader->config;
  const Path variance = path_of("%s%s", scalar, scalar);
  for (int n = 0; n < config->scalars.count; n++) {
    const char *other = config->scalars.items[n].name;
    const bool has_mean = is_covariance_of(scalar, other);
    if (other == scalar || !(has_mean || is_covariance_of(variance.text, other))) continue;
    diagnostics_add(&reader->diagnostics, reader_section(reader, SECTION_SCALAR, scalar)->line,
                    "[scalar %s]: the statistics have %s%s for a covariance of another scalar",
                    scalar, has_mean ? "this name" : "the name ", has_mean ? "" : variance.text);
    return;
  }
}

void reader_check_columns(Reader *reader) {
  const Case *config = reader->config;
  for (int n = 0; n < config->scalars.count; n++) {
    const char *scalar = config->scalars.items[n].name;
    for (const char *joint = strchr(scalar, '_'); joint; joint = strchr(joint + 1, '_'))
      if (is_variable(config, joint + 1)) check_probes(reader, scalar, span_between(scalar, joint));
    if (isfinite(config->statistics.start)) check_statistics(reader, scalar);
  }
}
