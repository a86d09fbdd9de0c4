/* Compares each routine of ext/simd.h with its portable twin. Prints which kind it was built with. */
#include <stdio.h>
#include <stdlib.h>

#include "simd.h"

#define SAME(routine, ...)                                          \
    if (routine(__VA_ARGS__) != portable_##routine(__VA_ARGS__)) { \
        printf("%s differs\n", #routine);                           \
        exit(1);                                                    \
    }

static uint64_t next_random(void) {
    static uint64_t state = 88172645463325252ULL;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void compare(const uint8_t *p, uint8_t a, uint8_t b) {
    SAME(mask_equal, p, a);
    SAME(mask_folded, p, a);
    SAME(mask_pair, p, a, b);
    SAME(plain_prefix, p);
    if (a <= b && b - a < 255) SAME(mask_between, p, a, b);
}

int main(void) {
    uint8_t bytes[16 + 65];
    for (int a = 0; a < 256; a++) {
        for (int b = 0; b < 256; b++) {
            /* Random bytes would seldom match, so half of them lie on or beside a value that matters. */
            const uint8_t near[] = {a, b, a - 1, b + 1, a ^ CASE_BIT, b ^ CASE_BIT, a ^ 0x80, a & 1 ? '"' : '\\'};
            for (size_t i = 0; i < sizeof bytes; i++) {
                uint64_t random = next_random();
                bytes[i] = random & 256 ? near[random % sizeof near] : (uint8_t)(random >> 16);
            }
            compare(bytes + next_random() % 16, a, b);
            uint64_t x = next_random() >> a % 64, y = ~(next_random() >> b % 64);
            SAME(fold_multiply, x, y);
        }
    }
    for (int bit = 0; bit < 64; bit++) {
        if (lowest_bit((next_random() | 1) << bit) != bit) return puts("lowest_bit is wrong"), 1;
    }
#ifdef VECTOR_MASK
    puts("vector");
#else
    puts("portable");
#endif
    return 0;
}
