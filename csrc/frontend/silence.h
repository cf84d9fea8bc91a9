/* The silence detector: is anything louder than the room? */
#ifndef EASR_SILENCE_H
#define EASR_SILENCE_H

#include "features.h"

#define EASR_SILENCE_GROUPS 5

/* Levels are sums over the bands and frames of a group, so 1 dB is this much. */
#define EASR_DB (256 * EASR_FRAMES_PER_STEP * (EASR_BANDS / EASR_SILENCE_GROUPS) * 100 / 301)

typedef struct {
    bool started;
    int32_t room[EASR_SILENCE_GROUPS];
} easr_silence;

typedef struct {
    bool sound;
    int32_t level; /* Of the loudest group. */
    /* Of the loudest band, less most of the pre-emphasis, so that voices compare as they do by ear. */
    uint8_t decibels;
} easr_loudness;

easr_loudness easr_silence_step(easr_silence *silence, const int32_t *sums_q8);

#endif
