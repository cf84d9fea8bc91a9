/* The vectors of Cortex-M55 and M85. Built wherever the compiler's target has them. */
#include "kernels.h"

#if defined(__ARM_FEATURE_MVE) && defined(__GNUC__)
#include "helium_lanes.h"

#define OWN_NARROWING /* GCC does not vectorise these two for Helium. */
#include "lanewise.h"

static void behind_best(const int32_t *scores_q12, size_t count, int32_t ceiling, int16_t *costs) {
    int32_t best = INT32_MIN;
    for (size_t i = 0; i < count; i += LANES) best = vmaxvq_s32(best, load(scores_q12 + i));
    for (size_t i = 0; i < count; i += LANES)
        vstrhq_s32(costs + i, lowest(sub(splat(best >> 6), vshrq_n_s32(load(scores_q12 + i), 6)), splat(ceiling)));
}

static void narrow(const int32_t *sums_q10, int32_t skip_q10, int32_t offset_q10, int8_t *bytes, size_t count) {
    for (const int8_t *end = bytes + count; bytes < end; bytes += LANES, sums_q10 += LANES) {
        lanes total = vmlaq_n_s32(vaddq_n_s32(load(sums_q10), offset_q10), vldrbq_s32(bytes), skip_q10);
        vstrbq_s32(bytes, lowest(highest(vshrq_n_s32(total, 10), splat(-128)), splat(127)));
    }
}

/* A gather brings 16 columns of a row together, and one instruction sums their products. Only the even registers can
 * hold such sums, so two rows by two steps are done at once. GCC would not keep the loop free of moves. */
static void multiply(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    size_t rows = matrix->rows, columns = matrix->columns;
    uint32x4_t apart = vshlq_n_u32(vidupq_n_u32(0, 8), 3);
    for (size_t row = 0; row < rows; row += 2) {
        uint32x4_t weights = vaddq_n_u32(apart, (uint32_t)(uintptr_t)easr_row_of(matrix, row) - 256);
        const int8_t *first = inputs, *second = inputs + columns;
        int32_t upper = 0, lower = 0, next_upper = 0, next_lower = 0;
        __asm__("dls lr, %[count]\n"
                "1: vldrw.u32 q0, [%q[weights], #256]!\n"
                "vldrb.8 q1, [%[first]], #16\n"
                "vmlava.s8 %[a], q0, q1\n"
                "vldrb.8 q2, [%[second]], #16\n"
                "vmlava.s8 %[b], q0, q2\n"
                "vldrw.u32 q0, [%q[weights], #4]\n"
                "vmlava.s8 %[c], q0, q1\n"
                "vmlava.s8 %[d], q0, q2\n"
                "le lr, 1b"
                : [a] "+Te"(upper), [b] "+Te"(next_upper), [c] "+Te"(lower), [d] "+Te"(next_lower),
                  [weights] "+w"(weights), [first] "+r"(first), [second] "+r"(second)
                : [count] "r"(columns / 16)
                : "q0", "q1", "q2", "lr", "memory");
        sums[row] = upper, sums[row + 1] = lower;
        sums[rows + row] = next_upper, sums[rows + row + 1] = next_lower;
    }
}

const easr_kernels *easr_kernels_helium(void) {
    static const easr_kernels kernels = KERNELS("helium", multiply);
    return &kernels;
}
#else
const easr_kernels *easr_kernels_helium(void) { return NULL; }
#endif
