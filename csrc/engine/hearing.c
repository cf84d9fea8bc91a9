#include "hearing.h"

#define PRE_ROLL (EASR_QUEUE_STEPS - EASR_BATCH)
#define HANGOVER 16 /* Longer than the look-ahead, so that the last sound is scored before sleeping. */
#define VOICE_RANGE (15 * EASR_DB)
#define VOICE_FALL (EASR_DB / 10)
_Static_assert(HANGOVER > EASR_MAX_LOOK_AHEAD + EASR_BATCH, "no step with sound goes unscored");
_Static_assert(EASR_QUEUE_STEPS % EASR_BATCH == 0, "the steps of a batch lie side by side");

void easr_hearing_layout(easr_hearing *hearing, easr_arena *arena, const easr_bundle *bundle, uint32_t cpu) {
    const easr_kernels *kernels = easr_kernels_for(cpu);
    const easr_cost_header *header = (const easr_cost_header *)easr_bundle_section(bundle, EASR_SECTION_COSTS).bytes;
    easr_scorer unused;
    easr_network_layout(hearing ? &hearing->gate : &unused.network, arena,
                        easr_bundle_section(bundle, EASR_SECTION_GATE), kernels);
    easr_scorer_layout(hearing ? &hearing->scorer : &unused, arena, easr_bundle_section(bundle, EASR_SECTION_NETWORK),
                       header, kernels, easr_bundle_settings(bundle)->past_steps);
    if (!hearing) return;
    easr_mfcc_init(&hearing->mfcc, (const easr_mfcc_tables *)easr_bundle_section(bundle, EASR_SECTION_MFCC).bytes,
                   kernels);
    hearing->feature_tables = (const easr_feature_tables *)easr_bundle_section(bundle, EASR_SECTION_FEATURES).bytes;
}

void easr_hearing_reset(easr_hearing *hearing) {
    easr_mfcc_init(&hearing->mfcc, hearing->mfcc.tables, hearing->mfcc.kernels);
    easr_network_reset(&hearing->gate);
    easr_scorer_reset(&hearing->scorer);
    hearing->envelopes.started = hearing->silence.started = hearing->asleep = false;
    hearing->steps = hearing->next_scored = hearing->n_frames = hearing->loud = 0;
    hearing->sound_steps = hearing->voice_level = 0;
    hearing->speech_steps = HANGOVER;
    hearing->warm_up = hearing->scorer.network.look_ahead;
}

static const int8_t *batch_from(const easr_hearing *hearing, uint64_t step) {
    return (const int8_t *)hearing->queue + step % EASR_QUEUE_STEPS * EASR_FEATURES;
}

/* The gate's first output is above 0 for what may be speech. */
static bool gate_opens(easr_hearing *hearing) {
    const int8_t *hidden = easr_network_hidden(&hearing->gate, batch_from(hearing, hearing->steps - EASR_BATCH));
    const int32_t *scores = easr_network_last(&hearing->gate, hidden);
    bool opens = false;
    for (uint32_t i = 0; i < EASR_BATCH; i++) opens |= scores[i * hearing->gate.outputs] > 0;
    return opens;
}

static void finish_batch(easr_hearing *hearing, bool may_sleep) {
    hearing->speech_steps = gate_opens(hearing) ? HANGOVER : easr_max(hearing->speech_steps - EASR_BATCH, 0);
    bool caught_up = hearing->next_scored + EASR_BATCH == hearing->steps;
    bool quiet = !hearing->sound_steps || !hearing->speech_steps;
    hearing->asleep = may_sleep && quiet && (hearing->asleep || caught_up);
    if (hearing->steps - hearing->next_scored > PRE_ROLL) {
        /* The network keeps its past from before the sleep: the same room, with nobody speaking. */
        hearing->next_scored += EASR_BATCH;
        hearing->warm_up = hearing->scorer.network.look_ahead;
    }
}

static void finish_step(easr_hearing *hearing, bool may_sleep) {
    int32_t sums_q8[EASR_BANDS];
    int8_t *features = hearing->queue[hearing->steps++ % EASR_QUEUE_STEPS];
    easr_features(hearing->mfcc.tables, hearing->feature_tables, &hearing->envelopes, hearing->bands_q8, sums_q8,
                  features);
    easr_loudness loudness = easr_silence_step(&hearing->silence, sums_q8);
    hearing->voice_level = easr_max(hearing->voice_level - VOICE_FALL, loudness.level);
    hearing->loud = hearing->loud << 1 | (loudness.sound && loudness.level > hearing->voice_level - VOICE_RANGE);
    hearing->sound_steps = loudness.sound ? HANGOVER : easr_max(hearing->sound_steps - 1, 0);
    if (hearing->steps % EASR_BATCH == 0) finish_batch(hearing, may_sleep);
}

bool easr_hearing_feed(easr_hearing *hearing, const int16_t *pcm, size_t n_samples, bool may_sleep) {
    if (!easr_mfcc_feed(&hearing->mfcc, pcm, n_samples, hearing->bands_q8 + hearing->n_frames * EASR_BANDS))
        return false;
    hearing->n_frames = (hearing->n_frames + 1) % EASR_FRAMES_PER_STEP;
    if (!hearing->n_frames) finish_step(hearing, may_sleep);
    return true;
}

bool easr_hearing_score(easr_hearing *hearing, easr_scored *scored) {
    easr_scorer *scorer = &hearing->scorer;
    uint64_t heard = hearing->next_scored++, step = heard - scorer->network.look_ahead;
    if (heard % EASR_BATCH == 0) easr_scorer_run(scorer, batch_from(hearing, heard), (uint32_t)step, hearing->warm_up);
    if (hearing->warm_up) {
        hearing->warm_up--;
        return false;
    }
    *scored = (easr_scored){step, scorer->summaries[heard % EASR_BATCH], scorer->costs[heard % EASR_BATCH]};
    return true;
}

bool easr_hearing_sound_since(const easr_hearing *hearing, uint64_t step) {
    uint64_t count = hearing->steps - step;
    return (count < 32 ? hearing->loud & ((UINT32_C(1) << count) - 1) : hearing->loud) != 0;
}
