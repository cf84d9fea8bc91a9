/* On 32-bit ARM, build with -march=armv7-a -mfpu=neon. */
#include "kernels.h"

#if defined(__ARM_NEON)
#include "neon_lanes.h"

#include "lanewise.h"

/* Each group of four inputs is repeated to fill a register, once for all the rows. */
#if defined(__aarch64__)
#define REPEATS 4
#define QUADS 2 /* Of rows at once, as the registers allow. */
typedef int8x16x4_t repeated;

static inline repeated load_repeated(const int8_t **from) { return load_64_onwards(from); }
static inline int16x8_t upper_rows(int8x16_t w, int8x16_t x) { return vmull_s8(vget_low_s8(w), vget_low_s8(x)); }
static inline int16x8_t lower_rows(int8x16_t w, int8x16_t x) { return vmull_high_s8(w, x); }
static inline int16x8_t add_upper_rows(int16x8_t sum, int8x16_t w, int8x16_t x) {
    return vmlal_s8(sum, vget_low_s8(w), vget_low_s8(x));
}
static inline int16x8_t add_lower_rows(int16x8_t sum, int8x16_t w, int8x16_t x) { return vmlal_high_s8(sum, w, x); }
#else
#define REPEATS 2
#define QUADS 1
typedef struct {
    int8x8_t val[4];
} repeated;

static inline repeated load_repeated(const int8_t **from) {
    int8x16_t first = vld1q_s8(*from), second = vld1q_s8(*from + 16);
    *from += 32;
    return (repeated){{vget_low_s8(first), vget_high_s8(first), vget_low_s8(second), vget_high_s8(second)}};
}
static inline int16x8_t upper_rows(int8x16_t w, int8x8_t x) { return vmull_s8(vget_low_s8(w), x); }
static inline int16x8_t lower_rows(int8x16_t w, int8x8_t x) { return vmull_s8(vget_high_s8(w), x); }
static inline int16x8_t add_upper_rows(int16x8_t sum, int8x16_t w, int8x8_t x) {
    return vmlal_s8(sum, vget_low_s8(w), x);
}
static inline int16x8_t add_lower_rows(int16x8_t sum, int8x16_t w, int8x8_t x) {
    return vmlal_s8(sum, vget_high_s8(w), x);
}
#endif

/* Adds 16 columns of 4 rows. `upper` and `lower` each hold two partial sums for each of two rows. */
static inline void add_rows(lanes *upper, lanes *lower, const int8x16_t w[4], repeated x) {
    int16x8_t first = upper_rows(w[0], x.val[0]), second = lower_rows(w[0], x.val[0]);
    for (int group = 1; group < 4; group++) {
        first = add_upper_rows(first, w[group], x.val[group]);
        second = add_lower_rows(second, w[group], x.val[group]);
    }
    *upper = vpadalq_s16(*upper, first);
    *lower = vpadalq_s16(*lower, second);
}

static inline lanes in_pairs(lanes upper, lanes lower) {
    int32x4x2_t halves = vuzpq_s32(upper, lower);
    return add(halves.val[0], halves.val[1]);
}

/* Four rows by two steps. Not an array, which GCC would keep in memory on 32-bit ARM. */
typedef struct {
    lanes upper, lower, next_upper, next_lower;
} quad;

static inline void add_quad(quad *totals, const int8_t *weights, repeated x, repeated next_x) {
    const int8x16_t w[4] = {vld1q_s8(weights), vld1q_s8(weights + 64), vld1q_s8(weights + 128),
                            vld1q_s8(weights + 192)};
    add_rows(&totals->upper, &totals->lower, w, x);
    add_rows(&totals->next_upper, &totals->next_lower, w, next_x);
}

static inline void store_quad(quad totals, int32_t *sums, size_t rows) {
    store(sums, in_pairs(totals.upper, totals.lower));
    store(sums + rows, in_pairs(totals.next_upper, totals.next_lower));
}

static const int8_t *spread_out(const int8_t *inputs, size_t columns, int8_t *out) {
    for (size_t column = 0; column < columns; column += 16) {
        for (size_t step = 0; step < EASR_BATCH; step++) {
            int32x4_t fours = vreinterpretq_s32_s8(vld1q_s8(inputs + step * columns + column));
            int32x4x2_t twice = vzipq_s32(fours, fours);
            for (int half = 0; half < 2; half++) {
                int32x4x2_t again = vzipq_s32(twice.val[half], twice.val[half]);
                for (int i = 0; i < REPEATS / 2; i++, out += 16)
                    vst1q_s8(out, vreinterpretq_s8_s32(REPEATS == 4 ? again.val[i] : twice.val[half]));
            }
        }
    }
    return out;
}

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    size_t rows = matrix->rows, columns = matrix->columns;
    _Alignas(16) int8_t spread[EASR_BATCH * EASR_MAX_COLUMNS * REPEATS];
    const int8_t *end = spread_out(inputs, columns, spread);
    for (size_t row = 0; row < rows; row += 4 * QUADS) {
        const int8_t *weights = easr_row_of(matrix, row);
        quad first = {splat(0), splat(0), splat(0), splat(0)}, second = first;
        for (const int8_t *input = spread; input < end; weights += 256) {
            repeated x = load_repeated(&input), next_x = load_repeated(&input);
            add_quad(&first, weights, x, next_x);
            if (QUADS == 2) add_quad(&second, weights + 16, x, next_x);
        }
        store_quad(first, sums + row, rows);
        if (QUADS == 2) store_quad(second, sums + row + 4, rows);
    }
}

const easr_kernels *easr_kernels_neon(void) {
    static const easr_kernels kernels = KERNELS("neon", multiply);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_neon(void) { return NULL; }
#endif
