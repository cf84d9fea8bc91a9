/* On 32-bit ARM, build with -march=armv7-a -mfpu=neon. */
#include "kernels.h"

#if defined(__ARM_NEON)
#include "neon_lanes.h"

#include "lanewise.h"

/* Adds 16 columns of 4 rows. Each of `totals` holds two partial sums for each of two rows. */
static inline void add_rows(lanes totals[2], const int8_t *weights, const int8x16_t repeated[4]) {
    int8x16_t w = vld1q_s8(weights);
    int16x8_t upper = vmull_s8(vget_low_s8(w), vget_low_s8(repeated[0]));
    int16x8_t lower = vmull_s8(vget_high_s8(w), vget_high_s8(repeated[0]));
    for (int group = 1; group < 4; group++) {
        w = vld1q_s8(weights + 64 * group);
        upper = vmlal_s8(upper, vget_low_s8(w), vget_low_s8(repeated[group]));
        lower = vmlal_s8(lower, vget_high_s8(w), vget_high_s8(repeated[group]));
    }
    totals[0] = vpadalq_s16(totals[0], upper);
    totals[1] = vpadalq_s16(totals[1], lower);
}

static void multiply(const easr_matrix *matrix, const int8_t *input, int32_t *sums) {
    const int8_t *weights = matrix->weights;
    for (uint32_t row = 0; row < matrix->rows; row += EASR_TILE_ROWS) {
        lanes totals[8];
        for (int i = 0; i < 8; i++) totals[i] = splat(0);
        for (uint32_t column = 0; column < matrix->columns; column += 16, weights += 256) {
            int32x4_t x = vreinterpretq_s32_s8(vld1q_s8(input + column));
            int8x16_t repeated[4] = {
                vreinterpretq_s8_s32(vdupq_lane_s32(vget_low_s32(x), 0)),
                vreinterpretq_s8_s32(vdupq_lane_s32(vget_low_s32(x), 1)),
                vreinterpretq_s8_s32(vdupq_lane_s32(vget_high_s32(x), 0)),
                vreinterpretq_s8_s32(vdupq_lane_s32(vget_high_s32(x), 1)),
            };
            for (int i = 0; i < 4; i++) add_rows(totals + 2 * i, weights + 16 * i, repeated);
        }
        for (int i = 0; i < 4; i++) {
            int32x4x2_t halves = vuzpq_s32(totals[2 * i], totals[2 * i + 1]);
            store(sums + row + 4 * i, add(halves.val[0], halves.val[1]));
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
