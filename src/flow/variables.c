#include "flow/variables.h"

#include "grid/state.h"

const char *variable_name(const Case *config, int variable) {
  static const char *const NAMES[FLOW_VARIABLES] = {"u", "v", "w", "p"};
  return variable < FLOW_VARIABLES ? NAMES[variable]
                                   : config->equations.items[variable - FLOW_VARIABLES].name;
}

double variable_offset(const Case *config, int variable) {
  if (variable < AXES) return 0;
  return variable == PRESSURE ? config->pressure_offset
                              : config->equations.items[variable - FLOW_VARIABLES].offset;
}

Path variable_entry(const Case *config, int variable, const char *kind) {
  const char *name = variable_name(config, variable);
  if (variable >= FLOW_VARIABLES)
    return path_of(SCALAR_STATE "%s%s%s", name, kind ? "." : "", kind ? kind : "");
  return kind ? path_of("%s_%s", kind, name) : path_of("%s", name);
}
