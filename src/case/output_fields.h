// The fields that `[output] fields` may name. Their owners are in higher layers, so the caller of
// case_load supplies the names.
#pragma once

#include "case/case.h"

// Adds the name of each field that the case can write, except its scalars, with names_add. A scalar
// may not take any of these names. Only the sections before SECTION_OUTPUT have been read, and
// their values may be faulty. --keys passes a zeroed case.
typedef void FieldNamer(const Case *config, Text *names);

// Fills the case's list of output fields, and chooses none of them yet.
Status case_list_output_fields(Case *config, FieldNamer *name_fields, Error *error);

// Says whether snapshots and slices hold the field.
bool case_writes_field(const Case *config, const char *name);
bool case_writes_any_field(const Case *config);

// Says whether a surface is written, at least for the last state. A patch goes with its solid.
bool case_writes_surface(const Case *config, int surface);
bool case_writes_any_surface(const Case *config);
