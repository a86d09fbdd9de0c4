/* Vector intrinsics for SSE2 and NEON, each with a portable twin.
 *
 * A mask_* function reads 64 bytes (mask_pair: 65) and sets bit i when byte i matches.
 * Callers keep their buffers padded, and discard the bits that lie past their data. */
#ifndef DSH_HEALTH_SIMD_H
#define DSH_HEALTH_SIMD_H

#include <stdint.h>
#include <string.h>
#ifdef _MSC_VER
#include <intrin.h>
#endif

#define CASE_BIT 0x20

#define PORTABLE_MASK(test)                                   \
    uint64_t mask = 0;                                        \
    for (int i = 0; i < 64; i++) mask |= (uint64_t)(test) << i; \
    return mask

static inline uint64_t portable_mask_equal(const uint8_t *p, uint8_t a) { PORTABLE_MASK(p[i] == a); }
static inline uint64_t portable_mask_folded(const uint8_t *p, uint8_t a) { PORTABLE_MASK((p[i] | CASE_BIT) == a); }
static inline uint64_t portable_mask_between(const uint8_t *p, uint8_t low, uint8_t high) {
    PORTABLE_MASK(p[i] >= low && p[i] <= high);
}
static inline uint64_t portable_mask_pair(const uint8_t *p, uint8_t a, uint8_t b) {
    PORTABLE_MASK((p[i] | CASE_BIT) == a && (p[i + 1] | CASE_BIT) == b);
}

/* How many of the first 16 bytes come before a quote or a backslash. */
static inline int portable_plain_prefix(const uint8_t *p) {
    int length = 0;
    while (length < 16 && p[length] != '"' && p[length] != '\\') length++;
    return length;
}

/* The two halves of the 128-bit product, xored. */
static inline uint64_t portable_fold_multiply(uint64_t a, uint64_t b) {
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
    return a * b ^ (a1 * b1 + (middle >> 32) + (other >> 32));
}

static inline uint64_t fold_multiply(uint64_t a, uint64_t b) {
#if defined(__SIZEOF_INT128__)
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#elif defined(_M_X64) || defined(_M_ARM64)
    return a * b ^ __umulh(a, b);
#else
    return portable_fold_multiply(a, b);
#endif
}

/* For these two, `mask` must not be 0. */
static inline int lowest_bit(uint64_t mask) {
#ifdef _MSC_VER
    unsigned long index;
    _BitScanForward64(&index, mask);
    return (int)index;
#else
    return __builtin_ctzll(mask);
#endif
}

static inline int highest_bit(uint64_t mask) {
#ifdef _MSC_VER
    unsigned long index;
    _BitScanReverse64(&index, mask);
    return (int)index;
#else
    return 63 - __builtin_clzll(mask);
#endif
}

#if !defined(DSH_PORTABLE) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>

#define LOAD(at) _mm_loadu_si128((const __m128i *)(at))
#define ALL(byte) _mm_set1_epi8((char)(byte))
#define EQUAL(bytes, byte) _mm_cmpeq_epi8(bytes, ALL(byte))
#define EITHER _mm_or_si128
#define BOTH _mm_and_si128
#define BETWEEN(at) _mm_cmplt_epi8(_mm_add_epi8(LOAD(at), ALL(128 - low)), ALL(high - low - 127))
#define BITS(lanes) ((uint64_t)(uint32_t)_mm_movemask_epi8(lanes))
#define VECTOR_MASK(test) \
    return BITS(test(p)) | BITS(test(p + 16)) << 16 | BITS(test(p + 32)) << 32 | BITS(test(p + 48)) << 48

static inline int plain_prefix(const uint8_t *p) {
    return lowest_bit(BITS(EITHER(EQUAL(LOAD(p), '"'), EQUAL(LOAD(p), '\\'))) | 1 << 16);
}

#elif !defined(DSH_PORTABLE) && (defined(__aarch64__) || defined(_M_ARM64))
#include <arm_neon.h>

#define LOAD vld1q_u8
#define ALL vdupq_n_u8
#define EQUAL(bytes, byte) vceqq_u8(bytes, ALL(byte))
#define EITHER vorrq_u8
#define BOTH vandq_u8
#define BETWEEN(at) vcleq_u8(vsubq_u8(LOAD(at), ALL(low)), ALL(high - low))
/* NEON has no movemask: weigh each lane by its bit, then add neighbours until 64 lanes are 8 bytes. */
#define WEIGHED(lanes) vandq_u8(lanes, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201ULL)))
#define VECTOR_MASK(test)                                                                        \
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(WEIGHED(test(p)), WEIGHED(test(p + 16))),              \
                                vpaddq_u8(WEIGHED(test(p + 32)), WEIGHED(test(p + 48))));        \
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0)

static inline int plain_prefix(const uint8_t *p) {
    uint8x16_t found = EITHER(EQUAL(LOAD(p), '"'), EQUAL(LOAD(p), '\\'));
    uint64_t nibbles = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(found), 4)), 0);
    return nibbles ? lowest_bit(nibbles) >> 2 : 16;
}
#endif

#ifdef VECTOR_MASK
#define IS_A(at) EQUAL(LOAD(at), a)
#define FOLDS_TO(at, byte) EQUAL(EITHER(LOAD(at), ALL(CASE_BIT)), byte)
#define FOLDS_TO_A(at) FOLDS_TO(at, a)
#define IS_PAIR(at) BOTH(FOLDS_TO(at, a), FOLDS_TO(at + 1, b))

static inline uint64_t mask_equal(const uint8_t *p, uint8_t a) { VECTOR_MASK(IS_A); }
static inline uint64_t mask_folded(const uint8_t *p, uint8_t a) { VECTOR_MASK(FOLDS_TO_A); }
/* The range must leave out at least one byte value. */
static inline uint64_t mask_between(const uint8_t *p, uint8_t low, uint8_t high) { VECTOR_MASK(BETWEEN); }
static inline uint64_t mask_pair(const uint8_t *p, uint8_t a, uint8_t b) { VECTOR_MASK(IS_PAIR); }
#else
#define plain_prefix portable_plain_prefix
#define mask_equal portable_mask_equal
#define mask_folded portable_mask_folded
#define mask_between portable_mask_between
#define mask_pair portable_mask_pair
#endif

#endif
