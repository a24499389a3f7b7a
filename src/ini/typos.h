// Detects common mistakes in typed numbers and lists, which would otherwise be misread or get an
// unhelpful message: decimal commas, semicolons between values, and units. Each refuse_ function
// fails as bad input, with the cause as its message.
#pragma once

#include "formula/formula.h"

// Refuses a comma between digits if the same list, or the same function's arguments, also has
// another separator, as in "2, 1,5".
Status refuse_decimal_commas(Span text, Error *error);

// Refuses a word after a number, as in "2 m/s". In a space-separated list, a constant may follow.
Status refuse_units(Span text, bool is_space_separated, const Constant *constants, Error *error);

// `comment` begins at the ; that ended a value. refuse_words_in_comment refuses it if it continues
// a list of words, of which `chosen` are given already. refuse_formula_in_comment refuses it if it
// reads as a formula.
Status refuse_words_in_comment(Span comment, const char *const *words, const bool *chosen,
                               Error *error);
Status refuse_formula_in_comment(Span comment, const Constant *constants, Error *error);

// Refuses a semicolon within a value, as --set and quotes allow.
Status refuse_semicolons(Span text, Error *error);

// Returns the first of the characters that is outside all brackets, or the end of the text.
const char *find_outside_brackets(Span text, const char *characters);
