/* The packed 16-bit multiplies of ARMv6 and of Cortex-M4 and M7. The other kernels there are the scalar ones. */
#include <arm_acle.h>

/* Bytes 0 and 2, and bytes 1 and 3, each widened to 16 bits. */
typedef struct {
    int32_t even, odd;
} halves;

static inline halves widened(const int8_t *bytes) {
    int32_t word, odd;
    memcpy(&word, __builtin_assume_aligned(bytes, 4), 4);
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(odd) : "r"(word)); /* GCC would rotate in an instruction of its own. */
    return (halves){__sxtb16(word), odd};
}

static inline int32_t dot4(halves a, halves b, int32_t total) {
    return __smlad(a.odd, b.odd, __smlad(a.even, b.even, total));
}

/* Two rows by two steps is all that the registers hold. */
static void multiply_packed(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    halves wide[EASR_MAX_COLUMNS / 4][EASR_BATCH];
    uint32_t rows = matrix->rows, columns = matrix->columns;
    for (uint32_t column = 0; column < columns; column += 4)
        for (uint32_t step = 0; step < EASR_BATCH; step++)
            wide[column / 4][step] = widened(inputs + step * columns + column);
    for (uint32_t row = 0; row < rows; row += 2) {
        const int8_t *weights = matrix->weights + (row - row % EASR_TILE_ROWS) * columns + row % EASR_TILE_ROWS * 4;
        int32_t totals[2][EASR_BATCH] = {{0}};
        for (const halves *x = wide[0], *end = wide[columns / 4]; x < end; x += EASR_BATCH, weights += 64) {
            for (int i = 0; i < 2; i++) {
                halves w = widened(weights + 4 * i);
                totals[i][0] = dot4(w, x[0], totals[i][0]);
                totals[i][1] = dot4(w, x[1], totals[i][1]);
            }
        }
        for (uint32_t i = 0; i < 2; i++) sums[row + i] = totals[i][0], sums[rows + row + i] = totals[i][1];
    }
}
