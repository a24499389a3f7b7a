// The state that the stages of case_load share. Mistakes in the input become diagnostics, so a
// stage fails only for lack of memory.
#pragma once

#include "case/output_fields.h"
#include "ini/document.h"
#include "ini/input.h"
#include "ini/quantity_names.h"

// The relative rounding error that is allowed in a value that should be zero, or lie on a face.
#define NEGLIGIBLE 1e-9

typedef struct {
  Case *config;
  const World *world;
  FieldNamer *name_fields;
  const StoredCase *stored; // or NULL
  const Input *inputs;      // the file and the settings
  Arena arena;              // for the texts of the inputs
  Document document;
  Diagnostics diagnostics;
  const Constant *constants;
  const char *const *variables; // as in CaseSource
  int variable_count;
  QuantityNames *quantities;    // only while the results are read
  bool is_valid[SECTION_KINDS]; // no section of this kind has a diagnostic
  bool has_valid_choice;        // the deciding key of the present section is valid
  bool must_match_stored;       // the present key is in the problem of a continued run
  // Where the turbulence model belongs in the resolved case and the problem, once it is chosen.
  size_t model_in_resolved, model_in_problem;
  Error *error;
} Reader;

// Returns the section of this kind and name, or NULL.
const Section *reader_section(const Reader *reader, SectionKind kind, const char *name);

// Adds a diagnostic about a key, at the key's line or else at its section's.
void reader_error(Reader *reader, const Section *section, const char *key, const char *format, ...)
    PRINTF_LIKE(4);

// Adds a diagnostic about `second` if both keys are given.
void reader_refuse_both(Reader *reader, const Section *section, const char *first,
                        const char *second);

// Makes the order of the sections of a named kind part of the problem.
void reader_record_order(Reader *reader, SectionKind kind);
