/* The operations that lanewise.h needs, on eight integers at a time. */
#include <immintrin.h>

typedef __m256i lanes;
#define LANES 8

static inline lanes load(const void *from) { return _mm256_loadu_si256(from); }
static inline void store(void *to, lanes value) { _mm256_storeu_si256(to, value); }
static inline lanes splat(int32_t value) { return _mm256_set1_epi32(value); }
static inline lanes add(lanes a, lanes b) { return _mm256_add_epi32(a, b); }
static inline lanes sub(lanes a, lanes b) { return _mm256_sub_epi32(a, b); }
static inline lanes shift_left(lanes value, int bits) { return _mm256_slli_epi32(value, bits); }
static inline lanes lowest(lanes a, lanes b) { return _mm256_min_epi32(a, b); }
static inline lanes highest(lanes a, lanes b) { return _mm256_max_epi32(a, b); }

static inline lanes reversed(lanes value) {
    return _mm256_permutevar8x32_epi32(value, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

static inline lanes mul_q31(lanes a, lanes b) {
    lanes even = _mm256_mul_epi32(a, b), odd = _mm256_mul_epi32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32));
    return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA);
}

static inline lanes weighed_pairs(const int16_t *pairs, int16_t first, int16_t second) {
    return _mm256_madd_epi16(load(pairs), splat(second * 65536 + (uint16_t)first));
}

static inline void transpose(lanes rows[LANES]) {
    lanes pairs[LANES], fours[LANES];
    for (int i = 0; i < LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32(rows[i], rows[i + 1]);
    }
    for (int i = 0; i < LANES; i += 2) {
        int from = (i & 4) + (i & 2) / 2;
        fours[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
    }
}
