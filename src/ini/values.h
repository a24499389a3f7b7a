// Parses the text of one key into its typed value, and formats the value as text again.
#pragma once

#include "case/keys.h"
#include "ini/input.h"

typedef struct {
  FormulaScope scope;     // the variables and constants that a formula may use
  const char *origin;     // the key's place in the input, for the messages of formulas
  const char *folder;     // that relative paths start from
  const Input *inputs;    // the inputs that the text may come from
  Span comment;           // that follows the text on its line, from its # or ;
  bool must_match_stored; // it must equal a continued run's value, so it cannot be ambiguous
} ValueContext;

// `value` points at the key's member in its settings. For bad input the message holds only the
// cause, and the caller adds the place.
Status value_parse(const Key *key, Span text, const ValueContext *context, void *value,
                   Error *error);

// Appends a value's canonical text, which parses to that value again in a case file in `folder`.
void value_append(const Key *key, const void *value, const char *folder, Text *text);
