// Parses the keys of a case into its sections' settings.
#pragma once

#include "reader/reader.h"

// Fills the settings of the tables, whose files must be loaded before any formula is read.
Status reader_fill_tables(Reader *reader);

// Fills each other section's settings from its keys, and writes the resolved and problem texts.
Status reader_fill_settings(Reader *reader);

// Fills the settings of a section that the file does not have.
Status reader_fill_defaults(Reader *reader, SectionKind kind, void *settings);

// Reads the [result] sections, which reader_fill_settings leaves out. The case must have its
// surfaces.
Status reader_fill_results(Reader *reader);
