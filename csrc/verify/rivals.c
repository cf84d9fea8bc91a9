#include "rivals.h"

#define MARGIN_STEPS 3   /* Beyond the word's ends, which the search placed to suit the listed word. */
#define FIRST_SYLLABLE 7 /* Before a sentence, where the search leaves the "un" of "unlock" to any sound. */
#define INTO_WILDCARD 10 /* Enough for a longer word, and a short one after it. */
#define USUAL_WORD 10    /* Steps. */
#define LONGEST_WORD 20
#define STRETCH_Q8                                                                                                     \
    96 /* What a word's worst stretch takes off its margin. It stands for rivals that are not listed.                  \
        */
#define SILENCE 0
#define FAR 16000
/* What a wildcard's steps must cost its neighbours in all, and what one step may add, for it to hold a word. */
#define WHOLE_WORD (22 * EASR_NAT)
#define WHOLE_STEP (5 * EASR_NAT)

typedef struct {
    const easr_said *word;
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

/* The candidates' paths, end to end. In `states`, each is laid out as its path is, between its length and its prior. */
typedef struct {
    int16_t paths[EASR_MAX_DECOY_STATES];
    uint16_t states[EASR_MAX_DECOY_STATES];
    int32_t own_end, end;
} contest;

static void line_up(contest *field, const easr_decoy_word *word, const easr_triphones *triphones,
                    const stretch *steps) {
    const easr_candidate *candidate = easr_first_candidate(word);
    field->own_end = field->end = 0;
    for (int32_t i = 0; i < word->n_own + word->n_decoys; i++, candidate = easr_next_candidate(candidate)) {
        uint16_t *own = field->states + field->end;
        own[0] = (uint16_t)easr_states_of(candidate, triphones, steps->left, steps->right, own + 1);
        own[own[0] + 1] = candidate->cost;
        for (int32_t at = 0; at < own[0] + 2; at++) field->paths[field->end++] = at ? FAR : 0;
        if (i < word->n_own) field->own_end = field->end;
    }
}

static int32_t least_of(const contest *field, int32_t first, int32_t end) {
    int32_t least = INT16_MAX;
    for (int32_t last; first < end; first = last + 1) {
        last = first + field->states[first] + 1;
        least = easr_min(least, easr_min(field->paths[last], field->paths[last - 1]) + field->states[last]);
    }
    return least;
}

static int32_t margin_of(easr_acoustic *model, const easr_decoy_word *word, const easr_triphones *triphones,
                         stretch steps) {
    contest field;
    line_up(&field, word, triphones, &steps);
    int32_t base = 0;
    const int16_t *costs;
    for (uint32_t step = steps.first; easr_since(steps.end, step) > 0 && (costs = model->next(model, NULL)); step++) {
        bool early = easr_since(step, steps.word->start) < 0;
        int32_t before = beside(costs, steps.before, early), best = FAR;
        int32_t after = beside(costs, steps.after, easr_since(step, steps.word->end) >= 0);
        if (early && easr_since(step, steps.free_until) < 0) before = easr_min(before, 0);
        for (int32_t at = 0; at < field.end; at += field.states[at] + 2)
            best = easr_min(
                best, advance(field.paths + at, field.states + at + 1, field.states[at], costs, before, after, base));
        base = best;
    }
    return easr_clamp(least_of(&field, field.own_end, field.end) - least_of(&field, 0, field.own_end), -FAR, FAR);
}

/* A wildcard's rival is no word at all: its steps may be only the ends of its neighbours, drawn out. */
static int32_t margin_of_wildcard(easr_acoustic *model, stretch steps) {
    int32_t margin = -WHOLE_WORD;
    const int16_t *costs;
    for (uint32_t step = steps.first; easr_since(steps.word->end, step) > 0 && margin < WHOLE_WORD; step++) {
        if (!(costs = model->next(model, NULL))) break;
        int32_t cost = easr_min(beside(costs, steps.before, true), beside(costs, steps.after, true));
        if (easr_since(step, steps.word->start) >= 0) margin += easr_clamp(cost, 0, WHOLE_STEP);
    }
    return margin;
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

static int32_t judged(const easr_sentence *sentence, uint32_t place, const easr_verifier *verifier,
                      easr_acoustic *model, uint32_t end) {
    const easr_said *said = &sentence->words[place];
    const easr_decoy_word *word = easr_decoys_of(verifier->decoys, said->label);
    bool wildcard = !verifier->word_phones[said->label], fixed = !said->tagged && sentence->n_words > 1;
    if (!wildcard && (!word->n_decoys || (fixed && word->minor))) return EASR_NO_RIVAL;
    const easr_said *previous = place ? said - 1 : NULL, *next = place + 1 < sentence->n_words ? said + 1 : NULL;
    stretch steps = {
        .word = said,
        .first = said->start - (previous ? MARGIN_STEPS : FIRST_SYLLABLE),
        .end = said->end + (next && !verifier->word_phones[next->label] ? INTO_WILDCARD : MARGIN_STEPS),
        .before = previous ? easr_decoys_of(verifier->decoys, previous->label)->tail : NULL,
        .after = next ? easr_decoys_of(verifier->decoys, next->label)->head : NULL,
        .left = meeting(verifier, said, previous),
        .right = meeting(verifier, said, next),
    };
    if (easr_since(steps.end, end) > 0) steps.end = end;
    steps.free_until = previous ? steps.first : sentence->floor + MARGIN_STEPS;
    while (!model->rewind(model, steps.first))
        if (steps.first++ == said->start) return EASR_UNJUDGED;
    if (wildcard) return margin_of_wildcard(model, steps);
    int32_t longer = easr_clamp(easr_since(said->end, said->start), 0, LONGEST_WORD) - USUAL_WORD;
    int32_t slack = (longer * (word->slack & 15) + 2 * fixed * (word->slack >> 4)) * (EASR_NAT / 4);
    /* The tests of format 1 were fitted without this. */
    if (verifier->triphones) slack -= said->worst_stretch * STRETCH_Q8 / 256;
    return easr_max(margin_of(model, word, verifier->triphones, steps) + slack, -FAR);
}

void easr_add_rivals(easr_sentence *sentence, const easr_verifier *verifier, easr_acoustic *model, uint32_t end,
                     easr_margins *margins) {
    for (uint32_t i = 0; i < sentence->n_words; i++) {
        const easr_said *said = &sentence->words[i];
        uint16_t start = (uint16_t)said->start, stop = (uint16_t)said->end;
        if (i >= margins->n_words || margins->words[i].label != said->label || margins->words[i].start != start ||
            margins->words[i].end != stop) {
            margins->words[i].label = said->label;
            margins->words[i].start = start;
            margins->words[i].end = stop;
            margins->words[i].margin = (int16_t)judged(sentence, i, verifier, model, end);
        }
        sentence->evidence.decoy = easr_min(sentence->evidence.decoy, margins->words[i].margin);
    }
    margins->n_words = sentence->n_words;
}
