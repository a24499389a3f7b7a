// The output fields of the flow itself. A model names and registers its own; see models/model.h.
#pragma once

#include "flow/flow.h"

// The FieldNamer for case_load and --keys. It gives the flow's names, and then the models'.
void flow_name_fields(const Case *config, Text *names);

// Registers the velocity, the pressure, their derived fields and the solid fraction.
void flow_register_fields(const Flow *flow, FieldRegistry *registry);

// Registers the variable of each transport equation. It comes last, and fails if a field that the
// case may name is missing from the registry.
Status flow_finish_fields(const Flow *flow, FieldRegistry *registry, Error *error);
