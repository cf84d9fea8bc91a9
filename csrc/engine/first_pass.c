#include "first_pass.h"

#define PRE_ROLL 14
#define FEWEST_QUEUED 32
#define LARGE_NETWORK 600000 /* Bytes. */

void easr_first_pass_layout(easr_first_pass *pass, easr_arena *arena, const easr_bundle *bundle,
                            const easr_config *config) {
    const easr_cost_header *header = (const easr_cost_header *)easr_bundle_section(bundle, EASR_SECTION_COSTS).bytes;
    easr_span network = easr_bundle_section(bundle, EASR_SECTION_NETWORK);
    uint32_t past_steps = easr_bundle_settings(bundle)->past_steps;
    /* Under a limit on effort, the queue fills while the past is heard again, and the more with a large network. */
    uint32_t queue_steps = past_steps / (network.size > LARGE_NETWORK ? 4 : 8);
    easr_front_end_layout(&pass->front_end, arena, bundle, config,
                          queue_steps > FEWEST_QUEUED ? queue_steps : FEWEST_QUEUED);
    easr_scorer_layout(&pass->scorer, arena, network, header, pass->front_end.mfcc.kernels, past_steps);
    easr_scorer_reader_layout(&pass->live, arena, &pass->scorer);
    easr_scorer_reader_layout(&pass->again, arena, &pass->scorer);
}

void easr_first_pass_reset(easr_first_pass *pass) {
    easr_front_end_reset(&pass->front_end);
    easr_scorer_reset(&pass->scorer);
    pass->steps = pass->next_scored = pass->lag = pass->n_frames = pass->loud = 0;
    pass->unspoken = 0;
    pass->asleep = false;
    pass->warm_up = pass->scorer.network.look_ahead;
}

static void finish_batch(easr_first_pass *pass, const easr_step_note *note, bool may_sleep) {
    bool caught_up = pass->next_scored + EASR_BATCH == pass->steps;
    /* The network has scored the sound that opened the gate, and has heard no speech in it. */
    bool mistaken = pass->unspoken == EASR_HANGOVER &&
                    EASR_HANGOVER - note->speech_steps > (int32_t)pass->scorer.network.look_ahead + EASR_BATCH;
    bool quiet = !note->sound_steps || !note->speech_steps || mistaken;
    pass->asleep = may_sleep && quiet && (pass->asleep || caught_up);
    if (pass->steps - pass->next_scored > PRE_ROLL) {
        /* The network keeps its past from before the sleep: the same room, with nobody speaking. */
        pass->next_scored += EASR_BATCH;
        pass->warm_up = pass->scorer.network.look_ahead;
        pass->unspoken = EASR_HANGOVER;
    }
}

const easr_step_note *easr_first_pass_follow(easr_first_pass *pass, bool may_sleep) {
    pass->lag--;
    pass->n_frames = (pass->n_frames + 1) % EASR_FRAMES_PER_STEP;
    if (pass->n_frames) return NULL;
    const easr_step_note *note = easr_front_end_note(&pass->front_end, pass->steps++);
    pass->loud = pass->loud << 1 | note->loud;
    if (pass->steps % EASR_BATCH == 0) finish_batch(pass, note, may_sleep);
    return note;
}

bool easr_first_pass_prepare(easr_first_pass *pass, easr_effort *effort) {
    uint64_t heard = pass->next_scored;
    return heard % EASR_BATCH ||
           easr_scorer_run(&pass->scorer, easr_front_end_features(&pass->front_end, heard),
                           (uint32_t)heard - pass->scorer.network.look_ahead, pass->warm_up, effort);
}

int16_t *easr_first_pass_score(easr_first_pass *pass, uint64_t *step) {
    easr_acoustic *live = &pass->live.acoustic;
    *step = pass->next_scored++ - pass->scorer.network.look_ahead;
    if (pass->warm_up) {
        pass->warm_up--;
        return NULL;
    }
    if (pass->scorer.n_known <= EASR_BATCH) live->rewind(live, (uint32_t)*step);
    int16_t *costs = live->next(live, NULL);
    pass->unspoken = live->summary.speech >= EASR_SPEECH ? 0 : easr_min(pass->unspoken + 1, EASR_HANGOVER);
    return costs;
}

bool easr_first_pass_sound_since(const easr_first_pass *pass, uint64_t step) {
    uint64_t count = pass->steps - step;
    return (count < 32 ? pass->loud & ((UINT32_C(1) << count) - 1) : pass->loud) != 0;
}
