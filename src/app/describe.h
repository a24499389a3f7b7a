// Tells the user about a run. Only describe_check is collective.
#pragma once

#include "app/run.h"

// What was understood, where it runs, and what it starts from.
void describe_start(const Run *run);

// For --check: the resolved case, its cells and its memory.
void describe_check(const Run *run, MemoryNeed need);

// Instead, for a run that had nothing left to do.
void describe_complete(const Run *run);

void describe_progress(const Run *run);

// How it ended, and what was written.
void describe_end(const Run *run);
