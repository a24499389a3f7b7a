#include "flow/output_fields.h"

static RegisteredField of_velocity(const Flow *flow, Centred kind) {
  return (RegisteredField){.view = {.kind = kind, .fields = flow->solution.variables, .scale = 1}};
}

static RegisteredField of_variable(const Flow *flow, int variable) {
  return (RegisteredField){.name = variable_name(flow->config, variable),
                           .view = flow_view(flow, flow->solution.variables, variable),
                           .is_fluid_only = true};
}

static RegisteredField velocity(const Flow *flow) {
  return (RegisteredField){.view = flow_velocity_view(flow, flow->solution.variables)};
}

static RegisteredField pressure(const Flow *flow) { return of_variable(flow, PRESSURE); }
static RegisteredField vorticity(const Flow *flow) { return of_velocity(flow, CENTRED_VORTICITY); }
static RegisteredField q_criterion(const Flow *flow) { return of_velocity(flow, CENTRED_Q); }

static RegisteredField solid_fraction(const Flow *flow) {
  return (RegisteredField){.view = stored_view(&flow->domain.solid_fraction)};
}

static const struct {
  const char *name;
  RegisteredField (*describe)(const Flow *flow);
} FIELDS[] = {{"velocity", velocity},
              {"pressure", pressure},
              {"vorticity", vorticity},
              {"q_criterion", q_criterion},
              {SOLID_FRACTION_FIELD, solid_fraction}};

void flow_name_fields(const Case *config, Text *names) {
  for (int n = 0; n < COUNT_OF(FIELDS); n++) names_add(names, FIELDS[n].name);
  models_name_fields(config, names);
}

void flow_register_fields(const Flow *flow, FieldRegistry *registry) {
  for (int n = 0; n < COUNT_OF(FIELDS); n++) {
    RegisteredField field = FIELDS[n].describe(flow);
    field.name = FIELDS[n].name;
    field_registry_add(registry, field);
  }
}

Status flow_finish_fields(const Flow *flow, FieldRegistry *registry, Error *error) {
  for (int variable = FLOW_VARIABLES; variable < variable_count(flow->config); variable++)
    field_registry_add(registry, of_variable(flow, variable));
  TRY(LIST_CHECK(registry, error));
  const OutputFields *named = &flow->config->output.fields;
  for (int n = 0; n < named->built_in_count; n++)
    if (!field_registry_find(registry, named->names[n]))
      return FAIL(error, STATUS_SYSTEM, "a model names the field %s, but does not register it",
                  named->names[n]);
  return STATUS_OK;
}
