#include "run/results.h"

static Status download(const Level *level, CentredView view, int staggered, HostField *field,
                       Arena *arena, Error *error) {
  *field = (HostField){.box = level_points(level, staggered),
                       .staggered = staggered,
                       .components = centred_components(view.kind)};
  TRY_ALLOC(arena, field->values, box_cells(field->box) * field->components, error);
  if (view.fields->count == 0) return STATUS_OK; // The case does not have the field, so it is zero.
  field_download_centred(level, view, field->box, PRECISION_DOUBLE, field->values);
  return device_status(level->device, error);
}

Status results_read_field(Simulation *simulation, const char *name, HostField *field, Arena *arena,
                          Error *error) {
  const Flow *flow = &simulation->flow;
  const RegisteredField *registered = field_registry_find(&simulation->storage.fields, name);
  if (registered)
    return download(&flow->domain.level, registered->view, NO_AXIS, field, arena, error);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    if (strcmp(name, variable_name(flow->config, variable)) == 0)
      return download(&flow->domain.level, flow_view(flow, flow->solution.variables, variable),
                      staggering_of(variable), field, arena, error);
  return FAIL(error, STATUS_BAD_INPUT, "%s has no field '%s'", flow->config->path, name);
}

Status results_read_load(const Simulation *simulation, const char *surface, Load *load,
                         Error *error) {
  const Case *config = &simulation->config;
  const Flow *flow = &simulation->flow;
  for (int n = 0; n < config->surfaces.count; n++) {
    if (strcmp(surface, config->surfaces.items[n].name) != 0) continue;
    *load = *loads_measure(&simulation->loads, n, flow->solution.variables);
    return flow_agree(flow, STATUS_OK, error);
  }
  return FAIL(error, STATUS_BAD_INPUT, "%s has no boundary or solid '%s'", config->path, surface);
}
