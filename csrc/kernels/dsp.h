/* The packed 16-bit multiplies of ARMv6 and of Cortex-M4 and M7. The other kernels there are the scalar ones. */
#include <arm_acle.h>

/* Four columns of both steps, widened to 16 bits: columns 0 and 2 side by side, and then 1 and 3. */
typedef struct {
    _Alignas(8) int32_t even[EASR_BATCH];
    int32_t odd[EASR_BATCH];
} widened;

typedef struct {
    int32_t upper, lower, next_upper, next_lower;
} two_by_two;

/* Adds four columns of two rows, which is all that the registers hold, and moves on. From C, GCC makes half as many
 * instructions again. */
static inline void add_columns(two_by_two *totals, const int8_t **weights, const widened **inputs) {
    int64_t w, x;
    int32_t halves;
    __asm__(
        "ldrd %Q[w], %R[w], [%[weights]], #64\n"
        "ldrd %Q[x], %R[x], [%[inputs]], #8\n"
        "sxtb16 %[halves], %Q[w]\n"
        "smlad %[a], %[halves], %Q[x], %[a]\n"
        "smlad %[b], %[halves], %R[x], %[b]\n"
        "sxtb16 %[halves], %R[w]\n"
        "smlad %[c], %[halves], %Q[x], %[c]\n"
        "smlad %[d], %[halves], %R[x], %[d]\n"
        "ldrd %Q[x], %R[x], [%[inputs]], #8\n"
        "sxtb16 %Q[w], %Q[w], ror #8\n"
        "sxtb16 %R[w], %R[w], ror #8\n"
        "smlad %[a], %Q[w], %Q[x], %[a]\n"
        "smlad %[b], %Q[w], %R[x], %[b]\n"
        "smlad %[c], %R[w], %Q[x], %[c]\n"
        "smlad %[d], %R[w], %R[x], %[d]"
        : [a] "+r"(totals->upper), [b] "+r"(totals->next_upper), [c] "+r"(totals->lower), [d] "+r"(totals->next_lower),
          [weights] "+r"(*weights), [inputs] "+r"(*inputs), [w] "=&r"(w), [x] "=&r"(x), [halves] "=&r"(halves)
        :
        : "memory");
}

static void multiply_packed(const easr_matrix *matrix, const int8_t *inputs, int32_t *sums) {
    widened wide[EASR_MAX_COLUMNS / 4];
    uint32_t rows = matrix->rows, columns = matrix->columns;
    for (uint32_t step = 0; step < EASR_BATCH; step++) {
        for (widened *group = wide; group < wide + columns / 4; group++, inputs += 4) {
            uint32_t word;
            memcpy(&word, __builtin_assume_aligned(inputs, 4), 4);
            group->even[step] = __sxtb16((int32_t)word);
            group->odd[step] = __sxtb16((int32_t)(word >> 8));
        }
    }
    for (uint32_t row = 0; row < rows; row += 2) {
        const int8_t *weights = easr_row_of(matrix, row);
        two_by_two totals = {0};
        for (const widened *x = wide, *end = wide + columns / 4; x != end;) {
            add_columns(&totals, &weights, &x);
            add_columns(&totals, &weights, &x);
            add_columns(&totals, &weights, &x);
            add_columns(&totals, &weights, &x);
        }
        sums[row] = totals.upper, sums[row + 1] = totals.lower;
        sums[rows + row] = totals.next_upper, sums[rows + row + 1] = totals.next_lower;
    }
}
