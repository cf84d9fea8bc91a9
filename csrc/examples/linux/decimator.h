/* 48 kHz to 16 kHz, as I2S microphones need. Dropping samples without a filter would fold hiss into the speech. */
#ifndef DECIMATOR_H
#define DECIMATOR_H

#include <stddef.h>
#include <stdint.h>

#define DECIMATOR_TAPS 63

/* Start with all zeros. */
typedef struct {
    int16_t recent[2 * DECIMATOR_TAPS]; /* Each sample stands twice, so that the last 63 are always side by side. */
    unsigned at, phase;
} decimator;

/* Returns the number of samples written, at most count / 3 + 1. `out` may be `in`. */
static inline size_t decimate(decimator *state, const int16_t *in, size_t count, int16_t *out) {
    /* Half of a symmetric Kaiser-windowed low-pass filter: flat to 6.5 kHz, and over 40 dB down from 8.8 kHz. */
    static const int16_t taps_q15[DECIMATOR_TAPS / 2 + 1] = {
        -6,  -16, -12, 13,   40,   35,   -17, -79,  -79, 13,   132,   153,   11,  -199, -269, -70,
        276, 442, 188, -356, -700, -407, 431, 1108, 832, -492, -1896, -1864, 532, 4720, 8730, 10381};
    size_t written = 0;
    for (size_t n = 0; n < count; n++) {
        state->recent[state->at] = state->recent[state->at + DECIMATOR_TAPS] = in[n];
        state->at = (state->at + 1) % DECIMATOR_TAPS;
        if ((state->phase = (state->phase + 1) % 3)) continue;
        const int16_t *window = state->recent + state->at;
        int64_t sum = taps_q15[DECIMATOR_TAPS / 2] * window[DECIMATOR_TAPS / 2];
        for (int k = 0; k < DECIMATOR_TAPS / 2; k++) sum += taps_q15[k] * (window[k] + window[DECIMATOR_TAPS - 1 - k]);
        sum /= 32768;
        out[written++] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
    }
    return written;
}

#endif
