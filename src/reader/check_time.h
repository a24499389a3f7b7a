// Checks the time settings of a case.
#pragma once

#include "reader/reader.h"

// Checks the keys for the start, the time steps and the end of a run.
void reader_check_timing(Reader *reader);
