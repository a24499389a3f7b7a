#include "models/momentum_sources.h"

#define FOR_EACH_SOURCE(source, sources)                                                           \
  for (const MomentumSource *source = (sources)->list.items;                                       \
       source < (sources)->list.items + (sources)->list.count; source++)

Status momentum_sources_add(MomentumSources *sources, MomentumSource source, Error *error) {
  LIST_ADD(&sources->list, source);
  sources->depend_on_time |= source.depends_on_time;
  sources->depend_on_solution |= source.add_su != NULL;
  return LIST_CHECK(&sources->list, error);
}

static bool prescribes_field(const MomentumSources *sources) {
  FOR_EACH_SOURCE(source, sources) {
    const bool *needs = source->needs_field;
    if (source->prescribe && (needs[0] || needs[1] || needs[2])) return true;
  }
  return false;
}

void momentum_sources_finish(MomentumSources *sources, const Level *level, Precision precision) {
  Field *prescribed = sources->prescribed.field;
  if (prescribes_field(sources)) level_fields(level, precision, prescribed, AXES);
  momentum_sources_choose_fields(sources, level, precision, prescribed, sources->total);
}

void momentum_sources_release(MomentumSources *sources) {
  free(sources->list.items);
  *sources = (MomentumSources){0};
}

Status momentum_sources_prescribe(MomentumSources *sources, double time, bool is_first,
                                  Error *error) {
  FOR_EACH_SOURCE(source, sources) {
    if (source->prescribe)
      TRY(source->prescribe(source->self, time, is_first, &sources->prescribed, error));
  }
  return STATUS_OK;
}

static bool adds_along(const MomentumSource *source, int axis) {
  return source->add_su && source->needs_field[axis];
}

// The kernels read all three components or none, so the components without a force share a field
// of zeros.
void momentum_sources_choose_fields(const MomentumSources *sources, const Level *level,
                                    Precision precision, const Field base[AXES],
                                    Field total[AXES]) {
  Field zeros = {0};
  for (int axis = 0; axis < AXES; axis++) {
    bool is_added_to = false;
    FOR_EACH_SOURCE(source, sources) { is_added_to |= adds_along(source, axis); }
    total[axis] = base[axis];
    if (is_added_to) level_cleared_fields(level, precision, &total[axis], 1);
    if (total[axis].count || !sources->depend_on_solution) continue;
    if (!zeros.count) level_cleared_fields(level, precision, &zeros, 1);
    total[axis] = zeros;
  }
}

void momentum_sources_add_su(const MomentumSources *sources, const MomentumInput *input,
                             double weight, const Field base[AXES], const Field total[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    Field from = base[axis];
    FOR_EACH_SOURCE(source, sources) {
      if (!adds_along(source, axis)) continue;
      source->add_su(source->self, input, axis, weight, from, total[axis]);
      from = total[axis];
    }
  }
}
