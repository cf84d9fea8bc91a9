/* Build with -mavx512vnni -mavx512bw -mavx512vl -mavx512cd -mavx512dq. */
#include "kernels.h"

#if defined(__AVX512VNNI__) && defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__AVX512CD__) &&              \
    defined(__AVX512DQ__)
#include "avx512_lanes.h"

#define OWN_BANDS
#include "lanewise.h"
#include "x86.h"

static inline __m512i in_pairs(__m512i a, __m512i b) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14),
                  odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    return _mm512_add_epi64(_mm512_permutex2var_epi64(a, even, b), _mm512_permutex2var_epi64(a, odd, b));
}

static inline __m512i sums_of(const __m512i eight[8]) {
    return in_pairs(in_pairs(in_pairs(eight[0], eight[1]), in_pairs(eight[2], eight[3])),
                    in_pairs(in_pairs(eight[4], eight[5]), in_pairs(eight[6], eight[7])));
}

static inline __m256i looked_up(const int16_t *table, __m256i places) {
    __m512i found = _mm512_permutexvar_epi16(_mm512_castsi256_si512(places), load(table));
    return _mm256_srai_epi32(_mm256_slli_epi32(_mm512_castsi512_si256(found), 16), 16);
}

static inline __m128i log_bands(const easr_band_tables *tables, __m512i powers, int fraction_bits) {
    __m512i zeros = _mm512_lzcnt_epi64(powers);
    __m256i mantissa = _mm512_cvtepi64_epi32(_mm512_srli_epi64(_mm512_sllv_epi64(powers, zeros), 48));
    __m256i place = _mm256_srli_epi32(mantissa, 10), part = _mm256_and_si256(mantissa, _mm256_set1_epi32(1023));
    __m256i low = looked_up(tables->log2_q14, place),
            rise = _mm256_sub_epi32(looked_up(tables->log2_q14 + 1, place), low);
    __m256i fraction_q14 = _mm256_add_epi32(low, _mm256_srai_epi32(_mm256_mullo_epi32(rise, part), 10));
    __m256i whole = _mm256_sub_epi32(_mm256_set1_epi32(63 - fraction_bits), _mm512_cvtepi64_epi32(zeros));
    __m256i log_q8 = _mm256_add_epi32(_mm256_slli_epi32(whole, 8),
                                      _mm256_srai_epi32(_mm256_add_epi32(fraction_q14, _mm256_set1_epi32(32)), 6));
    log_q8 =
        _mm256_maskz_min_epi32(_mm512_test_epi64_mask(powers, powers), log_q8, _mm256_set1_epi32(EASR_MAX_BAND_Q8));
    return _mm256_cvtepi32_epi16(_mm256_max_epi32(log_q8, _mm256_set1_epi32(tables->floor_q8)));
}

static inline __m512i before_edges(const __m512i *rising, const __m512i *falling, const int16_t *edges) {
    return _mm512_add_epi64(load((const uint64_t *)rising + edges[0]), load((const uint64_t *)falling + edges[1]));
}

/* Each place of `rising` and `falling` has the sum of every eighth bin up to it, so eight places in a row have all the
 * bins before an edge between them. */
static void bands(const easr_band_tables *tables, const easr_complex_block *bins, int shift, int16_t *bands_q8) {
    __m512i rising[EASR_BINS / 8 + 1], falling[EASR_BINS / 8 + 1], parts[8];
    rising[0] = falling[0] = splat(0);
    for (int bin = 0, at = 0; bin < EASR_BINS; bin += 8, at++) {
        __m512i re = _mm512_cvtepu32_epi64(_mm256_srai_epi32(_mm256_loadu_epi32(bins->re + bin), 8));
        __m512i im = _mm512_cvtepu32_epi64(_mm256_srai_epi32(_mm256_loadu_epi32(bins->im + bin), 8));
        __m512i power = _mm512_add_epi64(_mm512_mul_epi32(re, re), _mm512_mul_epi32(im, im));
        __m512i risen = _mm512_mullo_epi64(power, _mm512_cvtepu16_epi64(_mm_loadu_epi16(tables->rise_q12 + bin)));
        rising[at + 1] = _mm512_add_epi64(rising[at], risen);
        falling[at + 1] = _mm512_add_epi64(falling[at], _mm512_sub_epi64(_mm512_slli_epi64(power, 12), risen));
    }
    __m512i below = before_edges(rising, falling, tables->edge_bins);
    for (int band = 0; band < EASR_BANDS; band += 8) {
        for (int i = 0; i < 8; i++) {
            __m512i through = before_edges(rising, falling, tables->edge_bins + band + i + 1);
            parts[i] = _mm512_sub_epi64(through, below);
            below = through;
        }
        _mm_storeu_epi16(bands_q8 + band, log_bands(tables, sums_of(parts), band_fraction_bits(shift)));
    }
}

#define MOST_TILES 6 /* At once. With fewer than four, each sum waits for the one before it. */

__attribute__((always_inline)) static inline void multiply_tiles(const easr_matrix *matrix, const int32_t *raised,
                                                                 size_t row, size_t n_tiles, int32_t *sums) {
    size_t columns = matrix->columns, groups = columns / 4;
    const int8_t *weights = matrix->weights + row * columns;
    __m512i totals[MOST_TILES][EASR_BATCH];
    for (size_t tile = 0; tile < n_tiles; tile++) {
        __m512i excess = _mm512_slli_epi32(_mm512_loadu_si512(matrix->row_sums + row + tile * EASR_TILE_ROWS), 7);
        totals[tile][0] = totals[tile][1] = _mm512_sub_epi32(_mm512_setzero_si512(), excess);
    }
    for (size_t group = 0; group < groups; group++, weights += 64) {
        __m512i first = _mm512_set1_epi32(raised[group]), second = _mm512_set1_epi32(raised[groups + group]);
#pragma GCC unroll 6
        for (size_t tile = 0; tile < n_tiles; tile++) {
            __m512i w = _mm512_loadu_si512(weights + tile * EASR_TILE_ROWS * columns);
            __asm__("" : "+v"(w)); /* GCC would load it once for each step. */
            totals[tile][0] = _mm512_dpbusd_epi32(totals[tile][0], first, w);
            totals[tile][1] = _mm512_dpbusd_epi32(totals[tile][1], second, w);
        }
    }
    for (size_t tile = 0; tile < n_tiles; tile++)
        for (size_t step = 0; step < EASR_BATCH; step++)
            _mm512_storeu_si512(sums + step * matrix->rows + row + tile * EASR_TILE_ROWS, totals[tile][step]);
}

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    int32_t raised[EASR_BATCH * EASR_MAX_COLUMNS / 4];
    make_unsigned(inputs, EASR_BATCH * matrix->columns, raised);
    for (size_t row = 0, n_tiles; row < matrix->rows; row += n_tiles * EASR_TILE_ROWS) {
        size_t left = (matrix->rows - row) / EASR_TILE_ROWS;
        if (left == 5)
            multiply_tiles(matrix, raised, row, n_tiles = 5, sums);
        else if (left % MOST_TILES == 0)
            multiply_tiles(matrix, raised, row, n_tiles = MOST_TILES, sums);
        else if (left >= 4)
            multiply_tiles(matrix, raised, row, n_tiles = 4, sums);
        else if (left >= 2)
            multiply_tiles(matrix, raised, row, n_tiles = 2, sums);
        else
            multiply_tiles(matrix, raised, row, n_tiles = 1, sums);
    }
}

const easr_kernels *easr_kernels_vnni(void) {
    static const easr_kernels kernels = KERNELS("vnni", multiply);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_vnni(void) { return NULL; }
#endif
