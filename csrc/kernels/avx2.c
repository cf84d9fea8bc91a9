/* Build with -mavx2. */
#include "kernels.h"

#if defined(__AVX2__)
#include "avx2_lanes.h"

#include "lanewise.h"
#include "x86.h"

static inline lanes dot4(lanes unsigned_input, lanes weights) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(unsigned_input, weights), _mm256_set1_epi16(1));
}

static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    int32_t raised[EASR_BATCH * EASR_MAX_COLUMNS / 4];
    size_t groups = matrix->columns / 4, rows = matrix->rows;
    make_unsigned(inputs, EASR_BATCH * matrix->columns, raised);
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
    static const easr_kernels kernels = KERNELS("avx2", multiply);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_avx2(void) { return NULL; }
#endif
