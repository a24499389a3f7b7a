// Tells the user about the course of a run. Only describe_check is collective.
#pragma once

#include "app/run.h"

// Prints the overview of the case, and the checkpoint that the run starts from.
void describe_start(const Run *run);

// Replaces describe_start for a run that has nothing left to do.
void describe_complete(const Run *run);

// Prints the resolved case, its grid and its memory, for --check.
Status describe_check(const Run *run, MemoryNeed need, Error *error);

void describe_progress(const Run *run);

// Prints how the run ended, the forces on its first solids, and the files that it wrote.
void describe_end(const Run *run);
