#include "rivals.h"

#define MARGIN_STEPS 3   /* Beyond the word's ends, which the search placed to suit the listed word. */
#define FIRST_SYLLABLE 7 /* Before a sentence, where the search leaves the "un" of "unlock" to any sound. */
#define INTO_WILDCARD 10 /* Enough for a longer word, and a short one after it. */
#define USUAL_WORD 10    /* Steps. */
#define LONGEST_WORD 20
/* What a word's worst stretch takes off its margin. It stands for rivals that are not listed. */
#define STRETCH_Q8 96
#define SILENCE 0
#define STATE_EFFORT 20
#define FAR 16000
/* What a wildcard's steps must cost its neighbours in all, and what one step may add, for it to hold a word. */
#define WHOLE_WORD (22 * EASR_NAT)
#define WHOLE_STEP (5 * EASR_NAT)

typedef struct {
    const easr_said *word;
    int32_t n_rivals;
    uint32_t first, end;
    const uint16_t *before, *after; /* The nearest states of the words on either side, or NULL. */
    uint32_t left, right;           /* Their nearest phones. */
    uint32_t free_until;            /* A wake phrase may end in the margin. */
} stretch;

/* The cost of what is not the word: silence, or the near end of its neighbour. Beyond the word's own steps, the
 * neighbour's second phone counts too, and where there is no neighbour any sound does. */
static int32_t beside(const int16_t *costs, const uint16_t *states, bool beyond) {
    int32_t least = costs[states ? EASR_COST_SILENCE : EASR_COST_ANYTHING];
    for (int i = 0; states && i < (beyond ? EASR_EDGE_STATES : EASR_STATES_PER_PHONE); i++)
        least = easr_min(least, costs[states[i]]);
    return least;
}

static inline int16_t onward(int32_t from, int32_t cost) { return (int16_t)easr_clamp(from + cost, -FAR, FAR); }

/* One Viterbi step. `path` holds what comes before the word, its states, and what comes after it. As in the graphs, a
 * phone may lose any one state, or all but the middle one. Returns the least cost of a middle state. */
static int32_t advance(int16_t *path, const uint16_t *states, int32_t n_states, const int16_t *costs, int32_t before,
                       int32_t after, int32_t base) {
    int32_t entry = path[0], best = FAR;
    *path = onward(entry, before - base);
    path++;
    for (const uint16_t *state = states; state < states + n_states; state += 3) {
        int32_t first = easr_min(entry, path[0]), last = easr_min(path[1], path[2]);
        path[2] = onward(easr_min(last, path[0]), costs[state[2]] - base);
        path[1] = onward(easr_min(first, path[1]), costs[state[1]] - base);
        path[0] = onward(first, costs[state[0]] - base);
        best = easr_min(best, path[1]);
        entry = last;
        path += 3;
    }
    *path = onward(easr_min(entry, *path), after - base);
    return best;
}

/* The candidates end to end, as their paths lie: each one's states, between its length and its prior. */
typedef struct {
    uint16_t states[EASR_MAX_DECOY_STATES];
    int32_t own_end, end;
} runners;

static void line_up(runners *field, const easr_decoy_word *word, easr_verifier *verifier, const stretch *steps) {
    const easr_candidate *candidate = easr_first_candidate(word);
    field->own_end = field->end = 0;
    for (int32_t i = 0; i < word->n_own + steps->n_rivals; i++, candidate = easr_next_candidate(candidate)) {
        uint16_t *own = field->states + field->end;
        own[0] = (uint16_t)easr_states_of(candidate, verifier->triphones, steps->left, steps->right, own + 1);
        own[own[0] + 1] = candidate->cost;
        for (int32_t at = 0; !verifier->contest.under_way && at < own[0] + 2; at++)
            verifier->contest.paths[field->end + at] = at ? FAR : 0;
        field->end += own[0] + 2;
        if (i < word->n_own) field->own_end = field->end;
    }
}

static int32_t least_of(const runners *field, const int16_t *paths, int32_t first, int32_t end) {
    int32_t least = INT16_MAX;
    for (int32_t last; first < end; first = last + 1) {
        last = first + field->states[first] + 1;
        least = easr_min(least, easr_min(paths[last], paths[last - 1]) + field->states[last]);
    }
    return least;
}

/* The costs of the contest's step, unless that is `end`, or it must wait. */
static const int16_t *hear_on(easr_verifier *verifier, easr_acoustic *model, uint32_t end, int32_t n_states) {
    bool goes_on = easr_since(end, verifier->contest.step) > 0 &&
                   easr_may_go_on(verifier, model->effort + STATE_EFFORT * (uint32_t)n_states, 0);
    return goes_on ? model->next(model, NULL) : NULL;
}

static int32_t margin_of(easr_verifier *verifier, easr_acoustic *model, const easr_decoy_word *word, stretch steps) {
    easr_contest *contest = &verifier->contest;
    int16_t *paths = contest->paths;
    runners field;
    line_up(&field, word, verifier, &steps);
    for (const int16_t *costs; (costs = hear_on(verifier, model, steps.end, field.end)); contest->step++) {
        bool early = easr_since(contest->step, steps.word->start) < 0;
        int32_t before = beside(costs, steps.before, early), best = FAR;
        int32_t after = beside(costs, steps.after, easr_since(contest->step, steps.word->end) >= 0);
        if (early && easr_since(contest->step, steps.free_until) < 0) before = easr_min(before, 0);
        for (int32_t at = 0; at < field.end; at += field.states[at] + 2)
            best = easr_min(best, advance(paths + at, field.states + at + 1, field.states[at], costs, before, after,
                                          contest->base));
        contest->base = best;
    }
    return easr_clamp(least_of(&field, paths, field.own_end, field.end) - least_of(&field, paths, 0, field.own_end),
                      -FAR, FAR);
}

/* A wildcard's rival is no word at all: its steps may be only the ends of its neighbours, drawn out. */
static int32_t margin_of_wildcard(easr_verifier *verifier, easr_acoustic *model, stretch steps) {
    easr_contest *contest = &verifier->contest;
    for (const int16_t *costs; contest->base < 2 * WHOLE_WORD && (costs = hear_on(verifier, model, steps.word->end, 0));
         contest->step++) {
        int32_t cost = easr_min(beside(costs, steps.before, true), beside(costs, steps.after, true));
        if (easr_since(contest->step, steps.word->start) >= 0) contest->base += easr_clamp(cost, 0, WHOLE_STEP);
    }
    return contest->base - WHOLE_WORD;
}

/* The phone with which a neighbour meets the word, if there is no pause between them. */
static uint32_t meeting(const easr_verifier *verifier, const easr_said *said, const easr_said *neighbour) {
    if (!verifier->triphones) return SILENCE;
    const easr_decoy_word *word = neighbour ? easr_decoys_of(verifier->decoys, neighbour->label) : NULL;
    if (!word || !word->n_own) return verifier->triphones->n_phones - 1u;
    bool follows = neighbour > said;
    if (follows ? said->end != neighbour->start : neighbour->end != said->start) return SILENCE;
    const easr_candidate *usual = easr_first_candidate(word);
    return usual->sounds[follows ? 0 : usual->length - 1];
}

static int32_t judged(const easr_sentence *sentence, uint32_t place, easr_verifier *verifier, easr_acoustic *model,
                      uint32_t end) {
    const easr_said *said = &sentence->words[place];
    const easr_decoy_word *word = easr_decoys_of(verifier->decoys, said->label);
    bool wildcard = !verifier->word_phones[said->label], fixed = !said->tagged && sentence->n_words > 1;
    int32_t n_rivals = fixed && word->minor ? easr_min(place ? 0 : word->minor - 1, word->n_decoys) : word->n_decoys;
    if (!wildcard && !n_rivals) return EASR_NO_RIVAL;
    const easr_said *previous = place ? said - 1 : NULL, *next = place + 1 < sentence->n_words ? said + 1 : NULL;
    stretch steps = {
        .word = said,
        .n_rivals = n_rivals,
        .first = said->start - (previous ? MARGIN_STEPS : FIRST_SYLLABLE),
        .end = said->end + (next && !verifier->word_phones[next->label] ? INTO_WILDCARD : MARGIN_STEPS),
        .before = previous ? easr_decoys_of(verifier->decoys, previous->label)->tail : NULL,
        .after = next ? easr_decoys_of(verifier->decoys, next->label)->head : NULL,
        .left = meeting(verifier, said, previous),
        .right = meeting(verifier, said, next),
    };
    if (easr_since(steps.end, end) > 0) steps.end = end;
    steps.free_until = previous ? steps.first : sentence->floor + MARGIN_STEPS;
    if (!verifier->contest.under_way) {
        while (!model->rewind(model, steps.first))
            if (steps.first++ == said->start) return EASR_UNJUDGED;
        verifier->contest.step = steps.first;
        verifier->contest.base = 0;
    }
    if (wildcard) return margin_of_wildcard(verifier, model, steps);
    int32_t longer = easr_clamp(easr_since(said->end, said->start), 0, LONGEST_WORD) - USUAL_WORD;
    int32_t slack = (longer * (word->slack & 15) + 2 * fixed * (word->slack >> 4)) * (EASR_NAT / 4);
    /* The tests of format 1 were fitted without this. */
    if (verifier->triphones) slack -= said->worst_stretch * STRETCH_Q8 / 256;
    return easr_max(margin_of(verifier, model, word, steps) + slack, -FAR);
}

void easr_add_rivals(easr_sentence *sentence, easr_verifier *verifier, easr_acoustic *model, uint32_t end,
                     easr_margins *margins) {
    int32_t least = sentence->evidence.decoy;
    for (uint32_t i = 0; i < sentence->n_words; i++) {
        const easr_said *said = &sentence->words[i];
        easr_margin *known = &margins->words[i], word = {said->label, (uint16_t)said->start, (uint16_t)said->end, 0};
        if (i >= margins->n_words || known->label != word.label || known->start != word.start ||
            known->end != word.end) {
            word.margin = (int16_t)judged(sentence, i, verifier, model, end);
            if ((verifier->contest.under_way = verifier->unfinished)) return;
            *known = word;
            margins->n_words += i == margins->n_words;
        }
        least = easr_min(least, known->margin);
    }
    sentence->evidence.decoy = least;
    margins->n_words = sentence->n_words;
}
