#include "near_words.h"

#include "../bundle/decoys.h"

#define MARGIN_STEPS 3 /* Beyond the word's ends, which the search placed to suit the listed word. */
#define LONGEST_WORD 64
#define FAR 16000

typedef struct {
    uint32_t first, count;
    const uint16_t *before, *after; /* The nearest states of the words on either side, or NULL. */
    bool leads;                     /* It is the first of several, so a wake phrase may end in its margin. */
} stretch;

/* The cost of what is not the word: silence, or the near end of its neighbour. Beyond the word's own steps, the
 * neighbour's second phone counts too. */
static int32_t beside(const int16_t *costs, const uint16_t *states, bool beyond) {
    int32_t least = costs[EASR_COST_SILENCE];
    for (int i = 0; states && i < (beyond ? EASR_EDGE_STATES : EASR_STATES_PER_PHONE); i++)
        least = easr_min(least, costs[states[i]]);
    return least;
}

static inline int16_t onward(int32_t from, int32_t cost) { return (int16_t)easr_clamp(from + cost, -FAR, FAR); }

/* One Viterbi step. `path` holds what comes before the word, its states, and what comes after it. As in the graphs, a
 * phone may lose any one state, or all but the middle one. Returns the least cost of a middle state. */
static int32_t advance(int16_t *path, const easr_candidate *candidate, const int16_t *costs, int32_t before,
                       int32_t after, int32_t base) {
    int32_t entry = path[0], best = FAR;
    *path = onward(entry, before - base);
    path++;
    for (const uint16_t *state = candidate->states, *end = state + candidate->n_states; state < end; state += 3) {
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

static int32_t margin_of(easr_scorer *scorer, const easr_decoy_word *word, stretch steps) {
    int16_t paths[EASR_MAX_DECOY_STATES];
    int32_t n_candidates = word->n_own + word->n_decoys, base = 0, ends[2] = {INT16_MAX, INT16_MAX};
    easr_recall recall;
    easr_recall_from(&recall, scorer, steps.first);
    for (uint32_t step = 0; step < steps.count; step++) {
        const int16_t *costs = easr_recall_next(&recall);
        int32_t before = beside(costs, steps.before, step < MARGIN_STEPS), best = FAR;
        int32_t after = beside(costs, steps.after, step + MARGIN_STEPS >= steps.count);
        if (steps.leads && step < MARGIN_STEPS) before = easr_min(before, 0);
        const easr_candidate *candidate = easr_first_candidate(word);
        int16_t *path = paths;
        for (int32_t i = 0; i < n_candidates; i++, candidate = easr_next_candidate(candidate)) {
            int32_t last = candidate->n_states + 1;
            for (int32_t at = 0; !step && at <= last; at++) path[at] = at ? FAR : 0;
            best = easr_min(best, advance(path, candidate, costs, before, after, base));
            int32_t *end = &ends[i >= word->n_own];
            if (step + 1 == steps.count) *end = easr_min(*end, easr_min(path[last], path[last - 1]) + candidate->cost);
            path += last + 1;
        }
        base = best;
    }
    return easr_clamp(ends[1] - ends[0], -FAR, FAR);
}

int32_t easr_decoy_margins(const easr_shared *shared, const easr_decoder *decoder, uint16_t last,
                           int16_t margins[EASR_MAX_WORDS]) {
    const easr_record *path[EASR_MAX_PATH];
    int32_t length = easr_decoder_path(decoder, last, path, EASR_MAX_PATH), n_words = 0, least = EASR_NO_RIVAL;
    for (int32_t i = 0; i < length && n_words < EASR_MAX_WORDS; i++)
        if (path[i]->kind == EASR_LABEL_WORD) path[n_words++] = path[i];
    for (int32_t i = 0; i < n_words; i++) {
        const easr_decoy_word *word = easr_decoys_of(shared->decoys, path[i]->label);
        stretch steps = {.first = path[i]->start - MARGIN_STEPS, .leads = !i && n_words > 1};
        int32_t age = easr_since(decoder->step, steps.first);
        steps.count = (uint32_t)easr_min(easr_since(path[i]->end + MARGIN_STEPS, steps.first), age);
        if (i) steps.before = easr_decoys_of(shared->decoys, path[i - 1]->label)->tail;
        if (i + 1 < n_words) steps.after = easr_decoys_of(shared->decoys, path[i + 1]->label)->head;
        bool remembered = age + EASR_BATCH <= (int32_t)shared->scorer->past_steps && steps.count <= LONGEST_WORD;
        bool judged = word->n_decoys && remembered && (!word->minor || n_words == 1);
        margins[i] = (int16_t)(judged ? margin_of(shared->scorer, word, steps) : EASR_NO_RIVAL);
        least = easr_min(least, margins[i]);
    }
    return least;
}
