// The case of a stored run, read from its checkpoint. The stored problem omits the values that were
// defaults at the time, and the defaults may have changed since.
#pragma once

#include "base/lookup.h"
#include "base/text.h"

typedef struct {
  Text values; // the resolved case, as lines of "section.key = value"
  Lookup in_case, in_problem;
  bool is_continued; // whether this run continues it, and so keeps its defaults
} StoredCase;

// `problem` must outlast the result. Call stored_case_release afterwards, whatever the status.
Status stored_case_read(StoredCase *stored, const char *resolved, const char *problem,
                        Error *error);

// The value of a key such as "probe.a.at", or `otherwise` if the stored case has none.
Span stored_case_value(const StoredCase *stored, const char *key, const char *otherwise);

void stored_case_release(StoredCase *stored);
