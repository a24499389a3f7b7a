// Reads the names of quantities in the formula of a [result].
//
// The names of sections and parts may hold characters that are operators. So a quantity is the
// longest known name that the text begins with, and a.p-b.p is a difference although front-wheel is
// a solid. A name may also stand in quotes. A part is SOLID.PART, or PART alone if nothing else has
// that name.
#pragma once

#include "case/case.h"
#include "ini/name_index.h"

// Set `config`, and zero the rest.
typedef struct {
  Case *config;
  NameIndex owners; // with the results that have been read
  bool has_owners;
  int result_count;
  LIST_OF(ResultQuantity) candidates; // scratch
} QuantityNames;

// An OperandReader, which adds each quantity to those of the case of `names`, a QuantityNames. The
// case must have its surfaces, and its last result must be the one that is being read.
Status quantity_read(void *names, Span text, const Constant *constants, size_t *length,
                     Error *error);

void quantity_names_release(QuantityNames *names);

// The name of the surface, part, slice, probe or result that has the quantity, or "fluid".
const char *quantity_owner_name(const Case *config, ResultQuantity quantity);
