#include "spotter.h"

#define SETTLING_STEPS 2
#define LONGEST_PAUSES 25 /* Steps between a phrase's words, in all. */

void easr_spotter_restart(easr_spotter *spotter, uint32_t step) {
    spotter->holding = false;
    spotter->floor_step = step - EASR_BEFORE_STEPS;
    easr_decoder_init(&spotter->decoder, step);
}

bool easr_spotter_advance(easr_spotter *spotter, const easr_shared *shared, const int16_t *costs,
                          easr_sighting *sighting) {
    easr_decoder *decoder = &spotter->decoder;
    easr_decoder_advance(decoder, costs);
    /* It trails the search, so that their distance never wraps. */
    if (easr_since(decoder->step, spotter->floor_step) > EASR_TIMELINE_STEPS) spotter->floor_step++;
    const easr_token *no_phrase = easr_decoder_token_at(decoder, decoder->graph.start);
    easr_token phrase;
    if (!no_phrase || !easr_decoder_best_final(decoder, &phrase) || phrase.intent == EASR_NO_INTENT) return false;
    sighting->lead = no_phrase->cost - phrase.cost;
    if (sighting->lead <= (spotter->holding ? spotter->held.lead : 0)) return false;
    const easr_outline *outline = &sighting->outline;
    sighting->outline = easr_outline_of(shared, decoder, &phrase, spotter->floor_step);
    sighting->phrase = phrase.intent;
    sighting->confidence = easr_judge_evidence(&shared->settings->wake_judge, &outline->evidence).confidence;
    return easr_accepts(shared, shared->of_phrases[sighting->phrase], sighting->confidence) && outline->fits &&
           easr_since(outline->end, outline->start) <= outline->evidence.steps + LONGEST_PAUSES;
}

bool easr_spotter_take(easr_spotter *spotter, const easr_shared *shared, bool stream_over, easr_event *event) {
    const easr_sighting *held = &spotter->held;
    if (!spotter->holding) return false;
    /* One phrase may be the start of another. */
    int32_t wait = held->outline.open ? shared->settings->waits.brief : SETTLING_STEPS;
    if (!stream_over && easr_timeline_age(&shared->timeline, held->outline.end) < wait) return false;
    *event = (easr_event){.kind = EASR_EVENT_WAKE,
                          .phrase = held->phrase,
                          .confidence = held->confidence,
                          .start = easr_timeline_sample(&shared->timeline, held->outline.start),
                          .end = easr_timeline_sample(&shared->timeline, held->outline.end),
                          .evidence = held->outline.evidence};
    easr_spotter_restart(spotter, spotter->decoder.step);
    spotter->floor_step = spotter->decoder.step;
    return true;
}
