#include "case/case.h"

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
