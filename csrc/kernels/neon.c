/* On 32-bit ARM, build with -march=armv7-a -mfpu=neon. */
#include "kernels.h"

#if defined(__ARM_NEON)
#include "neon_lanes.h"

#include "lanewise.h"

/* As many groups of 4 rows as the registers hold sums for. */
#if defined(__aarch64__)
#define GROUPS 2
#else
#define GROUPS 1
#endif

/* Adds 16 columns of 4 rows. Each of `totals` holds two partial sums for each of two rows. */
static inline void add_rows(lanes totals[2], const int8_t *weights, const int8_t *input) {
    int32x4_t fours = vreinterpretq_s32_s8(vld1q_s8(input));
    int32x2_t low = vget_low_s32(fours), high = vget_high_s32(fours);
    const int32x4_t repeated[4] = {vdupq_lane_s32(low, 0), vdupq_lane_s32(low, 1), vdupq_lane_s32(high, 0),
                                   vdupq_lane_s32(high, 1)};
    int16x8_t upper, lower;
    for (int group = 0; group < 4; group++) {
        int8x16_t w = vld1q_s8(weights + 64 * group), x = vreinterpretq_s8_s32(repeated[group]);
#if defined(__aarch64__)
        lower = group ? vmlal_high_s8(lower, w, x) : vmull_high_s8(w, x);
#else
        lower = group ? vmlal_s8(lower, vget_high_s8(w), vget_low_s8(x)) : vmull_s8(vget_high_s8(w), vget_low_s8(x));
#endif
        upper = group ? vmlal_s8(upper, vget_low_s8(w), vget_low_s8(x)) : vmull_s8(vget_low_s8(w), vget_low_s8(x));
    }
    totals[0] = vpadalq_s16(totals[0], upper);
    totals[1] = vpadalq_s16(totals[1], lower);
}

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    size_t rows = matrix->rows, columns = matrix->columns;
    for (size_t row = 0; row < rows; row += 4 * GROUPS) {
        const int8_t *weights = matrix->weights + (row - row % EASR_TILE_ROWS) * columns + row % EASR_TILE_ROWS * 4;
        lanes totals[EASR_BATCH][GROUPS][2] = {{{{0}}}};
        for (const int8_t *input = inputs; input < inputs + columns; input += 16, weights += 256) {
            for (size_t i = 0; i < GROUPS; i++) {
                add_rows(totals[0][i], weights + 16 * i, input);
                add_rows(totals[1][i], weights + 16 * i, input + columns);
            }
        }
        for (size_t step = 0; step < EASR_BATCH; step++) {
            for (size_t i = 0; i < GROUPS; i++) {
                int32x4x2_t halves = vuzpq_s32(totals[step][i][0], totals[step][i][1]);
                store(sums + step * rows + row + 4 * i, add(halves.val[0], halves.val[1]));
            }
        }
    }
}

const easr_kernels *easr_kernels_neon(void) {
    static const easr_kernels kernels = {"neon", spectrum, multiply, rescale, narrow};
    return &kernels;
}
#else
const easr_kernels *easr_kernels_neon(void) { return NULL; }
#endif
