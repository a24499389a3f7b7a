#pragma once

#define FLOWSOLVE_VERSION "0.1.0"
