/* The parts of the probe. Each fills its own fields of a zeroed pp_hardware. */
#pragma once

#include "hardware/probe.h"
#include "hardware/topology.h"

/* Brand, packages, cores and their kinds, peak and memory bandwidth. */
void pp_probe_cores(const struct pp_topology *topology, struct pp_hardware *hardware);

/* GPUs and the interconnect. */
void pp_probe_devices(const struct pp_topology *topology, struct pp_hardware *hardware);
