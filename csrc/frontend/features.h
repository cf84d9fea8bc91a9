/* Three frames of bands to one step of input for the network. */
#ifndef EASR_FEATURES_H
#define EASR_FEATURES_H

#include "mfcc.h"

#define EASR_FRAMES_PER_STEP 3
#define EASR_STEP (EASR_FRAMES_PER_STEP * EASR_HOP)
#define EASR_FEATURES (EASR_FRAMES_PER_STEP * EASR_CEPSTRA + 2 * EASR_BANDS)

typedef struct {
    int32_t peak_fall_q8, floor_rise_q8;
    int32_t mean_q8[EASR_FEATURES];
    int32_t gain_q16[EASR_FEATURES];
} easr_feature_tables;

/* Each band's distance from its running peak and floor lets the network tell the speaker from the room behind. */
typedef struct {
    bool started;
    int32_t peak_q8[EASR_BANDS], floor_q8[EASR_BANDS];
} easr_envelopes;

bool easr_feature_tables_valid(const easr_feature_tables *tables);

/* `bands_q8` holds the step's frames, one after another. `sums_q8` receives each band's sum over them. */
void easr_features(const easr_kernels *kernels, const easr_mfcc_tables *mfcc, const easr_feature_tables *tables,
                   easr_envelopes *envelopes, const int16_t *bands_q8, int32_t *sums_q8, int8_t *features);

#endif
