// Reads the text files of a case, and normalises what editors and word processors put into them.
#pragma once

#include "base/arena.h"
#include "base/span.h"
#include "parallel/world.h"

enum { MAX_INPUT_BYTES = 16 << 20 };

// Gives all ranks the file as rank 0 sees it, with UTF-16 turned into UTF-8. Collective. A file
// that cannot be read is bad input.
Status input_read(const World *world, const char *path, Text *text, Error *error);

// Whether a text begins with the byte-order mark of UTF-16.
bool input_is_utf16(const Text *raw);

// Turns such a text into UTF-8, and leaves any other as it is. `path` is only for messages.
Status input_convert_utf16(Text *text, const char *path, Error *error);

// Where one character lies in both forms of a text.
typedef struct {
  const char *typed;
  size_t plain;
} Landmark;

// The text of a file or of a --set option, as typed and normalised.
typedef struct Input {
  const struct Input *earlier;
  const char *typed;
  Span plain; // without a byte-order mark, and with plain line ends, spaces, minus signs and quotes
  Landmark *landmarks; // at even distances in the plain text
} Input;

// Puts a copy of `typed` at the head of the list.
Status input_add(const Input **inputs, const char *typed, Arena *arena, Error *error);

// Maps a part of any input's normalised text back to what was typed.
Span input_as_typed(const Input *inputs, Span plain);

// Returns the first byte that is not UTF-8, or 0.
unsigned char input_foreign_byte(Span text);
