/* Each kernel that this CPU can run equals the scalar one, bit for bit. Prints their names, and the chosen one. */
#include "frontend/mfcc.h"
#include "support.h"

static void check_multiply(const easr_kernels *kernels, uint32_t rows, uint32_t columns, int weight, int input) {
    int8_t *weights = allocate(rows * columns), *x = allocate(EASR_BATCH * columns);
    int32_t *row_sums = calloc(rows, 4), *expected = calloc(EASR_BATCH * rows, 4),
            *sums = allocate(EASR_BATCH * rows * 4);
    for (uint32_t column = 0; column < EASR_BATCH * columns; column++)
        x[column] = (int8_t)(input ? input : random_between(-128, 127));
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            int value = weight ? weight : random_between(-EASR_MAX_WEIGHT, EASR_MAX_WEIGHT);
            weights[row / 16 * 16 * columns + column / 4 * 64 + row % 16 * 4 + column % 4] = (int8_t)value;
            row_sums[row] += value;
            for (uint32_t step = 0; step < EASR_BATCH; step++)
                expected[step * rows + row] += value * x[step * columns + column];
        }
    }
    kernels->multiply(&(easr_matrix){rows, columns, weights, row_sums}, x, sums);
    CHECK(memcmp(sums, expected, EASR_BATCH * rows * 4) == 0);
    free(weights), free(x), free(row_sums), free(expected), free(sums);
}

static void check_rescale_and_narrow(const easr_kernels *kernels) {
    enum { ROWS = 48, COUNT = EASR_BATCH * ROWS };
    int32_t sums[COUNT], before[COUNT], biases[COUNT], scales[COUNT], floor = random_bits() & 1 ? 0 : -(1 << 23);
    int32_t skip = random_between(0, 1 << 16) >> random_between(0, 20), offset = random_between(-(1 << 17), 1 << 17);
    int8_t bytes[COUNT], skipped[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sums[i] = before[i] = random_between(-(1 << 23), 1 << 23) >> random_between(0, 20);
        biases[i] = random_between(-(1 << 30), 1 << 30) >> random_between(0, 30);
        scales[i] = random_between(0, (1 << 30) - 1) >> random_between(0, 12);
        bytes[i] = skipped[i] = (int8_t)random_between(-128, 127);
    }
    kernels->rescale(sums, biases, scales, floor, ROWS);
    kernels->narrow(sums, skip, offset, bytes, COUNT);
    for (int i = 0; i < COUNT; i++) {
        CHECK(sums[i] ==
              ((int64_t)easr_clamp(before[i] + biases[i % ROWS], floor, (1 << 23) - 1) * scales[i % ROWS]) >> 23);
        CHECK(bytes[i] == easr_clamp((sums[i] + skipped[i] * skip + offset) >> 10, -128, 127));
    }
}

static void check_standardise_and_behind_best(const easr_kernels *kernels) {
    enum { COUNT = 48 };
    int32_t values[COUNT], means[COUNT], gains[COUNT], best = INT32_MIN, ceiling = random_between(1, 4096);
    int8_t bytes[COUNT];
    int16_t costs[COUNT];
    for (int i = 0, bits = random_between(0, 12); i < COUNT; i++) {
        best = easr_max(best, values[i] = random_between(-(1 << 19), 1 << 19) >> bits);
        means[i] = random_between(-(1 << 18), 1 << 18) >> bits;
        gains[i] = random_between(0, INT16_MAX) >> random_between(0, 8);
    }
    kernels->standardise(values, means, gains, bytes, COUNT);
    kernels->behind_best(values, COUNT, ceiling, costs);
    for (int i = 0; i < COUNT; i++) {
        CHECK(bytes[i] ==
              easr_clamp((easr_clamp(values[i] - means[i], -65535, 65535) * gains[i] + 32768) >> 16, -128, 127));
        CHECK(costs[i] == easr_min((best >> 6) - (values[i] >> 6), ceiling));
    }
}

static void check_encoder_kernels(const easr_kernels *kernels) {
    enum { COUNT = 48 };
    const easr_kernels *both[] = {easr_kernels_scalar(), kernels};
    int32_t sums[COUNT], scales[COUNT], totals[2][COUNT], results[2][2], peak = random_between(1, EASR_MAX_PEAK);
    int8_t bytes[2][2][COUNT] = {0};
    size_t some = (size_t)random_between(1, COUNT);
    for (int i = 0, bits = random_between(0, 20); i < COUNT; i++) {
        sums[i] = random_between(1 - (1 << 22), (1 << 22) - 1) >> bits;
        scales[i] = (int32_t)(random_bits() >> random_between(1, 12));
        totals[0][i] = totals[1][i] = random_between(-(1 << 28), 1 << 28) >> (bits + 6);
    }
    for (int i = 0; i < 2; i++) {
        both[i]->accumulate(sums, scales, peak, totals[i], COUNT);
        results[i][0] = both[i]->quantise(totals[i], some, 127, bytes[i][0]);
        results[i][1] = both[i]->shares(totals[i], some, bytes[i][1]);
        both[i]->gelu(totals[i], some);
    }
    CHECK(!memcmp(totals[0], totals[1], sizeof totals[0]) && !memcmp(bytes[0], bytes[1], sizeof bytes[0]) &&
          !memcmp(results[0], results[1], sizeof results[0]));
}

static void check_front_end(const easr_kernels *kernels, const easr_mfcc_tables *tables, int round) {
    enum { SAMPLES = EASR_WINDOW + 1 };
    int16_t pcm[SAMPLES], bands[2][EASR_BANDS];
    for (int n = 0; n < SAMPLES; n++) {
        int square = n / (round / 4 + 1) % 2 ? INT16_MAX : INT16_MIN, noise = random_between(INT16_MIN, INT16_MAX);
        int kinds[] = {square, noise, noise >> round % 17, n == round ? INT16_MAX : INT16_MIN};
        pcm[n] = (int16_t)kinds[round % 4];
    }
    static easr_complex_block bins[2];
    int shifts[2];
    for (int i = 0; i < 2; i++) {
        const easr_kernels *set = i ? kernels : easr_kernels_scalar();
        shifts[i] = set->spectrum(&tables->fft, pcm, (int16_t)tables->emphasis_q12, &bins[i]);
        set->bands(&tables->bands, &bins[i], shifts[i], bands[i]);
    }
    CHECK(kernels->movement(pcm, round % 9) == easr_kernels_scalar()->movement(pcm, round % 9));
    CHECK(shifts[0] == shifts[1] && memcmp(&bins[0], &bins[1], sizeof bins[0]) == 0);
    CHECK(memcmp(bands[0], bands[1], sizeof bands[0]) == 0);
}

int main(int count, char **arguments) {
    easr_bundle bundle;
    CHECK(count == 2);
    void *bytes = open_bundle(&bundle, arguments[1]);
    const uint32_t flags[] = {0, 0, 0, EASR_CPU_AVX2, EASR_CPU_VNNI, EASR_CPU_NEON, EASR_CPU_DOTPROD};
    const easr_kernels *(*const sets[])(void) = {easr_kernels_scalar, easr_kernels_dsp,  easr_kernels_helium,
                                                 easr_kernels_avx2,   easr_kernels_vnni, easr_kernels_neon,
                                                 easr_kernels_dotprod};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        const easr_kernels *kernels = flags[i] & ~easr_host_cpu() ? NULL : sets[i]();
        if (!kernels) continue;
        for (uint32_t columns = 16; columns <= 144; columns += 16)
            check_multiply(kernels, 16 + columns % 128, columns, 0, 0);
        for (int signs = 0; signs < 4; signs++)
            check_multiply(kernels, 32, EASR_MAX_COLUMNS, signs & 1 ? EASR_MAX_WEIGHT : -EASR_MAX_WEIGHT,
                           signs & 2 ? 127 : -128);
        for (int round = 0; round < 400; round++) {
            check_rescale_and_narrow(kernels);
            check_standardise_and_behind_best(kernels);
            check_encoder_kernels(kernels);
            check_front_end(kernels, (const void *)easr_bundle_section(&bundle, EASR_SECTION_MFCC).bytes, round);
        }
        puts(kernels->name);
    }
    puts(easr_kernels_for(easr_host_cpu())->name);
    free(bytes);
}
