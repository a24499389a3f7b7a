// Assigns the boundary patches to the faces of the box, checks them, and lists the case's surfaces.
#pragma once

#include "reader/reader.h"

// Assigns the patches to the faces of the box, and lists the surfaces.
Status reader_assign_faces(Reader *reader);
