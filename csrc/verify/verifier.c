#include "verifier.h"

#define STEPS_BEFORE 4
#define FEWEST_AFTER 3
#define MOST_AFTER 10

uint32_t easr_threshold(const easr_verifier *verifier, uint16_t own_sensitivity) {
    int32_t sensitivity = own_sensitivity == EASR_DEFAULT_SENSITIVITY ? verifier->sensitivity : own_sensitivity;
    return (uint32_t)easr_clamp(EASR_ONE - sensitivity, 1, EASR_ONE - 10);
}

uint32_t easr_scored_from(const easr_verifier *verifier, uint32_t step) {
    const easr_timeline *timeline = &verifier->timeline;
    return (uint32_t)timeline->now - (uint32_t)easr_min(easr_timeline_age(timeline, step), timeline->scored);
}

bool easr_look_at(easr_verifier *verifier, uint32_t first, uint32_t last) {
    if (!verifier->first_pass->rewind(verifier->first_pass, first)) return false;
    int32_t heard_after = easr_since(verifier->timeline.heard, last);
    first = easr_scored_from(verifier, first - STEPS_BEFORE);
    if (verifier->look_first == verifier->look_end || easr_since(first, verifier->look_first) < -STEPS_BEFORE / 2 ||
        easr_since(verifier->look_end, last) < easr_min(FEWEST_AFTER, heard_after)) {
        verifier->look_first = first;
        verifier->look_end = last + (uint32_t)easr_min(heard_after, MOST_AFTER);
        verifier->steps_looked_at += verifier->look_end - first;
        verifier->second_look->begin(verifier->second_look, verifier->look_first, verifier->look_end);
    }
    return true;
}

bool easr_search_again(easr_acoustic *model, easr_decoder *decoder, uint32_t first) {
    if (!model->rewind(model, first)) return false;
    easr_decoder_init(decoder, first);
    return true;
}

int16_t *easr_hear_on(easr_verifier *verifier, easr_acoustic *model, const easr_decoder *decoder, uint32_t end) {
    uint32_t step = decoder->step;
    if (easr_since(end, step) <= 0 ||
        !easr_may_go_on(verifier, model->effort + easr_decoder_effort(decoder), easr_decoder_risk(decoder)))
        return NULL;
    int16_t *costs = model->next(model, NULL);
    if (!costs) return NULL;
    easr_timeline_revise(&verifier->timeline, step, model->summary);
    easr_timeline_excuse(&verifier->timeline, step, costs);
    return costs;
}

void easr_search_on(easr_verifier *verifier, easr_acoustic *model, easr_decoder *decoder, uint32_t end) {
    for (const int16_t *costs; (costs = easr_hear_on(verifier, model, decoder, end));)
        easr_decoder_advance(decoder, costs);
}
