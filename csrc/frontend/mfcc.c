#include "mfcc.h"

#define MAX_DCT_Q13 2048
_Static_assert((int64_t)EASR_MAX_BAND_Q8 *MAX_DCT_Q13 *EASR_BANDS < INT32_MAX - 4096, "the DCT sums in 32 bits");

static bool lacks_minimum(const int32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] == INT32_MIN) return false;
    return true;
}

static bool all_within(const int16_t *values, size_t count, int32_t low, int32_t high) {
    for (size_t i = 0; i < count; i++)
        if (!easr_within(values[i], low, high)) return false;
    return true;
}

static bool bands_valid(const easr_band_tables *tables) {
    for (int edge = 0; edge < EASR_BANDS + 2; edge++)
        if (!easr_within(tables->edge_bins[edge], edge ? tables->edge_bins[edge - 1] : 1, EASR_BINS)) return false;
    return easr_within(tables->floor_q8, 0, EASR_MAX_BAND_Q8) && all_within(tables->rise_q12, EASR_BINS, 0, 4096);
}

bool easr_mfcc_tables_valid(const easr_mfcc_tables *tables) {
    for (int k = 0; k < EASR_CEPSTRA; k++)
        if (!all_within(tables->dct_q13[k], EASR_BANDS, -MAX_DCT_Q13, MAX_DCT_Q13)) return false;
    return lacks_minimum((const int32_t *)&tables->fft, sizeof tables->fft / sizeof(int32_t)) &&
           easr_within(tables->hop, 1, EASR_WINDOW) && easr_within(tables->emphasis_q12, 0, 4096) &&
           bands_valid(&tables->bands);
}

void easr_mfcc_init(easr_mfcc *mfcc, const easr_mfcc_tables *tables, const easr_kernels *kernels) {
    mfcc->tables = tables;
    mfcc->kernels = kernels;
    mfcc->n_samples = 0;
}

bool easr_mfcc_take(easr_mfcc *mfcc, const int16_t *pcm, size_t n_samples) {
    if (pcm)
        memcpy(mfcc->samples + mfcc->n_samples, pcm, n_samples * sizeof *pcm);
    else
        memset(mfcc->samples + mfcc->n_samples, 0, n_samples * sizeof *pcm);
    mfcc->n_samples += n_samples;
    return !easr_mfcc_needed(mfcc);
}

void easr_mfcc_finish(easr_mfcc *mfcc, int16_t *bands_q8) {
    const easr_mfcc_tables *tables = mfcc->tables;
    if (bands_q8) {
        EASR_ALIGNED easr_complex_block bins;
        int shift = mfcc->kernels->spectrum(&tables->fft, mfcc->samples, (int16_t)tables->emphasis_q12, &bins);
        mfcc->kernels->bands(&tables->bands, &bins, shift, bands_q8);
    }
    mfcc->n_samples = EASR_WINDOW + 1 - (size_t)tables->hop;
    memmove(mfcc->samples, mfcc->samples + tables->hop, mfcc->n_samples * sizeof *mfcc->samples);
}

size_t easr_mfcc_feed(easr_mfcc *mfcc, const int16_t *pcm, size_t n_samples, int16_t *bands_q8) {
    size_t frames = 0;
    for (size_t needed; (needed = easr_mfcc_needed(mfcc)) <= n_samples; pcm += needed, n_samples -= needed) {
        easr_mfcc_take(mfcc, pcm, needed);
        easr_mfcc_finish(mfcc, bands_q8 + EASR_BANDS * frames++);
    }
    easr_mfcc_take(mfcc, pcm, n_samples);
    return frames;
}

void easr_mfcc_cepstra(const easr_mfcc_tables *tables, const int16_t *bands_q8, int32_t *cepstra_q8) {
    for (int k = 0; k < EASR_CEPSTRA; k++) {
        int32_t sum = 0;
        for (int band = 0; band < EASR_BANDS; band++) sum += tables->dct_q13[k][band] * bands_q8[band];
        cepstra_q8[k] = (sum + 4096) >> 13;
    }
}
