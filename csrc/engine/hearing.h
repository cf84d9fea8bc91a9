/* Audio to costs: the front end, the silence detector, and the network that it lets sleep. */
#ifndef EASR_HEARING_H
#define EASR_HEARING_H

#include "../bundle/bundle.h"
#include "../frontend/silence.h"
#include "../scorer/costs.h"
#include "../scorer/network.h"

#define EASR_QUEUE_STEPS 16

typedef struct {
    easr_mfcc mfcc;
    const easr_feature_tables *feature_tables;
    easr_envelopes envelopes;
    easr_silence silence;
    easr_network network;
    easr_phone_loop loop;
    int16_t *costs;
    uint32_t n_frames;
    int16_t bands_q8[EASR_FRAMES_PER_STEP * EASR_BANDS];
    int8_t queue[EASR_QUEUE_STEPS][EASR_FEATURES]; /* Steps not yet scored; while asleep, the pre-roll. */
    uint64_t steps, next_scored;
    uint32_t warm_up; /* Outputs still to come that describe steps before the start, or before a sleep. */
    int32_t hangover; /* Steps until the network may sleep. */
    bool asleep;
    int32_t voice_level; /* The recent peak. */
    uint32_t loud;       /* A bit for each recent step, newest lowest, that was sound at about the voice's level. */
} easr_hearing;

/* `hearing` is NULL when the arena only counts. */
void easr_hearing_layout(easr_hearing *hearing, easr_arena *arena, const easr_bundle *bundle, uint32_t cpu);
void easr_hearing_reset(easr_hearing *hearing);

/* Takes at most easr_mfcc_needed samples, and returns whether they completed a frame. */
bool easr_hearing_feed(easr_hearing *hearing, const int16_t *pcm, size_t n_samples, bool may_sleep);

static inline bool easr_hearing_waiting(const easr_hearing *hearing) {
    return !hearing->asleep && hearing->next_scored < hearing->steps;
}

typedef struct {
    uint64_t step;
    easr_frame_summary summary;
    const int16_t *costs;
} easr_scored;

/* Runs the network on a waiting step. False while it is warming up. */
bool easr_hearing_score(easr_hearing *hearing, easr_scored *scored);

/* Whether a step from `step` on was loud. */
bool easr_hearing_sound_since(const easr_hearing *hearing, uint64_t step);

#endif
