#include "wake.h"

#define SETTLING_STEPS 4 /* Enough to hear that "computer" was "computing". */
#define MOST_STEPS_MORE 12
#define LOOK_LEAD 2
#define STEPS_BEFORE 8
#define LONGEST_PAUSES 25 /* Steps between a phrase's words, in all. */
#define REFUSED_STEPS 10
#define OTHER_SPEECH (3 * EASR_NAT / 2)

void easr_wake_restart(easr_wake *wake, uint32_t step) {
    wake->holding = wake->passed = false;
    wake->margins.n_words = 0;
    wake->refused_steps = 0;
    wake->floor_step = step;
    easr_decoder_init(&wake->decoder, step);
}

/* Speech around a phrase is usual. If it cost more, the phrase's first and last sounds would spread over it. */
static void advance(easr_wake *wake, int16_t *costs) {
    costs[EASR_COST_ANYTHING] = (int16_t)easr_min(costs[EASR_COST_ANYTHING], OTHER_SPEECH);
    easr_decoder_advance(&wake->decoder, costs);
}

/* False once the search is back at the present. */
static bool catch_up(easr_wake *wake, easr_verifier *verifier, easr_acoustic *model) {
    int16_t *costs = easr_hear_on(verifier, model, &wake->decoder, (uint32_t)verifier->timeline.now);
    if (costs) advance(wake, costs);
    return costs != NULL;
}

/* Whether a phrase ends at this step with more than a lead of `least`. */
static bool sighted(const easr_wake *wake, const easr_verifier *verifier, int32_t least, easr_sighting *sighting) {
    const easr_decoder *decoder = &wake->decoder;
    const easr_token *no_phrase = easr_decoder_token_at(decoder, decoder->graph.start);
    easr_token phrase;
    if (!no_phrase || !easr_decoder_best_final(decoder, &phrase) || phrase.intent == EASR_NO_INTENT ||
        no_phrase->cost - phrase.cost <= least)
        return false;
    easr_sentence *sentence = &sighting->sentence;
    easr_read_sentence(sentence, verifier, decoder, &phrase);
    easr_add_neighbours(sentence, &verifier->timeline, wake->floor_step, sentence->end, false);
    sighting->lead = no_phrase->cost - phrase.cost;
    sighting->phrase = phrase.intent;
    return sentence->fits && easr_since(sentence->end, sentence->start) <= sentence->evidence.steps + LONGEST_PAUSES;
}

static uint32_t threshold(const easr_verifier *verifier, const easr_sighting *sighting) {
    return easr_threshold(verifier, verifier->of_phrases[sighting->phrase]);
}

bool easr_wake_advance(easr_wake *wake, const easr_verifier *verifier, int16_t *costs, bool sure_only,
                       easr_sighting *sighting) {
    advance(wake, costs);
    /* It trails the search, so that their distance never wraps. */
    if (easr_since(wake->decoder.step, wake->floor_step) > EASR_TIMELINE_STEPS) wake->floor_step++;
    wake->refused_steps -= wake->refused_steps > 0;
    if (!sighted(wake, verifier, wake->holding || wake->refused_steps ? wake->held.lead : 0, sighting)) return false;
    easr_verdict verdict = easr_judge_evidence(&verifier->settings->wake_judge, &sighting->sentence.evidence);
    sighting->confidence = verdict.confidence;
    return verdict.confidence >= threshold(verifier, sighting) ||
           (verifier->second_look && !sure_only && verdict.fit >= verifier->look_settings->wake.hopeless);
}

static void weigh(easr_wake *wake, easr_verifier *verifier, easr_acoustic *model, const easr_judge *judge) {
    easr_add_rivals(&wake->held.sentence, verifier, model, (uint32_t)verifier->timeline.now, &wake->margins);
    if (verifier->unfinished) return;
    wake->margins.n_words = 0;
    wake->held.confidence = easr_judge_evidence(judge, &wake->held.sentence.evidence).confidence;
}

static uint32_t first_to_search(const easr_wake *wake, const easr_verifier *verifier) {
    return easr_scored_from(verifier, wake->held.sentence.start - STEPS_BEFORE);
}

/* Starts the second look, if the held phrase is in doubt. */
static bool looks_again(const easr_wake *wake, easr_verifier *verifier) {
    const easr_sighting *held = &wake->held;
    return verifier->second_look &&
           (held->confidence < verifier->look_settings->wake.sure || held->confidence < threshold(verifier, held)) &&
           easr_look_at(verifier, first_to_search(wake, verifier), (uint32_t)verifier->timeline.now);
}

/* The decoder ends at the present step again, so the search goes on from there. */
static void judge_again(easr_wake *wake, easr_verifier *verifier) {
    easr_acoustic *model = &verifier->second_look->acoustic;
    easr_sighting *held = &wake->held, sighting;
    int32_t first_lead = held->lead, best = 0;
    if (!easr_search_again(model, &wake->decoder, first_to_search(wake, verifier))) return;
    while (catch_up(wake, verifier, model)) {
        if (!sighted(wake, verifier, best, &sighting)) continue;
        *held = sighting;
        best = sighting.lead;
    }
    held->lead = easr_max(first_lead, best);
    held->confidence = 0;
    if (best) weigh(wake, verifier, model, &verifier->look_settings->wake.judge);
}

/* A slow talker's phrase can seem to end early, while a path that is still inside it does better. */
static bool may_end_later(const easr_wake *wake) {
    const easr_decoder *decoder = &wake->decoder;
    const easr_token *no_phrase = easr_decoder_token_at(decoder, decoder->graph.start);
    return no_phrase && no_phrase->cost - easr_decoder_best(decoder)->cost > wake->held.lead;
}

/* False while its end is not settled. One that fails is held no more. */
static bool passes(easr_wake *wake, easr_verifier *verifier, bool stream_over) {
    const easr_timeline *timeline = &verifier->timeline;
    easr_sighting *held = &wake->held;
    /* One phrase may be the start of another. */
    int32_t wait = held->sentence.open ? verifier->settings->waits.brief : SETTLING_STEPS;
    int32_t left = stream_over ? 0 : wait - easr_timeline_age(timeline, held->sentence.end);
    if (left == LOOK_LEAD && !may_end_later(wake)) looks_again(wake, verifier);
    if (left > 0 || (!stream_over && -left < MOST_STEPS_MORE && may_end_later(wake))) return false;
    weigh(wake, verifier, verifier->first_pass, &verifier->settings->wake_judge);
    if (verifier->unfinished) return false;
    if (looks_again(wake, verifier)) judge_again(wake, verifier);
    wake->holding = false;
    wake->refused_steps = REFUSED_STEPS;
    return held->confidence >= threshold(verifier, held);
}

void easr_wake_judge(easr_wake *wake, easr_verifier *verifier, bool stream_over, easr_event *event) {
    const easr_timeline *timeline = &verifier->timeline;
    const easr_sighting *held = &wake->held;
    if (!wake->passed) {
        if (!passes(wake, verifier, stream_over)) return;
        /* The next phrase may have begun while this one was held. */
        easr_wake_restart(wake, (uint32_t)timeline->now);
        wake->floor_step = held->sentence.end;
        easr_search_again(verifier->first_pass, &wake->decoder, wake->floor_step);
    }
    while (catch_up(wake, verifier, verifier->first_pass)) continue;
    wake->holding = wake->passed = verifier->unfinished;
    *event = (easr_event){.kind = EASR_EVENT_WAKE,
                          .phrase = held->phrase,
                          .confidence = held->confidence,
                          .start = easr_timeline_sample(timeline, held->sentence.start),
                          .end = easr_timeline_sample(timeline, held->sentence.end),
                          .evidence = held->sentence.evidence};
}
