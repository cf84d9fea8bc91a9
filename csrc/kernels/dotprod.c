/* On 64-bit ARM, build with -march=armv8.2-a+dotprod. */
#include "kernels.h"

#if defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#include "neon_lanes.h"

#include "lanewise.h"

/* Four columns of all 16 rows. A macro, since the lane must be a constant. */
#define ADD_GROUP(lane)                                                                                                \
    do {                                                                                                               \
        int8x16x4_t w = load_64_onwards(&weights);                                                                     \
        for (int step = 0; step < EASR_BATCH; step++)                                                                  \
            for (int i = 0; i < 4; i++) totals[step][i] = vdotq_laneq_s32(totals[step][i], w.val[i], x[step], lane);   \
    } while (0)

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    const int8_t *weights = matrix->weights;
    size_t rows = matrix->rows, columns = matrix->columns;
    for (size_t row = 0; row < rows; row += EASR_TILE_ROWS) {
        lanes totals[EASR_BATCH][4] = {{{0}}};
        for (size_t column = 0; column < columns; column += 16) {
            const int8x16_t x[EASR_BATCH] = {vld1q_s8(inputs + column), vld1q_s8(inputs + columns + column)};
            ADD_GROUP(0);
            ADD_GROUP(1);
            ADD_GROUP(2);
            ADD_GROUP(3);
        }
        for (size_t step = 0; step < EASR_BATCH; step++)
            for (size_t i = 0; i < 4; i++) store(sums + step * rows + row + 4 * i, totals[step][i]);
    }
}

const easr_kernels *easr_kernels_dotprod(void) {
    static const easr_kernels kernels = KERNELS("dotprod", multiply);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_dotprod(void) { return NULL; }
#endif
