// The coefficients of Wray's three-stage, third-order Runge-Kutta scheme (A. A. Wray, Minimal
// storage time advancement schemes for spectral methods, NASA Ames, 1990). Its Butcher table is
//
//      0  |
//    8/15 | 8/15
//     2/3 |  1/4   5/12
//    -----+-------------------
//       b |  1/4     0    3/4
//
// For dy/dt = F(y), stage k = 0, 1, 2 takes y_k to y_k+1. Two forms of it are in use:
//
//   momentum:  y_k+1 = y_k + dt (gamma_k F(y_k) + zeta_k F(y_k-1))
//   scalars:   y_k+1 = y_0 + kappa_k (y_1 - y_0) + dt gamma_k F(y_k)
//
// The first form needs least storage. The second has no negative weights, so it keeps bounds.
#pragma once

enum { RK3_STAGES = 3 };

typedef struct {
  double gamma; // the subdiagonal of the Butcher table
  double zeta;  // the change of the weight of F(y_k-1) from the row above
  double kappa; // (1/4) / (8/15), since y_1 - y_0 = (8/15) dt F(y_0)
  double b;     // the weight of F(y_k) in the result of the step
  double end;   // c_k+1: the fraction of the step at which y_k+1 stands
  // (gamma_k c_k + zeta_k c_k-1) / (gamma_k + zeta_k): the fraction of the step at which the
  // stage's pressure is accurate to second order.
  double pressure_time;
} WrayStage;

static const WrayStage WRAY[RK3_STAGES] = {{8.0 / 15, 0, 0, 1.0 / 4, 8.0 / 15, 0},
                                           {5.0 / 12, -17.0 / 60, 15.0 / 32, 0, 2.0 / 3, 5.0 / 3},
                                           {3.0 / 4, -5.0 / 12, 15.0 / 32, 3.0 / 4, 1, 5.0 / 6}};
