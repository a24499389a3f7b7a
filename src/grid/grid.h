// The global Cartesian grid, a tensor product of the node coordinates along each axis. Variables
// are staggered (Harlow & Welch 1965): pressure and scalars at cell centres, velocities on faces.
#pragma once

#include "base/box.h"
#include "base/text.h"

typedef struct {
  int64_t cells;
  double *nodes; // cells + 1 increasing coordinates
  bool periodic;
} GridAxis;

typedef struct {
  GridAxis axis[AXES];
} Grid;

INLINE Box grid_box(const Grid *grid) {
  const Box box = {{0, 0, 0}, {grid->axis[0].cells, grid->axis[1].cells, grid->axis[2].cells}};
  return box;
}

double grid_volume(const Grid *grid);

// The shortest and the longest side, leaving out flat axes unless all are flat.
double grid_shortest_side(const Grid *grid);
double grid_longest_side(const Grid *grid);
double grid_widest_cell(const Grid *grid);

// The sum of 1 / h_min^2 over the axes that are not flat. Times nu dt, it is the diffusion number.
double grid_stiffness(const Grid *grid);

// The indices at which a variable is stored: the cells for NO_AXIS, or the faces normal to the axis
// `staggered`. Face n is the low face of cell n, and a non-periodic axis has one more face than
// cells. WITH_BOUNDARY covers a variable of either kind together with its boundary values.
enum { WITH_BOUNDARY = AXES };
Box grid_points(const Grid *grid, int staggered);

// The coordinates of a cell centre or face centre, and the size of its control volume.
void grid_position(const Grid *grid, const int64_t at[AXES], int staggered, double position[AXES]);
double grid_control_volume(const Grid *grid, const int64_t at[AXES], int staggered);

// Appends "(x, y, z)", the centre of the cell at a box_position.
void grid_append_cell(const Grid *grid, int64_t position, Text *text);

// The area of a cell's faces that are normal to an axis.
double grid_face_area(const Grid *grid, const int64_t at[AXES], int axis);

// The Laplacian's coefficient from a face to its neighbour inside the box, or else 0.
double grid_neighbour_coeff(const Grid *grid, const int64_t at[AXES], int staggered, int axis,
                            int side);

INLINE double axis_length(const GridAxis *axis) {
  return axis->nodes[axis->cells] - axis->nodes[0];
}

double axis_thinnest(const GridAxis *axis);

// A flat axis has one periodic cell, as in a 2D case. Nothing varies along it, so it needs no halo.
INLINE bool axis_is_flat(const GridAxis *axis) { return axis->periodic && axis->cells == 1; }

// Wraps an index into the range of a periodic axis. On other axes the index is unchanged.
INLINE int64_t axis_wrap(const GridAxis *axis, int64_t index) {
  return axis->periodic && (index < 0 || index >= axis->cells) ? wrap_int(index, axis->cells)
                                                               : index;
}

// The cell that holds a coordinate, or the nearest one.
int64_t axis_cell_at(const GridAxis *axis, double position);

// A node of a periodic axis, with any index.
double periodic_node(const GridAxis *axis, int64_t node);

// The next three functions accept any index. A periodic axis repeats. Otherwise the ghost cells
// have zero width, so their centres lie on the boundary.
static inline double axis_width(const GridAxis *axis, int64_t cell) {
  const int64_t inside = axis_wrap(axis, cell);
  return inside < 0 || inside >= axis->cells ? 0 : axis->nodes[inside + 1] - axis->nodes[inside];
}

static inline double axis_node(const GridAxis *axis, int64_t node) {
  if (axis->periodic && node != axis->cells) return periodic_node(axis, node);
  return axis->nodes[min_int(max_int(node, 0), axis->cells)];
}

static inline double axis_centre(const GridAxis *axis, int64_t cell) {
  return 0.5 * (axis_node(axis, cell) + axis_node(axis, cell + 1));
}

// Where a variable is stored along the axis: on the node if it is staggered, or at the centre.
static inline double axis_position(const GridAxis *axis, int64_t index, bool staggered) {
  return staggered ? axis_node(axis, index) : axis_centre(axis, index);
}

// The distance between the cell centres on the two sides of a node.
static inline double axis_gap(const GridAxis *axis, int64_t node) {
  return 0.5 * (axis_width(axis, node - 1) + axis_width(axis, node));
}

// The two points of a linear interpolation along one axis. at[0] belongs to the cell that contains
// the coordinate, and `fraction` is the weight of at[1].
typedef struct {
  int64_t at[2];
  double fraction;
} Bracket;

// Between the last cell centre and a boundary, the bracket extrapolates. On a periodic axis, at[1]
// may be a periodic image.
Bracket axis_bracket(const GridAxis *axis, double position, bool staggered);

// Gives the indices of one corner of a trilinear interpolation, and returns its weight.
enum { CORNERS = 1 << AXES };
double brackets_corner(const Bracket brackets[AXES], int corner, int64_t at[AXES]);
