// The case of a stored run, as its checkpoint has it. Its problem leaves out what was a default
// then, which need not be one now.
#pragma once

#include "base/lookup.h"
#include "base/text.h"

typedef struct {
  Text values; // of the resolved case, in the form of a problem
  Lookup in_case, in_problem;
  bool is_continued; // whether this run goes on from it, and so keeps its defaults
} StoredCase;

// `problem` must outlast it. Call stored_case_release afterwards, whatever the status.
Status stored_case_read(StoredCase *stored, const char *resolved, const char *problem,
                        Error *error);

// The value of a key such as "probe.a.at", or `otherwise` if the stored case has none.
Span stored_case_value(const StoredCase *stored, const char *key, const char *otherwise);

void stored_case_release(StoredCase *stored);
