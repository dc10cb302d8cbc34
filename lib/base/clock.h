/* Time for deadlines and durations, which setting the date does not disturb. */
#pragma once

/* Seconds since some moment in the past. */
double pp_clock_now(void);

/* Returns at once for a time that is not positive, and early after a signal's handler. */
void pp_clock_pause(double seconds);
