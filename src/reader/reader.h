// The state and the stages of case_load. Mistakes in the input become diagnostics, so a stage fails
// only for lack of memory.
#pragma once

#include "case/output_fields.h"
#include "ini/document.h"
#include "ini/input.h"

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
  bool is_valid[SECTION_KINDS]; // no section of this kind has a diagnostic
  bool has_valid_choice;        // the deciding key of the present section is valid
  bool must_match_stored;       // the present key is in the problem of a continued run
  Error *error;
} Reader;

// Fills each section's settings from its keys, and writes the resolved and problem texts.
Status reader_fill_settings(Reader *reader);

// Fills the settings of a section that the file does not have.
Status reader_fill_defaults(Reader *reader, SectionKind kind, void *settings);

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

// Checks the keys for the start, the time steps and the end of a run.
void reader_check_timing(Reader *reader);

// Refuses a scalar's name that a built-in field or column has.
void reader_check_scalar_names(Reader *reader);

// Refuses names that would give a table the same column twice.
void reader_check_columns(Reader *reader);

// Checks the scalars and their boundary conditions.
void reader_check_scalars(Reader *reader);

// Assigns the patches to the faces of the box, and lists the surfaces.
Status reader_assign_faces(Reader *reader);

// Checks the solids' sections, and reads their files. Collective.
Status reader_load_solids(Reader *reader);

// Places the grid's nodes. Collective.
Status reader_build_grid(Reader *reader);

// Checks the settings against each other and the grid, and derives what follows from them.
Status reader_cross_check(Reader *reader);
