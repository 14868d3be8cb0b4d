/* An analysis as a picture: t^2 E and W with their error bands and crossings, the history and
 * histogram of Q, and the warnings. */
#ifndef LIB_SCALE_PLOT_H
#define LIB_SCALE_PLOT_H

#include "lib/scale/analysis.h"

/* An SVG document, for the caller to free. `charge` names the column that was used. */
char *plot_of(const struct analysis *analysis, const char *charge);

#endif
