/* On 64-bit ARM, build with -march=armv8.2-a+dotprod. */
#include "kernels.h"

#if defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#include "neon_lanes.h"

#include "lanewise.h"

static void multiply(const easr_matrix *matrix, const int8_t *input, int32_t *sums) {
    const int8_t *weights = matrix->weights;
    for (uint32_t row = 0; row < matrix->rows; row += EASR_TILE_ROWS) {
        lanes totals[4] = {splat(0), splat(0), splat(0), splat(0)};
        for (uint32_t column = 0; column < matrix->columns; column += 16, weights += 256) {
            int8x16_t x = vld1q_s8(input + column);
            for (int i = 0; i < 4; i++) {
                totals[i] = vdotq_laneq_s32(totals[i], vld1q_s8(weights + 16 * i), x, 0);
                totals[i] = vdotq_laneq_s32(totals[i], vld1q_s8(weights + 16 * i + 64), x, 1);
                totals[i] = vdotq_laneq_s32(totals[i], vld1q_s8(weights + 16 * i + 128), x, 2);
                totals[i] = vdotq_laneq_s32(totals[i], vld1q_s8(weights + 16 * i + 192), x, 3);
            }
        }
        for (int i = 0; i < 4; i++) store(sums + row + 4 * i, totals[i]);
    }
}

const easr_kernels *easr_kernels_dotprod(void) {
    static const easr_kernels kernels = {"dotprod", spectrum, multiply, rescale, narrow};
    return &kernels;
}
#else
const easr_kernels *easr_kernels_dotprod(void) { return NULL; }
#endif
