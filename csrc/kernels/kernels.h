/* The inner loops, once for each instruction set. Every set gives the same bits. */
#ifndef EASR_KERNELS_H
#define EASR_KERNELS_H

#include "../base.h"

#define EASR_WINDOW 400
#define EASR_HOP 160
#define EASR_BANDS 40
#define EASR_MAX_BAND_Q8 16383
#define EASR_BINS 256 /* A real FFT of 512 points, done as a complex one of 16 by 16. */

/* Weights lie in tiles of 16 rows. Each 64 bytes of a tile hold 4 columns of row 0, of row 1, and so on. */
#define EASR_TILE_ROWS 16
#define EASR_MAX_COLUMNS 512
/* Steps for each pass over the weights. The kernels are written for two: each more would add 15 ms of delay. */
#define EASR_BATCH 2
/* With weights this small, AVX2 can add two products and NEON four in 16 bits. */
#define EASR_MAX_WEIGHT 63
_Static_assert(2 * 255 * EASR_MAX_WEIGHT <= INT16_MAX && 4 * 128 * EASR_MAX_WEIGHT <= INT16_MAX, "no saturation");
#define EASR_MAX_PEAK ((1 << 19) - 1)

/* For arrays on the stack. On x86 a vector that straddles two cache lines costs twice as much. */
#if defined(__x86_64__)
#define EASR_ALIGNED _Alignas(64)
#else
#define EASR_ALIGNED _Alignas(8)
#endif

typedef struct {
    int32_t re[EASR_BINS], im[EASR_BINS];
} easr_complex_block;

typedef struct {
    int32_t window_even_q23[EASR_WINDOW / 2], window_odd_q23[EASR_WINDOW / 2];
    int32_t root16_re_q31[16], root16_im_q31[16];                         /* exp(-2 pi i k / 16) */
    easr_complex_block root256_q31;                                       /* exp(-2 pi i row column / 256) */
    int32_t root512_re_q31[EASR_BINS / 2], root512_im_q31[EASR_BINS / 2]; /* exp(-2 pi i (k + 1) / 512) */
} easr_fft_tables;

typedef struct {
    int32_t floor_q8;
    /* Band b rises over the bins from edge b to edge b + 1, and falls from there to edge b + 2. */
    int16_t edge_bins[EASR_BANDS + 2];
    int16_t rise_q12[EASR_BINS];
    int16_t log2_q14[34]; /* log2(1 + k / 32), and one spare. */
} easr_band_tables;

typedef struct {
    uint32_t rows, columns; /* Both are multiples of 16. */
    const int8_t *weights;
    const int32_t *row_sums; /* For CPUs that multiply by unsigned inputs only. */
} easr_matrix;

/* Its first four weights. Each next four lie 64 bytes further on. */
static inline const int8_t *easr_row_of(const easr_matrix *matrix, size_t row) {
    return matrix->weights + (row - row % EASR_TILE_ROWS) * matrix->columns + row % EASR_TILE_ROWS * 4;
}

typedef struct {
    const char *name;
    /* How far each of EASR_HOP samples is from the one `lag` later, in all. The differences wrap at 16 bits. */
    int32_t (*movement)(const int16_t *samples, size_t lag);
    /* Takes out the mean of a window and pre-emphasises it. `samples` has the one before the window too. Gives bins 1
     * to 255 of the windowed spectrum, times 2^(5 + shift), and returns the shift, which suits the window's peak. */
    int (*spectrum)(const easr_fft_tables *tables, const int16_t *samples, int16_t emphasis_q12,
                    easr_complex_block *bins);
    /* log2 of the power in each band of those bins. */
    void (*bands)(const easr_band_tables *tables, const easr_complex_block *bins, int shift, int16_t *bands_q8);
    /* byte = clamp(value - mean, -65535, 65535) * gain / 2^16, rounded and saturated. Gains are below 2^15. */
    void (*standardise)(const int32_t *values, const int32_t *means, const int32_t *gains_q16, int8_t *bytes,
                        size_t count);
    /* The inputs of the steps lie end to end, as their sums do. */
    void (*multiply)(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums);
    /* For each step: sum = clamp(sum + bias, floor, 2^23 - 1) * scale / 2^23, rounded down; floor >= -2^23. */
    void (*rescale)(int32_t *sums, const int32_t *biases, const int32_t *scales, int32_t floor, size_t rows);
    /* byte = (sum + byte * skip + offset) / 1024, rounded down and saturated. `count` is whole tiles. */
    void (*narrow)(const int32_t *sums_q10, int32_t skip_q10, int32_t offset_q10, int8_t *bytes, size_t count);
    /* How far each score is behind the best, as a cost, up to `ceiling`. `count` is whole tiles. */
    void (*behind_best)(const int32_t *scores_q12, size_t count, int32_t ceiling, int16_t *costs);
    /* total += sum * scale * peak / 2^41, held to 2^23 either way. Sums are below 2^22, and `count` is whole tiles. */
    void (*accumulate)(const int32_t *sums, const int32_t *scales, int32_t peak, int32_t *totals, size_t count);
    /* Scales the values so that the largest becomes `most`, and returns its size, from 1 to EASR_MAX_PEAK. */
    int32_t (*quantise)(const int32_t *values, size_t count, int32_t most, int8_t *bytes);
    /* x = max(x, 0) - |x| * max(2.5 - |x|, 0)^2 * 5 / 64 */
    void (*gelu)(int32_t *values_q10, size_t count);
    /* byte = 255 * 2^(value - highest value) - 128. Returns their sum without the 128s. Values are below 2^30. */
    int32_t (*shares)(const int32_t *log2s_q10, size_t count, int8_t *bytes);
} easr_kernels;

/* The fastest set that this build has and that `cpu`, a mask of EASR_CPU_ flags, allows. */
const easr_kernels *easr_kernels_for(uint32_t cpu);

/* Each gives NULL where its file was built without the instruction set. */
const easr_kernels *easr_kernels_scalar(void);
const easr_kernels *easr_kernels_dsp(void);
const easr_kernels *easr_kernels_helium(void);
const easr_kernels *easr_kernels_avx2(void);
const easr_kernels *easr_kernels_vnni(void);
const easr_kernels *easr_kernels_neon(void);
const easr_kernels *easr_kernels_dotprod(void);

#endif
