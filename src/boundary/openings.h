// The outlet faces of one level, grouped into openings. A part is one hydrostatic outlet on one
// face of the box, and an opening is a connected set of parts. The hydrostatic head is continuous
// over an opening.
#pragma once

#include "geometry/cut_cells.h"
#include "grid/point_list.h"

enum { NO_OPENING = -1 };

typedef struct {
  Index3 cell; // inside the box
  int axis, side;
  const Boundary *outlet;
  double area;     // of the open part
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
  PointList cells, ghosts;       // the cells inside and outside each face; `ghosts` has values
  LIST_OF(PartContact) contacts; // on this rank, and only on the finest level
  int64_t *parts;                // the part of each patch on each face of the box, or NO_OPENING
  int64_t *opening_of_part;
  int64_t count; // of the parts; an opening takes the number of one of its parts
} Openings;

// Whether an outlet gets a hydrostatic head. If its pressure depends on a coordinate along which
// gravity or the acceleration acts, that pressure is taken to include the head.
bool outlet_is_hydrostatic(const Case *config, const Boundary *boundary);

// Lists the faces of the finest level. Not collective. Call openings_release afterwards, whatever
// the status.
Status openings_create(Openings *openings, const Level *level, const CutCells *cut_cells,
                       Arena *arena, Error *error);
void openings_release(Openings *openings);

// Lists the faces of a coarse level, which count as fully open. Not collective.
Status openings_create_coarse(Openings *openings, const Level *level, const Openings *finest,
                              Arena *arena, Error *error);

// Joins the parts that touch, on the finest level. Collective.
void openings_join(const Openings *openings);

// Gives each face its opening, once the parts are joined. Not collective.
void openings_label_faces(const Openings *openings);

// Returns the finest level's parts and openings for another level, with no faces. Not collective.
Openings openings_without_faces(const Openings *finest, const Level *level);

// Returns the part that a face belongs to, or NO_OPENING. Not collective.
int64_t openings_part_of(const Openings *openings, const OpenFace *face);

// Finds the centre of a face. Not collective.
void open_face_position(const Grid *grid, const OpenFace *face, double position[AXES]);
