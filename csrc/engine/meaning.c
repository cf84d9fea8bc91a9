#include "meaning.h"

#include "near_words.h"

/* The worst fit among some words. */
typedef struct {
    int32_t word, stretch, decoy;
} worst_fit;

typedef struct {
    const easr_shared *shared;
    easr_meaning *meaning;
    uint64_t total, group; /* Of a number. Unsigned, so that no bundle can make them overflow. */
    uint32_t n_words;
    int16_t decoy_margins[EASR_MAX_WORDS];
    worst_fit since_slot, of_slots[EASR_MAX_SLOTS];
} reader;

#define NO_WORDS ((worst_fit){INT32_MIN, 0, EASR_NO_RIVAL})

static uint32_t place_of(const easr_meaning *meaning, uint32_t slot) {
    uint32_t at = 0;
    while (at < meaning->n_slots && meaning->slots[at].slot != slot) at++;
    return at;
}

static bool set_slot(reader *reading, easr_slot slot, bool replace) {
    easr_meaning *meaning = reading->meaning;
    uint32_t at = place_of(meaning, slot.slot);
    if (at == EASR_MAX_SLOTS) return false;
    if (replace || at == meaning->n_slots) {
        meaning->slots[at] = slot;
        reading->of_slots[at] = replace ? reading->since_slot : NO_WORDS;
    }
    meaning->n_slots += at == meaning->n_slots;
    reading->since_slot = NO_WORDS;
    return true;
}

static bool apply_tag(reader *reading, const easr_tag *tag) {
    uint64_t operand = (uint64_t)(int64_t)tag->operand;
    easr_slot slot = {.slot = tag->slot, .value = (uint32_t)tag->operand};
    switch (tag->operation) {
    case EASR_TAG_ADD:
        reading->group += operand;
        return true;
    case EASR_TAG_MULTIPLY:
        reading->total += reading->group * operand;
        reading->group = 0;
        return true;
    case EASR_TAG_NUMBER:
        slot.value = EASR_VALUE_NUMBER;
        slot.thousandths = (int64_t)((reading->total + reading->group) * operand) / 1000;
        reading->total = reading->group = 0;
        return set_slot(reading, slot, true);
    case EASR_TAG_SPAN:
        slot.value = EASR_VALUE_SPAN;
        slot.word = reading->n_words ? reading->n_words - 1 : 0;
        return set_slot(reading, slot, true);
    default:
        return set_slot(reading, slot, tag->operation == EASR_TAG_VALUE);
    }
}

/* Reads on along the path that ends in `last`, after the first `skipped` parts of its meaning. */
static bool read_on(reader *reading, const easr_decoder *decoder, uint16_t last, int32_t skipped) {
    const easr_record *path[EASR_MAX_PATH];
    int32_t length = easr_decoder_path(decoder, last, path, EASR_MAX_PATH);
    for (int32_t i = 0; i < length; i++) {
        const easr_record *record = path[i];
        if (record->kind == EASR_LABEL_WORD) {
            if (skipped > 0) continue;
            if (reading->n_words == EASR_MAX_WORDS) return false;
            reading->since_slot.decoy = easr_min(reading->since_slot.decoy, reading->decoy_margins[reading->n_words++]);
            reading->since_slot.word = easr_max(reading->since_slot.word, easr_word_misfit(reading->shared, record));
            reading->since_slot.stretch = easr_max(reading->since_slot.stretch, record->worst_stretch);
        } else if (skipped-- > 0) {
            continue;
        } else if (record->kind != EASR_LABEL_TAG) {
            reading->meaning->intent = record->label;
        } else if (!apply_tag(reading, &reading->shared->tags[record->label])) {
            return false;
        }
    }
    return length >= 0;
}

static bool has_slot(const easr_meaning *meaning, const easr_slot *slot) {
    const easr_slot *own = meaning->slots + place_of(meaning, slot->slot);
    return own < meaning->slots + meaning->n_slots && own->value == slot->value &&
           own->thousandths == slot->thousandths;
}

/* Other tags, or the same in another order, can still come to the same meaning. */
static bool same_meaning(const easr_meaning *a, const easr_meaning *b) {
    for (uint32_t i = 0; i < a->n_slots; i++)
        if (!has_slot(b, &a->slots[i])) return false;
    return a->intent == b->intent && a->n_slots == b->n_slots;
}

easr_verdict easr_read_meaning(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                               easr_event *event) {
    const easr_judge *judge = &shared->settings->command_judge;
    reader rival = {.shared = shared, .meaning = &event->rival, .since_slot = NO_WORDS}, own = rival;
    own.meaning = &event->meaning;
    /* The second look is the costliest test, and cannot save a sentence that is hopeless without it. */
    for (int i = 0; i < EASR_MAX_WORDS; i++) own.decoy_margins[i] = EASR_NO_RIVAL;
    easr_evidence unrivalled = event->evidence;
    unrivalled.rival = EASR_NO_RIVAL;
    if (easr_judge_evidence(judge, &unrivalled).confidence)
        event->evidence.decoy = easr_decoy_margins(shared, decoder, token->history, own.decoy_margins);
    if (!read_on(&own, decoder, token->history, 0)) return (easr_verdict){0, EASR_REASON_TOO_LONG};
    event->has_rival = token->rival.behind != EASR_NO_RIVAL && read_on(&rival, decoder, token->rival.history, 0) &&
                       read_on(&rival, decoder, token->history, token->rival.own_parts);
    if (event->has_rival && same_meaning(&event->meaning, &event->rival)) {
        event->has_rival = false;
        event->evidence.rival = EASR_NO_RIVAL;
    }
    easr_verdict verdict = easr_judge_evidence(judge, &event->evidence);
    event->confidence = verdict.confidence;

    /* A slot is judged as the sentence is, without the doubts that concern only other words. */
    for (uint32_t i = 0; i < event->meaning.n_slots; i++) {
        easr_slot *slot = &event->meaning.slots[i];
        easr_evidence evidence = event->evidence;
        if (own.of_slots[i].word != NO_WORDS.word) {
            evidence.worst_word = own.of_slots[i].word;
            evidence.worst_stretch = own.of_slots[i].stretch;
            evidence.decoy = own.of_slots[i].decoy;
        }
        if (event->has_rival && has_slot(&event->rival, slot)) evidence.rival = EASR_NO_RIVAL;
        slot->confidence = easr_judge_evidence(judge, &evidence).confidence;
    }
    return verdict;
}
