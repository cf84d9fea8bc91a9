/* Evidence to a confidence, and to the reason for doubt. */
#ifndef EASR_CONFIDENCE_H
#define EASR_CONFIDENCE_H

#include "../bundle/bundle.h"

typedef struct {
    uint32_t confidence;
    easr_reason doubt; /* From the weakest test. */
} easr_verdict;

/* Writes the EASR_MEASURES values that the tests weigh. */
void easr_measures(const easr_evidence *evidence, int32_t *out);
easr_verdict easr_judge_evidence(const easr_judge *judge, const easr_evidence *evidence);

#endif
