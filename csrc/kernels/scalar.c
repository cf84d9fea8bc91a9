#include "kernels.h"

#include "scalar_lanes.h"

#include "lanewise.h"

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    for (uint32_t row = 0; row < matrix->rows; row += EASR_TILE_ROWS) {
        for (uint32_t step = 0; step < EASR_BATCH; step++) {
            const int8_t *weight = matrix->weights + row * matrix->columns, *input = inputs + step * matrix->columns;
            int32_t tile[EASR_TILE_ROWS] = {0};
            for (const int8_t *x = input; x < input + matrix->columns; x += 4) {
                for (int i = 0; i < EASR_TILE_ROWS; i++, weight += 4)
                    tile[i] += weight[0] * x[0] + weight[1] * x[1] + weight[2] * x[2] + weight[3] * x[3];
            }
            memcpy(sums + step * matrix->rows + row, tile, sizeof tile);
        }
    }
}

const easr_kernels *easr_kernels_scalar(void) {
    static const easr_kernels kernels = KERNELS("scalar", multiply);
    return &kernels;
}

#if defined(__ARM_FEATURE_SIMD32) && defined(__GNUC__) && defined(__ARMEL__)
#include "dsp.h"

const easr_kernels *easr_kernels_dsp(void) {
    static const easr_kernels kernels = KERNELS("dsp", multiply_packed);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_dsp(void) { return NULL; }
#endif
