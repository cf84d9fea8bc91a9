#include "command.h"

#define FEWEST_SPEECH_STEPS 5 /* Less is a click or a breath. */
#define LAST_QUIET_STEPS 4    /* However long ago the sentence ended, nobody is cut off in mid-word. */
#define UNSCORED_STEPS 8
#define JUDGING_LEAD 4 /* Judging begins this many steps before the pause is long enough. */
#define BRIEF_PHONES 7
#define A_SOUND (3 * EASR_NAT / 2)
#define MORE_WORDS (30 * EASR_NAT)
#define ONSET_STEPS 8
#define NEARER_DB 8
#define MOST_STEPS_AGAIN 100 /* A sentence that only began softly is found again. */
#define EXPLAINS_SLACK (12 * EASR_NAT)

void easr_command_restart(easr_command *command, uint32_t step, bool expected) {
    easr_case *heard = &command->heard;
    uint32_t floor_step = expected ? step : heard->floor_step;
    easr_decoder_init(&heard->decoder, step);
    memset(command->best_costs, 0, sizeof command->best_costs);
    command->expected = expected;
    command->prepared_for = command->followed_to = heard->began = step;
    heard->margins.n_words = 0;
    heard->good_cost = INT64_MAX;
    heard->has_second = heard->interrupted = heard->searching = false;
    heard->again = EASR_AGAIN_NONE;
    easr_command_begin_after(command, step);
    /* It trails the search, so that their distance never wraps. */
    heard->floor_step = step - floor_step > EASR_TIMELINE_STEPS ? step - EASR_TIMELINE_STEPS : floor_step;
}

void easr_command_begin_after(easr_command *command, uint32_t step) {
    command->heard.floor_step = command->heard.first_speech = step;
    command->speech_steps = 0;
}

void easr_command_advance(easr_command *command, const easr_timeline *timeline, const easr_waits *waits,
                          const int16_t *costs) {
    easr_case *heard = &command->heard;
    easr_decoder *decoder = &heard->decoder;
    easr_decoder_advance(decoder, costs);
    const easr_token *best = easr_decoder_best(decoder);
    command->best_costs[decoder->step % EASR_FIT_STEPS] = (uint32_t)(decoder->base + (best ? best->cost : 0));
    /* A sentence counts even if it is said much more softly than the wake phrase. */
    bool talks = !timeline->quiet || (easr_in_sentence(decoder) && easr_timeline_spoken(timeline, decoder->step - 1));
    if (talks && !command->speech_steps++) heard->first_speech = decoder->step - 1;
    if (command->speech_steps < FEWEST_SPEECH_STEPS && !easr_in_sentence(decoder) && timeline->quiet >= waits->brief)
        command->speech_steps = 0;
    if (!command->expected && easr_since(decoder->step, heard->floor_step) > EASR_TIMELINE_STEPS) heard->floor_step++;
    if (easr_since(decoder->step, heard->began) > EASR_TIMELINE_STEPS) heard->began++;
}

bool easr_command_explains(const easr_command *command, uint32_t start, int32_t cost) {
    const easr_decoder *decoder = &command->heard.decoder;
    if (!easr_in_sentence(decoder) || easr_since(decoder->step, start) >= EASR_FIT_STEPS) return false;
    const uint32_t *costs = command->best_costs;
    return easr_since(costs[decoder->step % EASR_FIT_STEPS], costs[start % EASR_FIT_STEPS]) <= cost + EXPLAINS_SLACK;
}

/* The steps until the pause is long enough. */
static int32_t steps_left(const easr_command *command, const easr_verifier *verifier, easr_gate gate) {
    const easr_case *heard = &command->heard;
    const easr_waits *waits = &verifier->settings->waits;
    const easr_sentence *sentence = &heard->sentence;
    int32_t quiet = verifier->timeline.quiet, extra = gate == EASR_GATE_SOUND ? UNSCORED_STEPS : 0;
    if (!heard->complete) {
        bool patient = command->expected || easr_in_sentence(&heard->decoder);
        return (patient ? waits->incomplete : waits->brief) + extra - quiet;
    }
    bool own_pause = verifier->pauses && !heard->asking;
    int32_t open = own_pause ? verifier->pauses[heard->token.intent & ~EASR_DISABLED] : waits->open;
    bool brief = !command->expected && sentence->evidence.phones <= BRIEF_PHONES;
    /* A soft sound after it may be the talker's next word, which must be heard whole before it can be told from
     * another's. */
    bool goes_on = sentence->open || sentence->evidence.after >= A_SOUND;
    int32_t wait = easr_max(goes_on ? open : waits->closed, brief ? waits->brief : 0);
    /* Words after the sentence may be a second one, which must be heard out. */
    int32_t last_quiet = sentence->evidence.after >= MORE_WORDS ? waits->brief : LAST_QUIET_STEPS;
    return easr_max(last_quiet - quiet, wait + extra - easr_timeline_age(&verifier->timeline, sentence->end));
}

static bool finish_unspoken(easr_command *command, const easr_verifier *verifier, easr_gate gate, easr_event *event) {
    const easr_waits *waits = &verifier->settings->waits;
    easr_case *heard = &command->heard;
    int32_t waited = easr_timeline_age(&verifier->timeline, heard->floor_step);
    int32_t limit = gate == EASR_GATE_HELD ? EASR_LONGEST_WAIT : waits->no_speech;
    /* A word that begins just before the deadline gets its time. */
    if (gate == EASR_GATE_SOUND || command->speech_steps) limit += waits->incomplete;
    /* A noise that began a sentence must not wait for the rest of it for ever. */
    bool stale = verifier->timeline.quiet >= waits->incomplete && easr_in_sentence(&heard->decoder);
    if (gate != EASR_GATE_SHUT && !(command->expected ? waited >= limit : stale)) return false;
    event->kind = EASR_EVENT_NONE;
    if (!command->speech_steps) heard->first_speech = heard->decoder.step;
    if (command->expected) easr_reject(heard, verifier, EASR_REASON_NO_SPEECH, event);
    return true;
}

static bool nearer_voice_began(const easr_case *heard, const easr_timeline *timeline, uint32_t onset) {
    int32_t level = timeline->level[(timeline->now - 1) % EASR_TIMELINE_STEPS];
    bool has_fitted = heard->decoder.base <= 0;
    return !has_fitted && level << 8 == timeline->voice_q8 &&
           easr_since(onset, heard->first_speech) >= ONSET_STEPS / 2 &&
           level >= easr_timeline_loudest(timeline, heard->first_speech, onset) + NEARER_DB;
}

/* When a much louder voice begins, what went before turns out to be background, and may have led the search astray. */
static void follow_a_nearer_voice(easr_case *heard, easr_verifier *verifier) {
    const easr_timeline *timeline = &verifier->timeline;
    uint32_t now = (uint32_t)timeline->now, onset = now - ONSET_STEPS;
    if (!heard->again) {
        uint32_t first = now - (uint32_t)easr_min(easr_since(now, heard->began), MOST_STEPS_AGAIN);
        if (!nearer_voice_began(heard, timeline, onset) ||
            !easr_search_again(verifier->first_pass, &heard->decoder, easr_scored_from(verifier, first)))
            return;
    }
    easr_search_on(verifier, verifier->first_pass, &heard->decoder, now);
    heard->again = verifier->unfinished ? EASR_AGAIN_NEARER_VOICE : EASR_AGAIN_NONE;
    if (verifier->unfinished) return;
    heard->first_speech = easr_timeline_first_near(timeline, heard->first_speech, onset);
    heard->interrupted = true;
    heard->good_cost = INT64_MAX;
}

bool easr_command_finish(easr_command *command, easr_verifier *verifier, easr_gate gate, easr_event *event) {
    easr_case *heard = &command->heard;
    const easr_timeline *timeline = &verifier->timeline;
    uint32_t now = (uint32_t)timeline->now;
    if (heard->has_second) {
        easr_decide_second(heard, verifier, event);
        return true;
    }
    if (heard->again > EASR_AGAIN_NEARER_VOICE) {
        easr_decide(heard, verifier, command->expected, event);
        return true;
    }
    if (command->speech_steps >= FEWEST_SPEECH_STEPS && command->followed_to != now)
        follow_a_nearer_voice(heard, verifier);
    if (verifier->unfinished) return false;
    command->followed_to = now;
    easr_read_case(heard, verifier, heard->floor_step, now);
    easr_note_good_end(heard, &verifier->settings->command_judge);
    /* Even a very short word counts as speech once it leads as a whole sentence. */
    if (command->speech_steps < (heard->complete && easr_in_sentence(&heard->decoder) ? 1 : FEWEST_SPEECH_STEPS))
        return finish_unspoken(command, verifier, gate, event);

    int32_t left = gate == EASR_GATE_SHUT ? 0 : steps_left(command, verifier, gate);
    if (left <= 0 && gate != EASR_GATE_HELD) {
        easr_decide(heard, verifier, command->expected, event);
        return true;
    }
    uint32_t last = easr_last_speech(heard, timeline);
    if (left <= JUDGING_LEAD && timeline->quiet >= LAST_QUIET_STEPS / 2 && last != command->prepared_for) {
        easr_prepare(heard, verifier, command->expected, event);
        if (verifier->unfinished) return false;
        command->prepared_for = last;
        event->kind = EASR_EVENT_NONE;
    }
    int32_t longest = verifier->settings->waits.longest;
    /* What came first may have been background to the voice that is speaking now. */
    if (easr_since(now, heard->first_speech) >= longest)
        heard->first_speech = easr_timeline_first_near(timeline, heard->first_speech, now);
    if (easr_since(now, heard->first_speech) < longest) return false;
    easr_reject(heard, verifier, EASR_REASON_TOO_LONG, event);
    return true;
}
