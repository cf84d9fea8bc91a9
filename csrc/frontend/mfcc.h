/* Streaming fixed-point MFCC: samples to log mel bands, and bands to cepstra. */
#ifndef EASR_MFCC_H
#define EASR_MFCC_H

#include "../kernels/kernels.h"

#define EASR_CEPSTRA 32

typedef struct {
    easr_fft_tables fft;
    int32_t hop; /* EASR_HOP in a bundle. Training varies it, to change the tempo. */
    int32_t emphasis_q12;
    easr_band_tables bands;
    int16_t dct_q13[EASR_CEPSTRA][EASR_BANDS];
} easr_mfcc_tables;

typedef struct {
    const easr_mfcc_tables *tables;
    const easr_kernels *kernels;
    size_t n_samples;
    int16_t samples[EASR_WINDOW + 1]; /* Pre-emphasis needs the one before the window. */
} easr_mfcc;

bool easr_mfcc_tables_valid(const easr_mfcc_tables *tables);
void easr_mfcc_init(easr_mfcc *mfcc, const easr_mfcc_tables *tables, const easr_kernels *kernels);

/* The number of samples that completes the next frame. */
static inline size_t easr_mfcc_needed(const easr_mfcc *mfcc) { return EASR_WINDOW + 1 - mfcc->n_samples; }

/* Takes at most that many, which are zeros if `pcm` is NULL. True if the frame is whole, and must be finished. */
bool easr_mfcc_take(easr_mfcc *mfcc, const int16_t *pcm, size_t n_samples);
/* Writes its EASR_BANDS values of log2(power), unless `bands_q8` is NULL, and begins the next. */
void easr_mfcc_finish(easr_mfcc *mfcc, int16_t *bands_q8);
/* Both, for any number of samples. Returns the number of frames written. */
size_t easr_mfcc_feed(easr_mfcc *mfcc, const int16_t *pcm, size_t n_samples, int16_t *bands_q8);

void easr_mfcc_cepstra(const easr_mfcc_tables *tables, const int16_t *bands_q8, int32_t *cepstra_q8);

#endif
