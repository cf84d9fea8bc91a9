/* On 64-bit ARM, build with -march=armv8.2-a+dotprod. */
#include "kernels.h"

#if defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#include "neon_lanes.h"

#include "lanewise.h"

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    const int8_t *weights = matrix->weights;
    size_t rows = matrix->rows, columns = matrix->columns;
    for (size_t row = 0; row < rows; row += EASR_TILE_ROWS) {
        lanes totals[EASR_BATCH][4] = {{{0}}};
        for (size_t column = 0; column < columns; column += 16, weights += 256) {
            for (size_t step = 0; step < EASR_BATCH; step++) {
                int8x16_t x = vld1q_s8(inputs + step * columns + column);
                for (int i = 0; i < 4; i++) {
                    lanes total = vdotq_laneq_s32(totals[step][i], vld1q_s8(weights + 16 * i), x, 0);
                    total = vdotq_laneq_s32(total, vld1q_s8(weights + 16 * i + 64), x, 1);
                    total = vdotq_laneq_s32(total, vld1q_s8(weights + 16 * i + 128), x, 2);
                    totals[step][i] = vdotq_laneq_s32(total, vld1q_s8(weights + 16 * i + 192), x, 3);
                }
            }
        }
        for (size_t step = 0; step < EASR_BATCH; step++)
            for (size_t i = 0; i < 4; i++) store(sums + step * rows + row + 4 * i, totals[step][i]);
    }
}

const easr_kernels *easr_kernels_dotprod(void) {
    static const easr_kernels kernels = {"dotprod", spectrum, multiply, rescale, narrow};
    return &kernels;
}
#else
const easr_kernels *easr_kernels_dotprod(void) { return NULL; }
#endif
