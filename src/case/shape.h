// A shape, as the case file describes it. src/shapes/body.c has the geometry of each kind.
#pragma once

#include "case/image.h"
#include "formula/formula.h"

typedef enum {
  SHAPE_SPHERE,
  SHAPE_CYLINDER,
  SHAPE_BOX,
  SHAPE_FORMULA,
  SHAPE_STL,
  SHAPE_VOXELS,
  SHAPE_KINDS
} ShapeKind;

// What becomes of the open shells of a mesh. The six faces of the box follow from FILL_FACES on.
typedef enum { FILL_AUTO, FILL_NONE, FILL_CAP, FILL_FACES } SheetFill;

// What a shell of an inverted mesh is, if it passes through the wall of a larger one.
typedef enum { OVERLAP_AUTO, OVERLAP_SOLID, OVERLAP_FLUID } Overlap;

typedef enum { MIRROR_AUTO, MIRROR_NO } Mirror;

typedef struct {
  double corner[3][AXES];
  int part; // its index in the shape's parts, or 0 if there are none
} Triangle;

// A named part of a file: an STL solid, or an OBJ group or object.
typedef struct {
  const char *name; // any printable UTF-8, and unique in its file
} ShapePart;

// What src/shapes/body.c keeps of a mesh that it has prepared, until the case is released.
typedef struct {
  struct KeptBody *kept; // or NULL
  void (*release)(struct KeptBody *kept);
} BodyCache;

// The members of the other kinds are zero, or have their defaults.
typedef struct {
  ShapeKind kind;
  double center[AXES], radius; // of a sphere or a cylinder
  int axis;                    // of a cylinder
  double length;               // of a cylinder; 0 if it is infinite
  double min[AXES], max[AXES]; // of a box, or of an image once it is loaded
  Formula *level_set;          // of a formula: negative inside
  const char *file;            // of a mesh or an image
  double scale, rotate[AXES], translate[AXES];
  SheetFill fill;
  Overlap overlap;
  double voxel_size, threshold; // these and the next four are of an image
  int64_t voxels[AXES];         // 0 if they are not given
  ByteOrder byte_order;
  Mirror mirror;
  Image image;

  const Triangle *triangles; // of the file, after scaling, rotation and translation
  int64_t triangle_count;
  BodyCache *cache; // only of a solid's file
  struct {
    const ShapePart *items;
    int count; // 0 if the file names nothing; else each triangle has a part
  } parts;
  bool has_given_box; // whether the user has sized the box, which then shows the unit of length
  // The middle of the bounding box, or 0 for a level set. A point belongs to the periodic image
  // whose middle is nearest.
  double middle[AXES];
} Shape;

// The likeliest cure for a solid from a file that is not where the user meant it to be.
#define STL_SCALE_HINT "For a file in millimetres, set scale = 0.001"

// Whether `min` and `max` are the shape's bounds.
INLINE bool shape_has_corners(const Shape *shape) {
  return shape->kind == SHAPE_BOX || shape->kind == SHAPE_VOXELS;
}

// The extent of a level set is unknown.
INLINE bool shape_has_bounds(const Shape *shape) { return !shape->level_set; }
