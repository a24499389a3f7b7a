#include "grid/field_registry.h"

void field_registry_add(FieldRegistry *registry, RegisteredField field) {
  LIST_ADD(registry, field);
}

const RegisteredField *field_registry_find(const FieldRegistry *registry, const char *name) {
  for (int64_t n = 0; n < registry->count; n++)
    if (strcmp(registry->items[n].name, name) == 0) return &registry->items[n];
  return NULL;
}

void field_registry_release(FieldRegistry *registry) {
  free(registry->items);
  *registry = (FieldRegistry){0};
}
