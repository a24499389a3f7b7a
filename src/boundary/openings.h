// The faces of the outlets on one level, and the openings that they form. An opening is all of one
// hydrostatic outlet on one face of the box, with every other such part that it touches. The
// hydrostatic head is continuous over an opening.
#pragma once

#include "geometry/cut_cells.h"
#include "grid/point_list.h"

enum { NO_OPENING = -1 };

typedef struct {
  Index3 cell; // inside the box
  int axis, side;
  const Boundary *outlet;
  double area;     // that is open
  int64_t opening; // or NO_OPENING if the outlet gets no head
} OpenFace;

typedef struct {
  int64_t parts[2];
} PartContact;

typedef struct {
  const Case *config;
  const Level *level;
  struct {
    OpenFace *items;
    int64_t count;
  } faces;                       // this rank's
  PointList cells, ghosts;       // inside and outside each of those; the second has values
  LIST_OF(PartContact) contacts; // on this rank, and only on the finest level
  int64_t *parts;                // for each boundary and face of the box, its number or NO_OPENING
  int64_t *opening_of_part;
  int64_t count; // of the parts; an opening has the number of one of its own
} Openings;

// Whether an outlet gets a hydrostatic head. A pressure that is a formula of a coordinate along
// which gravity or the acceleration acts has the head in it already.
bool outlet_is_hydrostatic(const Case *config, const Boundary *boundary);

// For the finest level. Not collective. Call openings_release afterwards, whatever the status.
Status openings_create(Openings *openings, const Level *level, const CutCells *cut_cells,
                       Arena *arena, Error *error);
void openings_release(Openings *openings);

// For a coarser one, whose faces count as wholly open. Not collective.
Status openings_create_coarse(Openings *openings, const Level *level, const Openings *finest,
                              Arena *arena, Error *error);

// Joins the parts that touch, on the finest level. Collective.
void openings_join(const Openings *openings);

// Gives each face its opening, once the parts are joined. Not collective.
void openings_label_faces(const Openings *openings);

// The same parts and openings on a level, with no faces yet. Not collective, nor are the next two.
Openings openings_without_faces(const Openings *finest, const Level *level);

// The part that a face's outlet has on its face of the box, or NO_OPENING.
int64_t openings_part_of(const Openings *openings, const OpenFace *face);

// The centre of a face.
void open_face_position(const Grid *grid, const OpenFace *face, double position[AXES]);
