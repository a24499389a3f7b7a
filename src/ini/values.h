// Turns the text of one key into its value, and back.
#pragma once

#include "case/keys.h"
#include "ini/input.h"

typedef struct {
  FormulaScope scope;  // as for a key that takes formulas
  const char *origin;  // for formulas to remember
  const char *folder;  // what a relative path starts from
  const Input *inputs; // that the text may be from
  Span comment;        // that follows the text on its line, from its # or ;
  bool is_settled;     // it must match a stored run's value, so nothing in it is ambiguous
} ValueContext;

// `value` points at the key's place in its settings. Bad input has only the cause for a message.
Status value_parse(const Key *key, Span text, const ValueContext *context, void *value,
                   Error *error);

// Equal values give equal texts, which parse to those values in a case file in `folder`.
void value_append(const Key *key, const void *value, const char *folder, Text *text);
