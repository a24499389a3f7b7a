// Checks the [scalar] sections and the scalars' boundary conditions.
#pragma once

#include "reader/reader.h"

// Refuses a scalar's name that a built-in field or column has.
void reader_check_scalar_names(Reader *reader);

// Checks the scalars and their boundary conditions.
void reader_check_scalars(Reader *reader);
