/* The operations that lanewise.h needs, on sixteen integers at a time. */
#include <immintrin.h>

typedef __m512i lanes;
#define LANES 16

static inline lanes load(const void *from) { return _mm512_loadu_si512(from); }
static inline void store(void *to, lanes value) { _mm512_storeu_si512(to, value); }
static inline lanes splat(int32_t value) { return _mm512_set1_epi32(value); }
static inline lanes add(lanes a, lanes b) { return _mm512_add_epi32(a, b); }
static inline lanes sub(lanes a, lanes b) { return _mm512_sub_epi32(a, b); }
static inline lanes shift_left(lanes value, int bits) { return _mm512_sllv_epi32(value, splat(bits)); }
static inline lanes lowest(lanes a, lanes b) { return _mm512_min_epi32(a, b); }
static inline lanes highest(lanes a, lanes b) { return _mm512_max_epi32(a, b); }

static inline lanes reversed(lanes value) {
    return _mm512_permutexvar_epi32(_mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), value);
}

static inline lanes mul_q31(lanes a, lanes b) {
    lanes even = _mm512_mul_epi32(a, b), odd = _mm512_mul_epi32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32));
    return _mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 31), _mm512_add_epi64(odd, odd));
}

static inline lanes weighed_pairs(const int16_t *pairs, int16_t first, int16_t second) {
    return _mm512_madd_epi16(load(pairs), splat(second * 65536 + (uint16_t)first));
}

/* Four perfect shuffles. */
static inline void transpose(lanes rows[LANES]) {
    const lanes low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    for (int round = 0; round < 4; round++) {
        lanes shuffled[LANES];
        for (int i = 0; i < LANES / 2; i++) {
            shuffled[2 * i] = _mm512_permutex2var_epi32(rows[i], low, rows[i + LANES / 2]);
            shuffled[2 * i + 1] = _mm512_permutex2var_epi32(rows[i], add(low, splat(8)), rows[i + LANES / 2]);
        }
        for (int i = 0; i < LANES; i++) rows[i] = shuffled[i];
    }
}
