/* Runs a fuzz target on the files that are named, without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t buffer[1 << 20];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        size_t size = fread(buffer, 1, sizeof buffer, file);
        REQUIRE(feof(file) && size > 0);
        fclose(file);
        /* A copy of just that size, so that AddressSanitizer sees a read past the end. */
        uint8_t *data = malloc(size);
        REQUIRE(data);
        LLVMFuzzerTestOneInput(memcpy(data, buffer, size), size);
        free(data);
    }
    return 0;
}
