// Loads a case from a file or from a string.
#pragma once

#include "case/output_fields.h"

typedef struct {
  // The case file, which must outlast the case. If `text` is set, the file need not exist: the path
  // then only names the case in messages, and gives the folder for relative file names.
  const char *path;
  const char *text;            // the case itself, equal on all ranks, or NULL to read the file
  const char *const *settings; // overrides of the form SECTION.KEY=VALUE, as for --set
  int setting_count;
  const StoredCase *stored; // the stored run that this run starts from, or NULL
  // The names of the constants that are variables (formula/formula.h), in a transient case.
  const char *const *variables;
  int variable_count;
} CaseSource;

// Parses and checks the case, and fills in its defaults. Collective: rank 0 reads the files, and
// all ranks get the same result. Call case_release afterwards, whatever the status.
Status case_load(Case *config, const World *world, const CaseSource *source,
                 FieldNamer *name_fields, Error *error);
