#include "scalar/sources.h"

Status scalar_sources_add(ScalarSources *sources, ScalarSource source, Error *error) {
  LIST_ADD(&sources->list, source);
  sources->depend_on_solution |= source.depends_on_solution;
  sources->has_renewed_sink |= source.depends_on_solution && source.add_sp;
  return LIST_CHECK(&sources->list, error);
}

void scalar_sources_release(ScalarSources *sources) {
  free(sources->list.items);
  *sources = (ScalarSources){0};
}

void scalar_sources_add_su(const ScalarSources *sources, SourceTreatment treatment,
                           const SourceInput *input, double weight, Field su) {
  for (int64_t n = 0; n < sources->list.count; n++) {
    const ScalarSource *source = &sources->list.items[n];
    if (source->add_su && (source->add_sp ? IMPLICIT_SOURCES : EXPLICIT_SOURCES) == treatment)
      source->add_su(source->self, input, weight, su);
  }
}

void scalar_sources_find_sink(const ScalarSources *sources, const SourceInput *input,
                              const Level *level, Field sink) {
  bool has_sink = false;
  for (int64_t n = 0; n < sources->list.count; n++) {
    const ScalarSource *source = &sources->list.items[n];
    if (!source->add_sp) continue;
    if (!has_sink) level_fill(level, &sink, 1, 0);
    has_sink = true;
    source->add_sp(source->self, input, sink);
  }
  if (has_sink) level_exchange(level, &sink, 1, level->shape.halo_depth);
}
