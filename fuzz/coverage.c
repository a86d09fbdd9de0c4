/* Counts the edges that one input takes through code compiled with -fsanitize-coverage=trace-pc. */
#include <stdint.h>
#include <string.h>

#define SLOTS (1 << 16)

static uint8_t hits[SLOTS], seen[SLOTS];
static uint32_t previous;
extern const char __ehdr_start; /* where the linker put this library's first byte */
uint8_t reached[1 << 24];       /* by address in the library */

void __sanitizer_cov_trace_pc(void) {
    /* Relative to this library, so that address randomisation moves no edge. */
    uint32_t address = (uintptr_t)__builtin_return_address(0) - (uintptr_t)&__ehdr_start;
    uint32_t block = address * 0x9E3779B1u >> 16;
    reached[(address - 1) % sizeof reached] = 1;
    uint8_t *count = &hits[block ^ previous];
    *count += *count < 255;
    previous = block >> 1;
}

/* Whether the last input took an edge, or took it about as often (by powers of two), as none before it. */
int took_new_path(void) {
    int is_new = 0;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!hits[slot]) continue;
        uint8_t magnitude = 1 << (31 - __builtin_clz(hits[slot]));
        is_new |= !(seen[slot] & magnitude);
        seen[slot] |= magnitude;
    }
    memset(hits, 0, SLOTS);
    previous = 0;
    return is_new;
}

int edges_seen(void) {
    int edges = 0;
    for (int slot = 0; slot < SLOTS; slot++) edges += seen[slot] != 0;
    return edges;
}
