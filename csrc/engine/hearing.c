#include "hearing.h"

#define PRE_ROLL 12
#define HANGOVER 16 /* Longer than the look-ahead, so that the last sound is scored before sleeping. */
#define VOICE_RANGE (15 * EASR_DB)
#define VOICE_FALL (EASR_DB / 10)
_Static_assert(PRE_ROLL<EASR_QUEUE_STEPS && HANGOVER> EASR_MAX_LOOK_AHEAD, "no step with sound goes unscored");

void easr_hearing_layout(easr_hearing *hearing, easr_arena *arena, const easr_bundle *bundle, uint32_t cpu) {
    const easr_kernels *kernels = easr_kernels_for(cpu);
    const easr_cost_header *header = (const easr_cost_header *)easr_bundle_section(bundle, EASR_SECTION_COSTS).bytes;
    easr_network network;
    easr_network_layout(&network, arena, easr_bundle_section(bundle, EASR_SECTION_NETWORK), kernels);
    int16_t *costs = easr_arena_take(arena, easr_costs_count(header) * sizeof *costs);
    if (!hearing) return;
    easr_mfcc_init(&hearing->mfcc, (const easr_mfcc_tables *)easr_bundle_section(bundle, EASR_SECTION_MFCC).bytes,
                   kernels);
    hearing->feature_tables = (const easr_feature_tables *)easr_bundle_section(bundle, EASR_SECTION_FEATURES).bytes;
    hearing->network = network;
    hearing->loop.header = header;
    hearing->costs = costs;
}

void easr_hearing_reset(easr_hearing *hearing) {
    easr_mfcc_init(&hearing->mfcc, hearing->mfcc.tables, hearing->mfcc.kernels);
    easr_network_reset(&hearing->network);
    easr_phone_loop_init(&hearing->loop, hearing->loop.header);
    hearing->envelopes.started = hearing->silence.started = hearing->asleep = false;
    hearing->steps = hearing->next_scored = hearing->n_frames = hearing->loud = 0;
    hearing->hangover = hearing->voice_level = 0;
    hearing->warm_up = hearing->network.look_ahead;
}

static void finish_step(easr_hearing *hearing, bool may_sleep) {
    int32_t sums_q8[EASR_BANDS];
    bool caught_up = hearing->next_scored == hearing->steps;
    int8_t *features = hearing->queue[hearing->steps++ % EASR_QUEUE_STEPS];
    easr_features(hearing->mfcc.tables, hearing->feature_tables, &hearing->envelopes, hearing->bands_q8, sums_q8,
                  features);
    easr_loudness loudness = easr_silence_step(&hearing->silence, sums_q8);
    hearing->voice_level = easr_max(hearing->voice_level - VOICE_FALL, loudness.level);
    hearing->loud = hearing->loud << 1 | (loudness.sound && loudness.level > hearing->voice_level - VOICE_RANGE);
    hearing->hangover = loudness.sound ? HANGOVER : easr_max(hearing->hangover - 1, 0);
    hearing->asleep = may_sleep && !hearing->hangover && (hearing->asleep || caught_up);
    if (hearing->steps - hearing->next_scored > PRE_ROLL) {
        /* The network keeps its past from before the sleep: the same room, and as quiet. */
        hearing->next_scored++;
        hearing->warm_up = hearing->network.look_ahead;
    }
}

bool easr_hearing_feed(easr_hearing *hearing, const int16_t *pcm, size_t n_samples, bool may_sleep) {
    if (!easr_mfcc_feed(&hearing->mfcc, pcm, n_samples, hearing->bands_q8 + hearing->n_frames * EASR_BANDS))
        return false;
    hearing->n_frames = (hearing->n_frames + 1) % EASR_FRAMES_PER_STEP;
    if (!hearing->n_frames) finish_step(hearing, may_sleep);
    return true;
}

bool easr_hearing_score(easr_hearing *hearing, easr_scored *scored) {
    uint64_t step = hearing->next_scored++;
    const int32_t *scores_q12 = easr_network_step(&hearing->network, hearing->queue[step % EASR_QUEUE_STEPS]);
    if (hearing->warm_up) {
        hearing->warm_up--;
        return false;
    }
    easr_frame_summary summary = easr_costs_step(&hearing->loop, scores_q12, hearing->costs);
    *scored = (easr_scored){step - hearing->network.look_ahead, summary, hearing->costs};
    return true;
}

bool easr_hearing_sound_since(const easr_hearing *hearing, uint64_t step) {
    uint64_t count = hearing->steps - step;
    return (count < 32 ? hearing->loud & ((UINT32_C(1) << count) - 1) : hearing->loud) != 0;
}
