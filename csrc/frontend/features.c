#include "features.h"

bool easr_feature_tables_valid(const easr_feature_tables *tables) {
    /* A gain of 15 bits leaves 16 for the centred value. */
    for (int i = 0; i < EASR_FEATURES; i++)
        if (!easr_within(tables->mean_q8[i], -(1 << 18), 1 << 18) || !easr_within(tables->gain_q16[i], 0, INT16_MAX))
            return false;
    return easr_within(tables->peak_fall_q8, 0, INT16_MAX) && easr_within(tables->floor_rise_q8, 0, INT16_MAX);
}

void easr_features(const easr_kernels *kernels, const easr_mfcc_tables *mfcc, const easr_feature_tables *tables,
                   easr_envelopes *envelopes, const int16_t *bands_q8, int32_t *sums_q8, int8_t *features) {
    int32_t wide_q8[EASR_FEATURES];
    int32_t *below_peak = wide_q8 + EASR_FRAMES_PER_STEP * EASR_CEPSTRA, *above_floor = below_peak + EASR_BANDS;
    memset(sums_q8, 0, EASR_BANDS * sizeof *sums_q8);
    for (int frame = 0; frame < EASR_FRAMES_PER_STEP; frame++, bands_q8 += EASR_BANDS) {
        easr_mfcc_cepstra(mfcc, bands_q8, wide_q8 + frame * EASR_CEPSTRA);
        for (int band = 0; band < EASR_BANDS; band++) sums_q8[band] += bands_q8[band];
    }
    if (!envelopes->started) {
        memcpy(envelopes->peak_q8, sums_q8, sizeof envelopes->peak_q8);
        memcpy(envelopes->floor_q8, sums_q8, sizeof envelopes->floor_q8);
        envelopes->started = true;
    }
    for (int band = 0; band < EASR_BANDS; band++) {
        envelopes->peak_q8[band] = easr_max(envelopes->peak_q8[band] - tables->peak_fall_q8, sums_q8[band]);
        envelopes->floor_q8[band] = easr_min(envelopes->floor_q8[band] + tables->floor_rise_q8, sums_q8[band]);
        below_peak[band] = envelopes->peak_q8[band] - sums_q8[band];
        above_floor[band] = sums_q8[band] - envelopes->floor_q8[band];
    }
    kernels->standardise(wide_q8, tables->mean_q8, tables->gain_q16, features, EASR_FEATURES);
}
