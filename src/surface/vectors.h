// Vectors that are passed by value, and small linear systems.
#pragma once

#include "shapes/trimesh.h"

// A loop with little work for each point or triangle is shared among threads from this length on.
enum { POINTS_WORTH_THREADS = 2000 };

INLINE Vertex vertex_of(const double at[AXES]) { return (Vertex){{at[0], at[1], at[2]}}; }

// a + factor b
INLINE Vertex plus(Vertex a, double factor, Vertex b) {
  for (int axis = 0; axis < AXES; axis++) a.at[axis] += factor * b.at[axis];
  return a;
}

INLINE Vertex minus(Vertex a, Vertex b) { return plus(a, -1, b); }
INLINE Vertex times(double factor, Vertex a) { return plus((Vertex){{0}}, factor, a); }
INLINE double inner(Vertex a, Vertex b) { return dot(a.at, b.at); }
INLINE double norm(Vertex a) { return sqrt(inner(a, a)); }

// The unit vector of zero is zero.
INLINE Vertex unit(Vertex a) { return norm(a) > 0 ? times(1 / norm(a), a) : a; }

INLINE Vertex outer(Vertex a, Vertex b) {
  return (Vertex){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                   a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

enum { MOST_UNKNOWNS = 6 };

// The matrix must be symmetric and positive semidefinite.
typedef struct {
  int count;
  double matrix[MOST_UNKNOWNS][MOST_UNKNOWNS], rhs[MOST_UNKNOWNS];
} SmallSystem;

// Adds the equation row . x = value to a least-squares problem.
INLINE void system_add_row(SmallSystem *system, const double *row, double value, double weight) {
  for (int i = 0; i < system->count; i++) {
    system->rhs[i] += weight * row[i] * value;
    for (int j = 0; j < system->count; j++) system->matrix[i][j] += weight * row[i] * row[j];
  }
}

// Solves by Gaussian elimination. An unknown that the equations leave open is 0.
INLINE void system_solve(SmallSystem system, double *solution) {
  for (int k = 0; k < system.count; k++) {
    for (int i = k + 1; i < system.count && system.matrix[k][k] > 0; i++) {
      const double factor = system.matrix[i][k] / system.matrix[k][k];
      for (int j = k; j < system.count; j++) system.matrix[i][j] -= factor * system.matrix[k][j];
      system.rhs[i] -= factor * system.rhs[k];
    }
  }
  for (int i = system.count - 1; i >= 0; i--) {
    for (int j = i + 1; j < system.count; j++) system.rhs[i] -= system.matrix[i][j] * solution[j];
    solution[i] = system.matrix[i][i] > 0 ? system.rhs[i] / system.matrix[i][i] : 0;
  }
}
