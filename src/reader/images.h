// The solid that is a voxel image, and the grid that follows from it.
#pragma once

#include "reader/reader.h"

// Whether a [solid] section is meant as an image, by its keys, its shape or its file's name.
bool section_is_image(const Section *section);

// Whether any section is. It may be called before the solids are read.
bool reader_has_image(const Reader *reader);

// Loads the file, whose segmented contents become part of the problem. Collective.
Status reader_load_image(Reader *reader, Solid *solid);

// Fills in what [grid] leaves to the image. The case's image must have been loaded.
Status reader_fit_grid_to_image(Reader *reader);
