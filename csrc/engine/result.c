#include "result.h"

static void add_word(easr_evidence *evidence, const easr_shared *shared, const easr_record *word) {
    int32_t misfit = easr_word_misfit(shared, word);
    int32_t steps = easr_clamp(easr_since(word->end, word->start), 1, EASR_TIMELINE_STEPS);
    int32_t voice = easr_timeline_sum(shared->timeline.speech, word->start, word->end);
    evidence->worst_word = evidence->phones ? easr_max(evidence->worst_word, misfit) : misfit;
    evidence->faintest_word = evidence->phones ? easr_min(evidence->faintest_word, voice / steps) : voice / steps;
    evidence->worst_stretch = easr_max(evidence->worst_stretch, word->worst_stretch);
    evidence->phones += shared->word_phones[word->label];
    evidence->steps += steps;
    evidence->cost += easr_clamp(word->cost, -(1 << 20), 1 << 20);
    evidence->voice += voice;
    evidence->blur += easr_timeline_sum(shared->timeline.blur, word->start, word->end);
}

easr_outline easr_outline_of(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                             uint32_t floor_step) {
    easr_outline outline = {.start = decoder->step, .end = decoder->step, .fits = true};
    easr_evidence *evidence = &outline.evidence;
    int32_t n_words = 0;
    for (uint16_t at = token->history; at != EASR_NO_RECORD; at = decoder->history.records[at].previous) {
        const easr_record *record = &decoder->history.records[at];
        outline.open |= record->kind == EASR_LABEL_OPEN_INTENT;
        if (record->kind == EASR_RECORD_LOST || (record->kind == EASR_LABEL_WORD && n_words == EASR_MAX_WORDS)) {
            outline.fits = false;
            break;
        }
        if (record->kind != EASR_LABEL_WORD) continue;
        if (!n_words++) outline.end = record->end;
        outline.start = record->start;
        if (shared->word_phones[record->label]) add_word(evidence, shared, record); /* A wildcard is no evidence. */
    }
    uint32_t lead_in = (uint32_t)easr_clamp(easr_since(outline.start, floor_step), 0, EASR_BEFORE_STEPS);
    evidence->before =
        EASR_CLEAR_SCALE * easr_timeline_sum(shared->timeline.clear, outline.start - lead_in, outline.start);
    evidence->after = EASR_CLEAR_SCALE * easr_timeline_sum(shared->timeline.clear, outline.end, decoder->step);
    evidence->rival = token->rival.behind;
    evidence->decoy = EASR_NO_RIVAL;
    return outline;
}

uint32_t easr_read_words(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                         easr_word *words) {
    const easr_record *path[EASR_MAX_PATH];
    int32_t length = easr_decoder_path(decoder, token->history, path, EASR_MAX_PATH);
    uint32_t count = 0;
    for (int32_t i = 0; i < length && count < EASR_MAX_WORDS; i++) {
        if (path[i]->kind == EASR_LABEL_WORD)
            words[count++] = (easr_word){path[i]->label, easr_timeline_sample(&shared->timeline, path[i]->start),
                                         easr_timeline_sample(&shared->timeline, path[i]->end)};
    }
    return count;
}
