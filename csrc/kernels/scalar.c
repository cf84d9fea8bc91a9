#include "kernels.h"

typedef int32_t lanes;
#define LANES 1

static inline lanes load(const int32_t *from) { return *from; }
static inline void store(int32_t *to, lanes value) { *to = value; }
static inline lanes splat(int32_t value) { return value; }
static inline lanes reversed(lanes value) { return value; }
static inline lanes add(lanes a, lanes b) { return (lanes)((uint32_t)a + (uint32_t)b); }
static inline lanes sub(lanes a, lanes b) { return (lanes)((uint32_t)a - (uint32_t)b); }
static inline lanes shift_left(lanes value, int bits) { return (lanes)((uint32_t)value << bits); }
static inline lanes lowest(lanes a, lanes b) { return easr_min(a, b); }
static inline lanes highest(lanes a, lanes b) { return easr_max(a, b); }
static inline lanes mul_q31(lanes a, lanes b) { return (lanes)(((int64_t)a * b) >> 31); }
static inline void transpose(lanes rows[LANES]) { (void)rows; }

#include "lanewise.h"

static void multiply(const easr_matrix *matrix, const int8_t *input, int32_t *sums) {
    const int8_t *weight = matrix->weights;
    for (uint32_t row = 0; row < matrix->rows; row += EASR_TILE_ROWS) {
        int32_t tile[EASR_TILE_ROWS] = {0};
        for (const int8_t *x = input; x < input + matrix->columns; x += 4) {
            for (int i = 0; i < EASR_TILE_ROWS; i++, weight += 4)
                tile[i] += weight[0] * x[0] + weight[1] * x[1] + weight[2] * x[2] + weight[3] * x[3];
        }
        memcpy(sums + row, tile, sizeof tile);
    }
}

const easr_kernels *easr_kernels_scalar(void) {
    static const easr_kernels kernels = {"scalar", spectrum, multiply, rescale, narrow};
    return &kernels;
}
