// The schema of a case file: every section and key. Parsing, defaults, --keys and the manual all
// follow from the tables in keys.c.
#pragma once

#include "case/case.h"

// Sections are read in this order, so a section may depend only on those before it.
typedef enum {
  SECTION_TABLE,
  SECTION_CONSTANTS,
  SECTION_SOLVER,
  SECTION_GRID,
  SECTION_FLUID,
  SECTION_INITIAL,
  SECTION_SCALAR,
  SECTION_BOUNDARY,
  SECTION_SOLID,
  SECTION_ZONE,
  SECTION_OUTPUT,
  SECTION_CHECKPOINT,
  SECTION_PROBE,
  SECTION_LINE,
  SECTION_SLICE,
  SECTION_STATISTICS,
  SECTION_RESULT, // the last; it is read when the case has its surfaces
  SECTION_KINDS,
} SectionKind;

typedef enum {
  VALUE_NUMBER,  // double
  VALUE_INTEGER, // int64_t
  VALUE_FORMULA, // Formula *
  VALUE_CHOICE,  // an enum
  VALUE_SET,     // a bool for each word
  VALUE_SPACING, // Spacing
  VALUE_PATH,    // const char *
  VALUE_NAME,    // const char *: any text, as it was typed
} ValueType;

typedef struct {
  double least, most;
  bool open; // whether the ends are excluded
} Range;

typedef struct {
  const char *name;
  ValueType type;
  size_t offset; // in the section's settings
  bool is_vector;
  bool allows_one;          // one item may stand for all three of a vector
  bool no_space, no_time;   // what a formula may not use
  const Range *range;       // of a number or integer; NULL for any
  const char *const *words; // of a choice or set, ended by NULL
  const char *synonym[2];   // of a choice: a further word, and the one of `words` that it means
  const char *implied[2];   // another key, and the value that this one has if only that is given
  const char *fallback;     // the default, as a user would write it
  const char *formerly; // the behaviour of runs from before this key existed, if not the default
  const char *formerly_with; // if set, `formerly` concerns only runs with that key in their problem
  bool is_required;
  bool is_adjustable; // it may change when a run is continued, so it is not in the problem
  bool needs_time;    // it applies only to transient runs
  bool is_per_scalar; // it is written KEY.SCALAR, and fills an array over the scalars
  bool allows_auto;   // a component may be `auto`, which is NaN, or 0 for an integer
  bool lists_fields;  // it is the set of OutputFields, whose default includes all scalars
  bool lists_solids;  // it is a set of the solids, for which an array is allocated
  unsigned only_for;  // a bit for each choice of the deciding key that it applies to; 0 for all
  const char *meaning;
} Key;

typedef struct {
  const char *name;
  bool is_named;
  size_t offset; // in the Case: of its settings or, if it is named, of their NAMED_LIST
  size_t size;   // of its settings
  const Key *keys;
  int key_count;
  const char *deciding_key; // a choice that decides which of the keys after it apply
  bool is_adjustable;       // whether all of its keys are adjustable
  bool is_optional;         // without the section, its defaults do not apply
  const char *meaning;
} SectionType;

const SectionType *section_type(SectionKind kind);

const char *face_name(int axis, int side);
const char *convection_name(Convection convection);
const char *turbulence_name(Turbulence turbulence);
const char *rheology_name(RheologyKind kind);
const char *shape_name(ShapeKind shape);

// Appends every key with its default and meaning, as Markdown tables that also read well as text.
// `field_names` comes from a FieldNamer.
void keys_describe(const Text *field_names, Text *text);
