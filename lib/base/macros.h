#pragma once

#include <sys/param.h> /* MIN, MAX, howmany and roundup */

#define PP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A three-way comparison that cannot overflow. */
#define PP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
