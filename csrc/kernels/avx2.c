/* Build with -mavx2. */
#include "kernels.h"

#if defined(__AVX2__)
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

#include "lanewise.h"

static inline lanes dot4(lanes unsigned_input, lanes weights) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(unsigned_input, weights), _mm256_set1_epi16(1));
}

/* maddubs wants unsigned inputs: add 128 to each, and take 128 times the row's sum off again. */
static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    int32_t raised[EASR_BATCH * EASR_MAX_COLUMNS / 4];
    size_t groups = matrix->columns / 4, rows = matrix->rows;
    for (size_t group = 0; group < EASR_BATCH * groups; group += LANES)
        store(raised + group, _mm256_xor_si256(load(inputs + 4 * group), _mm256_set1_epi8(-128)));
    const int8_t *weights = matrix->weights;
    for (size_t row = 0; row < rows; row += EASR_TILE_ROWS) {
        lanes upper[EASR_BATCH] = {splat(0), splat(0)}, lower[EASR_BATCH] = {splat(0), splat(0)};
        for (size_t group = 0; group < groups; group += 2, weights += 128) {
            lanes w[4] = {load(weights), load(weights + 32), load(weights + 64), load(weights + 96)};
            for (size_t step = 0; step < EASR_BATCH; step++) {
                lanes first = splat(raised[step * groups + group]), second = splat(raised[step * groups + group + 1]);
                upper[step] = add(upper[step], add(dot4(first, w[0]), dot4(second, w[2])));
                lower[step] = add(lower[step], add(dot4(first, w[1]), dot4(second, w[3])));
            }
        }
        for (size_t step = 0; step < EASR_BATCH; step++) {
            store(sums + step * rows + row, sub(upper[step], shift_left(load(matrix->row_sums + row), 7)));
            store(sums + step * rows + row + 8, sub(lower[step], shift_left(load(matrix->row_sums + row + 8), 7)));
        }
    }
}

const easr_kernels *easr_kernels_avx2(void) {
    static const easr_kernels kernels = {"avx2", spectrum, multiply, rescale, narrow};
    return &kernels;
}
#else
const easr_kernels *easr_kernels_avx2(void) { return NULL; }
#endif
