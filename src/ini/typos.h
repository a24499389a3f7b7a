// Finds the ways of typing numbers and lists that a case file does not take, and would misread or
// refuse without the cause: decimal commas, semicolons between values, and units. Each function
// fails as bad input, with the cause for a message.
#pragma once

#include "formula/formula.h"

// Refuses a comma between digits where the values of the same list, or the arguments of the same
// function, are also parted in another way, as in "2, 1,5".
Status refuse_decimal_commas(Span text, Error *error);

// Refuses a word after a number, as in "2 m/s". If spaces part the values, a constant may follow.
Status refuse_units(Span text, bool is_parted_by_spaces, const Constant *constants, Error *error);

// `comment` begins at the ; that ended a value. These refuse it if it goes on with a list of words,
// of which `chosen` are there already, or if it has only what a formula could hold.
Status refuse_words_in_comment(Span comment, const char *const *words, const bool *chosen,
                               Error *error);
Status refuse_formula_in_comment(Span comment, const Constant *constants, Error *error);

// Refuses a semicolon within a value, as --set and quotes allow.
Status refuse_semicolons(Span text, Error *error);

// The first of the characters that is outside all brackets, or the end.
const char *find_outside_brackets(Span text, const char *characters);
