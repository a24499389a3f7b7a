// The cell-centred fields of a simulation, by name. The owner of each field adds it, and snapshots,
// slices and run/results.h read it from here. Nothing here is collective.
#pragma once

#include "base/list.h"
#include "grid/field_io.h"

// The name, and the fields that the view points to, must last as long as the registry. The values
// and their halos must be current between steps.
typedef struct {
  const char *name;
  CentredView view;
  bool is_fluid_only; // whether the values in solids are meaningless, so that slices avoid them
} RegisteredField;

// A zeroed registry is empty and ready. Snapshots write their datasets in its order.
typedef LIST_OF(RegisteredField) FieldRegistry;

// Running out of memory is remembered for LIST_CHECK.
void field_registry_add(FieldRegistry *registry, RegisteredField field);

// Returns NULL if there is no such field.
const RegisteredField *field_registry_find(const FieldRegistry *registry, const char *name);

void field_registry_release(FieldRegistry *registry);

// The view of a field that is stored at the cell centres, and written as it is.
INLINE CentredView stored_view(const Field *field) {
  return (CentredView){.kind = CENTRED_SCALAR, .fields = field, .scale = 1};
}
