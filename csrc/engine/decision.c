#include "decision.h"

#include "slots.h"

#define MOST_RECORDS (3 * EASR_MAX_WORDS)
#define NEARLY_BEST (2 * EASR_NAT)
#define STEPS_BEFORE 6
#define LONGEST_LEAD_IN 30
#define MEANT 150 /* From this confidence up, a refused sentence was probably a try at a command. */
#define ANOTHER_DB 12
#define ANOTHER_SENTENCE (30 * EASR_NAT)
#define ODDS_AGAINST_TWO 7
/* Decibels below the voice, within which the last sound of a stream is no natural end. */
#define CUT_IN_A_VOWEL 8
#define CUT_IN_A_WORD 18
#define ONSET_DB 6 /* A rise of this much within ONSET_STEPS, where a natural end falls. */
#define ONSET_STEPS 3

bool easr_in_sentence(const easr_decoder *decoder) {
    const easr_token *best = easr_decoder_best(decoder);
    return best && best->state != decoder->graph.start;
}

void easr_read_case(easr_case *heard, const easr_verifier *verifier, uint32_t floor, uint32_t end) {
    const easr_decoder *decoder = &heard->decoder;
    heard->reached = easr_decoder_best_final(decoder, &heard->token) && heard->token.intent != EASR_NO_INTENT;
    heard->complete = heard->reached && heard->token.cost <= easr_decoder_best(decoder)->cost + NEARLY_BEST;
    if (!heard->reached) return;
    easr_read_sentence(&heard->sentence, verifier, decoder, &heard->token);
    easr_add_neighbours(&heard->sentence, &verifier->timeline, floor, end, true);
}

void easr_note_good_end(easr_case *heard, const easr_judge *judge) {
    if (!heard->reached) return;
    int64_t cost = heard->decoder.base + heard->token.cost;
    if (cost < heard->good_cost && easr_judge_evidence(judge, &heard->sentence.evidence).fit >= MEANT) {
        heard->good_end = heard->sentence.end;
        heard->good_cost = cost;
    }
}

uint32_t easr_last_speech(const easr_case *heard, const easr_timeline *timeline) {
    uint32_t now = (uint32_t)timeline->now, last = now - 2;
    int32_t most =
        heard->complete ? easr_min(easr_timeline_age(timeline, heard->sentence.end), timeline->quiet) : timeline->quiet;
    while (easr_since(now, last) < most && !easr_timeline_spoken(timeline, last - 1)) last--;
    return last;
}

void easr_reject(easr_case *heard, const easr_verifier *verifier, easr_reason reason, easr_event *event) {
    const easr_timeline *timeline = &verifier->timeline;
    int32_t age = easr_max(easr_timeline_age(timeline, heard->first_speech), 0);
    uint32_t last = (uint32_t)timeline->now - (uint32_t)easr_min(timeline->quiet, age);
    memset(event, 0, sizeof *event);
    event->kind = EASR_EVENT_REJECTED;
    event->reason = reason;
    event->start = easr_timeline_sample(timeline, heard->first_speech);
    event->end = easr_timeline_sample(timeline, last);
    const easr_token *best = easr_decoder_best(&heard->decoder);
    if (!best) return;
    easr_sentence so_far;
    easr_read_sentence(&so_far, verifier, &heard->decoder, best);
    event->n_words = easr_write_words(&so_far, timeline, event->words);
}

/* Folds on along the path that ends in `last`, after the first `skipped` parts of its meaning. */
static bool fold_path(easr_folder *folder, const easr_tag *tags, const easr_decoder *decoder, uint16_t last,
                      int32_t skipped) {
    const easr_record *path[MOST_RECORDS];
    int32_t length = easr_decoder_path(decoder, last, path, MOST_RECORDS);
    for (int32_t i = 0; i < length; i++) {
        const easr_record *record = path[i];
        if (record->kind == EASR_LABEL_WORD) {
            if (skipped <= 0 && folder->n_words++ == EASR_MAX_WORDS) return false;
        } else if (skipped-- > 0) {
            continue;
        } else if (record->kind != EASR_LABEL_TAG) {
            folder->meaning->intent = record->label;
        } else if (!easr_fold(folder, &tags[record->label])) {
            return false;
        }
    }
    return length >= 0;
}

/* Fills the event's meaning and its rival. False if it has no room for the slots. */
static bool read_meanings(const easr_case *heard, const easr_tag *tags, easr_event *event) {
    const easr_token *token = &heard->token;
    easr_folder own = {.meaning = &event->meaning}, rival = {.meaning = &event->rival};
    if (!fold_path(&own, tags, &heard->decoder, token->history, 0)) return false;
    event->has_rival = token->rival.behind != EASR_NO_RIVAL &&
                       fold_path(&rival, tags, &heard->decoder, token->rival.history, 0) &&
                       fold_path(&rival, tags, &heard->decoder, token->history, token->rival.own_parts);
    if (event->has_rival && easr_same_meaning(&event->meaning, &event->rival)) {
        event->has_rival = false;
        event->evidence.rival = EASR_NO_RIVAL;
    }
    return true;
}

/* A slot is judged as the sentence is, without the doubts that concern only other words. */
static void judge_slots(const easr_case *heard, const easr_event *event, easr_slot *slots, uint32_t count) {
    for (easr_slot *slot = slots; slot < slots + count; slot++) {
        easr_evidence evidence = event->evidence;
        if (slot->n_words) {
            evidence.worst_word = INT32_MIN;
            evidence.worst_stretch = 0;
            evidence.decoy = EASR_NO_RIVAL;
        }
        for (int32_t i = slot->first_word; i < slot->first_word + slot->n_words; i++) {
            evidence.worst_word = easr_max(evidence.worst_word, heard->sentence.words[i].misfit);
            evidence.worst_stretch = easr_max(evidence.worst_stretch, heard->sentence.words[i].worst_stretch);
            evidence.decoy = easr_min(evidence.decoy, heard->margins.words[i].margin);
        }
        if (event->has_rival && easr_slot_is_in(&event->meaning, slot, &event->rival)) evidence.rival = EASR_NO_RIVAL;
        slot->confidence = easr_judge_evidence(heard->judge, &evidence).confidence;
    }
}

/* What stands before the cut in a truncated recording may be a whole sentence, but it is not the one that was said. */
static bool cut_in_mid_word(const easr_case *heard, const easr_timeline *timeline) {
    const easr_sentence *sentence = &heard->sentence;
    const uint32_t last = heard->cut_step - 1;
    if (!heard->cut_off || !(easr_timeline_spoken(timeline, last) || easr_timeline_spoken(timeline, last + 1)))
        return false;
    int32_t least = easr_timeline_loudest(timeline, sentence->start, sentence->end) -
                    (sentence->open ? CUT_IN_A_WORD : CUT_IN_A_VOWEL);
    for (uint32_t step = last - ONSET_STEPS; sentence->open && step != last; step++)
        least = easr_min(least, easr_timeline_loudest(timeline, step, step + 1) + ONSET_DB);
    return easr_timeline_loudest(timeline, last, last + 2) >= least;
}

static uint32_t threshold(const easr_case *heard, const easr_verifier *verifier, const easr_event *event) {
    return easr_threshold(verifier,
                          heard->asking ? EASR_DEFAULT_SENSITIVITY : verifier->of_intents[event->meaning.intent]);
}

/* Makes an event of the case as it has been read, with the words heard up to `end`. Returns how well they fit. */
static uint32_t judge(easr_case *heard, easr_verifier *verifier, uint32_t end, easr_event *event) {
    const easr_timeline *timeline = &verifier->timeline;
    easr_sentence *sentence = &heard->sentence;
    /* A sentence that trails the best path left words unexplained, and its evidence shows that. */
    if (!heard->reached || !easr_in_sentence(&heard->decoder)) {
        easr_reject(heard, verifier, EASR_REASON_NO_MATCH, event);
        return heard->reached ? easr_judge_evidence(heard->judge, &sentence->evidence).fit : 0;
    }
    /* The rivals are the costliest test, and cannot save words that do not fit. */
    if (easr_judge_evidence(heard->judge, &sentence->evidence).fit)
        easr_add_rivals(sentence, verifier, heard->model, end, &heard->margins);
    if (verifier->unfinished) return 0;
    memset(event, 0, sizeof *event);
    event->evidence = sentence->evidence;
    if (!sentence->fits || !read_meanings(heard, verifier->tags, event)) {
        easr_reject(heard, verifier, EASR_REASON_TOO_LONG, event);
        return 0;
    }
    easr_verdict verdict = easr_judge_evidence(heard->judge, &event->evidence);
    event->kind = EASR_EVENT_REJECTED;
    event->confidence = verdict.confidence;
    event->start = easr_timeline_sample(timeline, sentence->start);
    event->end = easr_timeline_sample(timeline, sentence->end);
    event->n_words = easr_write_words(sentence, timeline, event->words);
    if (verdict.fit) {
        judge_slots(heard, event, event->meaning.slots, event->meaning.n_slots);
        judge_slots(heard, event, event->meaning.item_slots, event->meaning.n_item_slots);
    }
    if (verdict.confidence < threshold(heard, verifier, event))
        event->reason = heard->complete ? verdict.doubt : EASR_REASON_NO_MATCH;
    else if (!easr_decoder_enabled(&heard->decoder, event->meaning.intent) || cut_in_mid_word(heard, timeline))
        event->reason = EASR_REASON_NO_MATCH;
    else
        event->kind = heard->asking ? EASR_EVENT_ANSWER : EASR_EVENT_COMMAND;
    if (heard->asking) {
        event->yes = event->meaning.intent == 1;
        event->has_rival = false; /* Its ids are not those of intents. */
    }
    return verdict.fit;
}

/* Searches the steps from `first` to `end` again and judges them, with the speech from `floor` to `last` around. */
static bool judge_again(easr_case *heard, easr_verifier *verifier, uint32_t floor, uint32_t first, uint32_t end,
                        easr_event *event) {
    if (!heard->searching) {
        if (!easr_search_again(heard->model, &heard->decoder, first)) return false;
        heard->margins.n_words = 0;
    }
    /* This search is rare, and has the last word, so it may be wider. */
    uint32_t max_active = heard->decoder.options.max_active;
    heard->decoder.options.max_active = 2 * max_active;
    easr_search_on(verifier, heard->model, &heard->decoder, end);
    heard->decoder.options.max_active = max_active;
    if (!verifier->unfinished) {
        easr_read_case(heard, verifier, floor, end);
        judge(heard, verifier, heard->decoder.step, event);
    }
    heard->searching = verifier->unfinished;
    return true;
}

static uint32_t first_to_search(const easr_case *heard, const easr_verifier *verifier) {
    uint32_t first = easr_timeline_first_near(&verifier->timeline, heard->first_speech, heard->decoder.step);
    bool follows_another = heard->good_cost != INT64_MAX && easr_since(heard->sentence.start, heard->good_end) >= 0;
    if (heard->complete && !follows_another)
        first =
            heard->sentence.start - (uint32_t)easr_clamp(easr_since(heard->sentence.start, first), 0, LONGEST_LEAD_IN);
    first -= (uint32_t)easr_clamp(easr_since(first, heard->began), 0, STEPS_BEFORE);
    return easr_scored_from(verifier, first);
}

/* Judges by the first pass. True if that leaves a doubt, and the second look is at work on it. */
static bool in_doubt(easr_case *heard, easr_verifier *verifier, bool expected, easr_event *event) {
    heard->model = verifier->first_pass;
    heard->judge = &verifier->settings->command_judge;
    uint32_t fit = judge(heard, verifier, (uint32_t)verifier->timeline.now, event);
    if (!verifier->second_look || verifier->unfinished) return false;
    const easr_doubt *doubt = &verifier->look_settings->command;
    bool sure = event->confidence >= doubt->sure && event->confidence >= threshold(heard, verifier, event);
    return !sure && (expected || heard->interrupted || fit >= doubt->hopeless) &&
           easr_look_at(verifier, first_to_search(heard, verifier), easr_last_speech(heard, &verifier->timeline));
}

void easr_prepare(easr_case *heard, easr_verifier *verifier, bool expected, easr_event *scratch) {
    in_doubt(heard, verifier, expected, scratch);
}

/* A good sentence with much speech after it may be the first of two. */
static bool may_be_two(easr_case *heard, const easr_timeline *timeline, uint32_t first) {
    uint32_t cut = heard->good_end;
    return !heard->asking && heard->good_cost != INT64_MAX && easr_since(cut, first) > STEPS_BEFORE &&
           heard->model->rewind(heard->model, first) &&
           easr_timeline_talk(timeline, cut, (uint32_t)timeline->now,
                              easr_timeline_loudest(timeline, first, cut) - ANOTHER_DB) >= ANOTHER_SENTENCE;
}

/* A long sentence that is misheard in one place can be cut there into two that nearly fit. */
static bool sure_enough_for_two(const easr_case *heard, const easr_verifier *verifier, const easr_event *event) {
    uint32_t least = threshold(heard, verifier, event);
    return event->confidence * (EASR_ONE - least) >= ODDS_AGAINST_TWO * least * (EASR_ONE - event->confidence);
}

/* Both are given, or neither. */
static void try_as_two(easr_case *heard, easr_verifier *verifier, easr_event *event) {
    uint32_t cut = heard->second_first = heard->good_end, end = heard->second_end = (uint32_t)verifier->timeline.now;
    while (heard->again) {
        bool second = heard->again == EASR_AGAIN_SECOND_OF_TWO, first = heard->again == EASR_AGAIN_FIRST_OF_TWO;
        bool judged = judge_again(heard, verifier, second ? cut : heard->floor_step, second ? cut : heard->first_again,
                                  first ? cut : end, event);
        if (verifier->unfinished) return;
        bool command = judged && event->kind == EASR_EVENT_COMMAND && sure_enough_for_two(heard, verifier, event);
        heard->has_second = first && command;
        heard->again = !first && !second ? EASR_AGAIN_NONE
                       : !command        ? EASR_AGAIN_AS_ONE
                       : second          ? EASR_AGAIN_FIRST_OF_TWO
                                         : EASR_AGAIN_NONE;
    }
}

void easr_decide(easr_case *heard, easr_verifier *verifier, bool expected, easr_event *event) {
    uint32_t now = (uint32_t)verifier->timeline.now;
    if (!heard->again) {
        uint32_t first = heard->first_again = first_to_search(heard, verifier);
        if (in_doubt(heard, verifier, expected, event)) {
            heard->model = &verifier->second_look->acoustic;
            heard->judge = &verifier->look_settings->command.judge;
            judge_again(heard, verifier, heard->floor_step, first, now, event);
        }
        if (verifier->unfinished) return;
        if (event->kind == EASR_EVENT_REJECTED && may_be_two(heard, &verifier->timeline, first))
            heard->again = EASR_AGAIN_SECOND_OF_TWO;
    }
    try_as_two(heard, verifier, event);
    if (verifier->unfinished) return;
    if (event->kind != EASR_EVENT_REJECTED || event->confidence >= MEANT) heard->floor_step = now;
}

void easr_decide_second(easr_case *heard, easr_verifier *verifier, easr_event *event) {
    if (!judge_again(heard, verifier, heard->second_first, heard->second_first, heard->second_end, event))
        easr_reject(heard, verifier, EASR_REASON_TOO_LONG, event);
    heard->has_second = verifier->unfinished;
}
