/* Reads the dynamic symbols of a program or plugin, without running any of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cli_symbol {
    bool exported;
    bool imported;
    uint32_t word; /* the first four bytes of what an exported symbol names, or 0 */
};

/* All zeros when there is no such symbol, or the file is not ELF of this machine's word size. */
struct cli_symbol cli_symbol_find(const char *path, const char *name);
