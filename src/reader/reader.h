// What the stages of case_load share. Faults of the input become complaints, so a stage fails only
// for lack of memory.
#pragma once

#include "case/output_fields.h"
#include "ini/document.h"
#include "ini/input.h"

// What rounding may leave of a value that is meant to be zero, or on a face.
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
  bool is_sound[SECTION_KINDS]; // no section of the kind had a complaint
  bool is_decided;              // the section being read has a sound deciding key
  bool is_settled;              // the key being read is in the problem of a run that goes on
  Error *error;
} Reader;

// Fills each section's settings from its keys, and writes the resolved and problem texts.
Status reader_fill_settings(Reader *reader);

// The settings of a section that the file does not have.
Status reader_fill_defaults(Reader *reader, SectionKind kind, void *settings);

// The section that has these settings, or NULL if there is none.
const Section *reader_section(const Reader *reader, SectionKind kind, const char *name);

// About a key, at its line, or else at its section's.
void reader_error(Reader *reader, const Section *section, const char *key, const char *format, ...)
    PRINTF_LIKE(4);

// Complains about the second key if both are given.
void reader_refuse_both(Reader *reader, const Section *section, const char *first,
                        const char *second);

// Makes the order of the sections of a named kind part of the problem.
void reader_record_order(Reader *reader, SectionKind kind);

// The part of reader_cross_check that is about the start, the steps and the end.
void reader_check_timing(Reader *reader);

// Refuses names that the results could not tell from others.
void reader_check_scalar_names(Reader *reader);

// Refuses names that would give a table the same column twice.
void reader_check_columns(Reader *reader);

// The part of reader_cross_check that is about the scalars and their conditions.
void reader_check_scalars(Reader *reader);

// The part that gives each face of the box its boundaries, and lists the surfaces.
Status reader_assign_faces(Reader *reader);

// Checks the solids' sections, and reads their files. Collective.
Status reader_load_solids(Reader *reader);

// Places the nodes. Collective.
Status reader_build_grid(Reader *reader);

// Checks the settings against each other and the grid, and derives what follows from them.
Status reader_cross_check(Reader *reader);
