/* The kernels that every instruction set builds from the same operations on LANES 32-bit integers.
 *
 * The including file defines `lanes`, LANES and: load, store, splat, reversed, add, sub (both wrap), shift_left,
 * lowest, highest, mul_q31 (the product over 2^31, rounded down), transpose (LANES vectors, in place) and
 * weighed_pairs (of int16 in a row, the first of each pair times one weight plus the second times another). */

typedef struct {
    lanes re, im;
} complex_lanes;

static inline complex_lanes complex_add(complex_lanes a, complex_lanes b) {
    return (complex_lanes){add(a.re, b.re), add(a.im, b.im)};
}

static inline complex_lanes complex_sub(complex_lanes a, complex_lanes b) {
    return (complex_lanes){sub(a.re, b.re), sub(a.im, b.im)};
}

static inline complex_lanes rotate(complex_lanes a, lanes re, lanes im) {
    return (complex_lanes){sub(mul_q31(a.re, re), mul_q31(a.im, im)), add(mul_q31(a.re, im), mul_q31(a.im, re))};
}

static inline complex_lanes complex_load(const easr_complex_block *block, int at) {
    return (complex_lanes){load(block->re + at), load(block->im + at)};
}

static inline void complex_store(easr_complex_block *block, int at, complex_lanes value) {
    store(block->re + at, value.re);
    store(block->im + at, value.im);
}

static inline void fft4(const easr_complex_block *block, int at, int stride, complex_lanes out[4]) {
    complex_lanes a = complex_load(block, at), b = complex_load(block, at + stride);
    complex_lanes c = complex_load(block, at + 2 * stride), d = complex_load(block, at + 3 * stride);
    complex_lanes even = complex_add(a, c), odd = complex_add(b, d);
    complex_lanes straight = complex_sub(a, c), turned = {sub(b.im, d.im), sub(d.re, b.re)};
    out[0] = complex_add(even, odd);
    out[1] = complex_add(straight, turned);
    out[2] = complex_sub(even, odd);
    out[3] = complex_sub(straight, turned);
}

/* A 16-point FFT down each of the 16 columns. */
static void fft_columns(const easr_fft_tables *tables, easr_complex_block *data, easr_complex_block *scratch) {
    complex_lanes out[4];
    for (int column = 0; column < 16; column += LANES) {
        for (int n = 0; n < 4; n++) {
            fft4(data, 16 * n + column, 64, out);
            for (int k = 0; k < 4; k++) {
                if (n && k)
                    out[k] = rotate(out[k], splat(tables->root16_re_q31[n * k]), splat(tables->root16_im_q31[n * k]));
                complex_store(scratch, 64 * k + 16 * n + column, out[k]);
            }
        }
        for (int k = 0; k < 4; k++) {
            fft4(scratch, 64 * k + column, 16, out);
            for (int m = 0; m < 4; m++) complex_store(data, 64 * m + 16 * k + column, out[m]);
        }
    }
}

static void rotate_and_transpose(const easr_fft_tables *tables, const easr_complex_block *in, easr_complex_block *out) {
    for (int row = 0; row < 16; row += LANES) {
        for (int column = 0; column < 16; column += LANES) {
            lanes re[LANES], im[LANES];
            for (int i = 0; i < LANES; i++) {
                int at = 16 * (row + i) + column;
                complex_lanes root = complex_load(&tables->root256_q31, at);
                complex_lanes value = rotate(complex_load(in, at), root.re, root.im);
                re[i] = value.re;
                im[i] = value.im;
            }
            transpose(re);
            transpose(im);
            for (int i = 0; i < LANES; i++) complex_store(out, 16 * (column + i) + row, (complex_lanes){re[i], im[i]});
        }
    }
}

/* Turns the FFT of (even + i odd) into twice the FFT of the real signal, bin k together with bin 256 - k. */
static void untangle(const easr_fft_tables *tables, const easr_complex_block *in, easr_complex_block *out) {
    for (int k = 0; k < EASR_BINS / 2; k += LANES) {
        int mirror = EASR_BINS - LANES - k;
        complex_lanes a = complex_load(in, k + 1);
        complex_lanes b = {reversed(load(in->re + mirror)), reversed(load(in->im + mirror))};
        complex_lanes even = {add(a.re, b.re), sub(a.im, b.im)}, odd = {add(a.im, b.im), sub(b.re, a.re)};
        odd = rotate(odd, load(tables->root512_re_q31 + k), load(tables->root512_im_q31 + k));
        complex_store(out, k + 1, complex_add(even, odd));
        complex_store(out, mirror, (complex_lanes){reversed(sub(even.re, odd.re)), reversed(sub(odd.im, even.im))});
    }
}

/* Even samples go to `re` and odd ones to `im`, in Q12. Returns the left shift that brings their peak to 30 bits. */
static int emphasise(const int16_t *restrict samples, int16_t emphasis_q12, easr_complex_block *restrict out) {
    int32_t total = 0;
    for (int n = 1; n <= EASR_WINDOW; n++) total += samples[n];
    int32_t rest = 4096 - emphasis_q12;
    int32_t offset = total / EASR_WINDOW * rest + total % EASR_WINDOW * rest / EASR_WINDOW;
    lanes sizes = splat(1);
    /* The last vector overlaps the one before it, unless the window is whole vectors. */
    for (int next = 0; next < EASR_WINDOW / 2; next += LANES) {
        int n = easr_min(next, EASR_WINDOW / 2 - LANES);
        lanes even = sub(weighed_pairs(samples + 2 * n, (int16_t)-emphasis_q12, 4096), splat(offset));
        lanes odd = sub(weighed_pairs(samples + 2 * n + 1, (int16_t)-emphasis_q12, 4096), splat(offset));
        store(out->re + n, even);
        store(out->im + n, odd);
        sizes = highest(sizes, highest(highest(even, sub(splat(-1), even)), highest(odd, sub(splat(-1), odd))));
    }
    int32_t peaks[LANES], peak = 0;
    store(peaks, sizes);
    for (int i = 0; i < LANES; i++) peak |= peaks[i];
    for (int n = EASR_WINDOW / 2; n < EASR_BINS; n++) out->re[n] = out->im[n] = 0;
    return 30 - easr_bit_length((uint32_t)peak);
}

/* Windowed samples are below 2^22 and the window sums to 200, so no stage passes 2 * 200 * 2^22 < 2^31. */
static int spectrum(const easr_fft_tables *tables, const int16_t *samples, int16_t emphasis_q12,
                    easr_complex_block *data) {
    EASR_ALIGNED easr_complex_block scratch;
    int shift = emphasise(samples, emphasis_q12, data);
    /* The last vector may reach past the window, where the samples are zeros. */
    for (int n = 0; n < EASR_WINDOW / 2; n += LANES) {
        store(data->re + n, mul_q31(shift_left(load(data->re + n), shift), load(tables->window_even_q23 + n)));
        store(data->im + n, mul_q31(shift_left(load(data->im + n), shift), load(tables->window_odd_q23 + n)));
    }
    fft_columns(tables, data, &scratch);
    rotate_and_transpose(tables, data, &scratch);
    fft_columns(tables, &scratch, data);
    untangle(tables, &scratch, data);
    return shift;
}

static void rescale(int32_t *restrict sums, const int32_t *biases, const int32_t *scales, int32_t floor, size_t rows) {
    for (const int32_t *end = sums + rows; sums < end;
         sums += EASR_TILE_ROWS, biases += EASR_TILE_ROWS, scales += EASR_TILE_ROWS) {
        for (size_t i = 0; i < EASR_TILE_ROWS; i += LANES) {
            lanes bias = load(biases + i), scale = load(scales + i);
            for (size_t step = 0, at = i; step < EASR_BATCH; step++, at += rows) {
                lanes sum = lowest(highest(add(load(sums + at), bias), splat(floor)), splat((1 << 23) - 1));
                store(sums + at, mul_q31(shift_left(sum, 8), scale));
            }
        }
    }
}

/* These are plain C, here so that the compiler may vectorise them with the including file's instructions. */

static inline uint64_t power_of(const easr_complex_block *bins, int bin) {
    int32_t re = bins->re[bin] >> 8, im = bins->im[bin] >> 8;
    return (uint64_t)((int64_t)re * re + (int64_t)im * im);
}

/* A bin has 5 + shift fraction bits, and loses 8 to fit its square. The filter's weight adds 12. */
static inline int band_fraction_bits(int shift) { return 2 * (shift - 3) + 12; }

#ifndef OWN_BANDS
static int16_t log_band(const easr_band_tables *tables, uint64_t power, int fraction_bits) {
    if (!power) return (int16_t)tables->floor_q8;
    int length = easr_bit_length(power);
    uint32_t mantissa = (uint32_t)((power << (64 - length)) >> 48);
    const int16_t *pair = tables->log2_q14 + (mantissa >> 10 & 31);
    int32_t fraction_q14 = pair[0] + (((pair[1] - pair[0]) * (int32_t)(mantissa & 1023)) >> 10);
    int32_t log_q8 = (length - 1 - fraction_bits) * 256 + ((fraction_q14 + 32) >> 6);
    return (int16_t)easr_clamp(log_q8, tables->floor_q8, EASR_MAX_BAND_Q8);
}

static void bands(const easr_band_tables *tables, const easr_complex_block *bins, int shift, int16_t *bands_q8) {
    EASR_ALIGNED uint64_t powers[EASR_BINS];
    for (int bin = 0; bin < EASR_BINS; bin++) powers[bin] = power_of(bins, bin);
    uint64_t risen = 0;
    for (int edge = 0, bin = tables->edge_bins[0]; edge <= EASR_BANDS; edge++) {
        uint64_t whole = 0, rising = 0;
        /* A band has a few bins. Written with a test in it, the loop is not vectorised, which would cost more. */
        for (; bin != tables->edge_bins[edge + 1] && bin < EASR_BINS; bin++) {
            whole += powers[bin];
            rising += powers[bin] * (uint16_t)tables->rise_q12[bin];
        }
        if (edge) bands_q8[edge - 1] = log_band(tables, risen + whole * 4096 - rising, band_fraction_bits(shift));
        risen = rising;
    }
}
#endif

static int32_t movement(const int16_t *samples, size_t lag) {
    int32_t total = 0;
    for (size_t n = 0; n < EASR_HOP; n++) {
        int16_t step = (int16_t)(samples[n + lag] - samples[n]);
        total += step < 0 ? -step : step;
    }
    return total;
}

static void standardise(const int32_t *restrict values, const int32_t *restrict means,
                        const int32_t *restrict gains_q16, int8_t *restrict bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t centred = easr_clamp(values[i] - means[i], -UINT16_MAX, UINT16_MAX);
        bytes[i] = (int8_t)easr_clamp((centred * gains_q16[i] + (1 << 15)) >> 16, -128, 127);
    }
}

#ifndef OWN_NARROWING
static void behind_best(const int32_t *restrict scores_q12, size_t count, int32_t ceiling, int16_t *restrict costs) {
    int32_t best = INT32_MIN;
    for (size_t i = 0; i < count; i++) best = easr_max(best, scores_q12[i]);
    for (size_t i = 0; i < count; i++) costs[i] = (int16_t)easr_min((best >> 6) - (scores_q12[i] >> 6), ceiling);
}

static void narrow(const int32_t *restrict sums_q10, int32_t skip_q10, int32_t offset_q10, int8_t *restrict bytes,
                   size_t count) {
    if (skip_q10)
        for (size_t i = 0; i < count; i++)
            bytes[i] = (int8_t)easr_clamp((sums_q10[i] + bytes[i] * skip_q10 + offset_q10) >> 10, -128, 127);
    else /* As the wide layers have it. */
        for (size_t i = 0; i < count; i++) bytes[i] = (int8_t)easr_clamp((sums_q10[i] + offset_q10) >> 10, -128, 127);
}
#endif

/* The rest serve the second look. */

static void accumulate(const int32_t *sums, const int32_t *scales, int32_t peak, int32_t *totals, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        lanes term = mul_q31(mul_q31(shift_left(load(sums + i), 9), load(scales + i)), splat(peak << 12));
        store(totals + i, add(load(totals + i), lowest(highest(term, splat(-(1 << 23))), splat(1 << 23))));
    }
}

static int32_t quantise(const int32_t *restrict values, size_t count, int32_t most, int8_t *restrict bytes) {
    int32_t lowest_value = 0, peak = 1;
    for (size_t i = 0; i < count; i++) {
        lowest_value = easr_min(lowest_value, values[i]);
        peak = easr_max(peak, values[i]);
    }
    peak = easr_min(easr_max(peak, -easr_max(lowest_value, -EASR_MAX_PEAK)), EASR_MAX_PEAK);
    int32_t gain_q23 = (most << 23) / peak;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (int8_t)((easr_clamp(values[i], -peak, peak) * gain_q23 + (1 << 22)) >> 23);
    return peak;
}

static void gelu(int32_t *values_q10, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t near = easr_clamp(values_q10[i], -2560, 2560), size = near < 0 ? -near : near, rest = 2560 - size;
        values_q10[i] = easr_max(values_q10[i], 0) - ((size * (rest * rest >> 10) * 5) >> 16);
    }
}

static int32_t shares(const int32_t *restrict log2s_q10, size_t count, int8_t *restrict bytes) {
    int32_t best = INT32_MIN, total = 0;
    for (size_t i = 0; i < count; i++) best = easr_max(best, log2s_q10[i]);
    for (size_t i = 0; i < count; i++) {
        int32_t below = easr_min(best - log2s_q10[i], 10 << 10), part = below & 1023;
        int32_t power_q10 = 1024 - (part * (688 - (part * 176 >> 10)) >> 10); /* A parabola, good to 0.3%. */
        int32_t share = ((power_q10 * 255 >> (below >> 10)) + 512) >> 10;
        bytes[i] = (int8_t)(share - 128);
        total += share;
    }
    return total;
}

/* The including file adds the multiplying kernel, and those that it has called its OWN. */
#define KERNELS(name, multiply)                                                                                        \
    {                                                                                                                  \
        name, movement, spectrum, bands, standardise, multiply, rescale, narrow, behind_best, accumulate, quantise,    \
            gelu, shares                                                                                               \
    }
