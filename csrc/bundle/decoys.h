/* For each word, the rivals that a person might have said instead.
 *
 * The section is a uint32 offset for each word, and then the records that they point to, all in uint16. */
#ifndef EASR_DECOYS_H
#define EASR_DECOYS_H

#include "../acoustic/acoustic.h"

#define EASR_MAX_DECOY_STATES 768 /* In all the candidates of one word, with two more for each. */
#define EASR_EDGE_STATES 6

typedef struct {
    /* Its first and last two phones, outermost first, for judging its neighbours. */
    uint16_t head[EASR_EDGE_STATES], tail[EASR_EDGE_STATES];
    /* Above 0 for a word such as "the", which is judged only where it gives a slot or is the whole sentence. Where it
     * opens a longer one, it still meets its first `minor - 1` rivals. */
    uint8_t minor;
    /* The low four bits are the quarters of a nat that its margin gains for each step that it lasts, since an accent's
     * misfit grows with that; the high four the halves that it gains as a fixed word of a longer sentence. */
    uint8_t slack;
    uint16_t n_own, n_decoys; /* Its own pronunciations come first among the candidates that follow. */
} easr_decoy_word;

typedef struct {
    uint16_t length, cost; /* Its prior: an unlikely word costs more. */
    uint16_t sounds[];     /* Phones. A bundle of format 1 has no triphones, and three states here for each phone. */
} easr_candidate;

/* The states of each phone between any two others, as indices into a step's costs. */
typedef struct {
    uint16_t n_phones; /* Silence is the first. The last stands for a neighbour that is not known. */
    /* For each state of each phone, a term for each left neighbour and then for each right one. The indices follow,
     * and the sum of two terms is a place among them. */
    uint16_t terms[];
} easr_triphones;

static inline const easr_decoy_word *easr_decoys_of(const uint8_t *section, uint32_t word) {
    return (const easr_decoy_word *)(section + ((const uint32_t *)section)[word]);
}

static inline const easr_candidate *easr_first_candidate(const easr_decoy_word *word) {
    return (const easr_candidate *)(word + 1);
}

static inline const easr_candidate *easr_next_candidate(const easr_candidate *candidate) {
    return (const easr_candidate *)(candidate->sounds + candidate->length);
}

/* Writes the candidate's states between the phones `left` and `right`, and returns how many there are. */
uint32_t easr_states_of(const easr_candidate *candidate, const easr_triphones *triphones, uint32_t left, uint32_t right,
                        uint16_t *states);

bool easr_decoys_valid(easr_span section, easr_span triphones, uint32_t n_words, uint32_t n_costs);

#endif
