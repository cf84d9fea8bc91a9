#include "result.h"

#define MAX_PATH (3 * EASR_MAX_WORDS)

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
        int32_t phones = shared->word_phones[record->label], cost = easr_clamp(record->cost, -(1 << 20), 1 << 20);
        /* The extra phones keep "a" and "I" from deciding it. */
        int32_t for_each_phone = cost / (phones + 2);
        evidence->worst_word = n_words ? easr_max(evidence->worst_word, for_each_phone) : for_each_phone;
        evidence->phones += phones;
        evidence->steps += easr_clamp(easr_since(record->end, record->start), 0, EASR_TIMELINE_STEPS);
        evidence->cost += cost;
        evidence->voice += easr_timeline_sum(shared->timeline.speech, record->start, record->end);
        evidence->blur += easr_timeline_sum(shared->timeline.blur, record->start, record->end);
        if (!n_words++) outline.end = record->end;
        outline.start = record->start;
    }
    uint32_t lead_in = (uint32_t)easr_clamp(easr_since(outline.start, floor_step), 0, EASR_BEFORE_STEPS);
    evidence->before = easr_timeline_sum(shared->timeline.speech, outline.start - lead_in, outline.start);
    evidence->after = easr_timeline_sum(shared->timeline.speech, outline.end, decoder->step);
    evidence->worst_stretch = token->worst_stretch;
    evidence->rival = token->rival;
    return outline;
}

static uint32_t copy_words(const easr_timeline *timeline, const easr_record *const *path, int32_t length,
                           easr_word *words) {
    uint32_t count = 0;
    for (int32_t i = 0; i < length && count < EASR_MAX_WORDS; i++) {
        if (path[i]->kind == EASR_LABEL_WORD)
            words[count++] = (easr_word){path[i]->label, easr_timeline_sample(timeline, path[i]->start),
                                         easr_timeline_sample(timeline, path[i]->end)};
    }
    return count;
}

uint32_t easr_read_words(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                         easr_word *words) {
    const easr_record *path[MAX_PATH];
    return copy_words(&shared->timeline, path, easr_decoder_path(decoder, token, path, MAX_PATH), words);
}

static bool set_slot(easr_event *event, easr_slot slot, bool replace) {
    uint32_t at = 0;
    while (at < event->n_slots && event->slots[at].slot != slot.slot) at++;
    if (at == EASR_MAX_SLOTS) return false;
    if (replace || at == event->n_slots) event->slots[at] = slot;
    event->n_slots += at == event->n_slots;
    return true;
}

/* Unsigned, so that no bundle can make it overflow. */
typedef struct {
    uint64_t total, group;
} number;

static bool apply_tag(const easr_tag *tag, number *so_far, easr_event *event) {
    uint64_t operand = (uint64_t)(int64_t)tag->operand;
    switch (tag->operation) {
    case EASR_TAG_ADD:
        so_far->group += operand;
        return true;
    case EASR_TAG_MULTIPLY:
        *so_far = (number){so_far->total + so_far->group * operand, 0};
        return true;
    case EASR_TAG_NUMBER: {
        int64_t thousandths = (int64_t)((so_far->total + so_far->group) * operand) / 1000;
        *so_far = (number){0, 0};
        return set_slot(event, (easr_slot){tag->slot, EASR_VALUE_NUMBER, thousandths}, true);
    }
    default:
        return set_slot(event, (easr_slot){tag->slot, (uint32_t)tag->operand, 0}, tag->operation == EASR_TAG_VALUE);
    }
}

bool easr_read_path(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                    easr_event *event) {
    const easr_record *path[MAX_PATH];
    int32_t length = easr_decoder_path(decoder, token, path, MAX_PATH);
    event->n_words = copy_words(&shared->timeline, path, length, event->words);
    if (!event->n_words) return false;
    event->start = event->words[0].start;
    event->end = event->words[event->n_words - 1].end;
    event->id = token->intent & ~(uint32_t)EASR_DISABLED;
    event->n_slots = 0;
    number so_far = {0, 0};
    for (int32_t i = 0; i < length; i++)
        if (path[i]->kind == EASR_LABEL_TAG && !apply_tag(&shared->tags[path[i]->label], &so_far, event)) return false;
    return true;
}
