/* In a steady room most frames skip the FFT, the envelopes stay where they would be, and a sound is heard from its
 * first frame. usage: test_dozing BUNDLE */
#include "engine/state.h"
#include "support.h"

enum { FRAMES = 3000, SETTLED = 300, DECIBEL = 255 /* In a sum over a step's frames. */ };

static int32_t mean_difference(const int32_t *a, const int32_t *b) {
    int32_t total = 0;
    for (int band = 0; band < EASR_BANDS; band++) total += a[band] - b[band];
    return total / EASR_BANDS;
}

/* Returns whether both now have the same bands for the frame. */
static bool feed_both(easr_front_end *both[2], int32_t size) {
    int16_t pcm[EASR_WINDOW + 1];
    size_t count = easr_mfcc_needed(&both[0]->mfcc), at = both[0]->n_frames * EASR_BANDS;
    for (size_t i = 0; i < count; i++) pcm[i] = (int16_t)random_between(-size, size);
    CHECK(easr_front_end_feed(both[0], pcm, count) && easr_front_end_feed(both[1], pcm, count));
    return !memcmp(both[0]->bands_q8 + at, both[1]->bands_q8 + at, EASR_BANDS * sizeof(int16_t));
}

int main(int count, char **arguments) {
    easr_bundle bundle;
    CHECK(count == 2);
    void *bytes = open_bundle(&bundle, arguments[1]);
    easr_config config = host_config(&bundle);
    easr_engine *dozing = new_engine(&bundle, &config);
    config.skip_silence = false;
    easr_engine *alert = new_engine(&bundle, &config);
    easr_front_end *both[] = {&dozing->first_pass.front_end, &alert->first_pass.front_end};
    int32_t analysed = 0, peaks = 0, floors = 0;
    for (int frame = -SETTLED; frame < FRAMES; frame++) {
        bool same = feed_both(both, 100);
        if (frame < 0) continue;
        analysed += same;
        peaks += mean_difference(both[0]->envelopes.peak_q8, both[1]->envelopes.peak_q8);
        floors += mean_difference(both[0]->envelopes.floor_q8, both[1]->envelopes.floor_q8);
    }
    CHECK(analysed >= FRAMES / 3 && analysed < FRAMES / 2);
    CHECK(abs(peaks / FRAMES) < DECIBEL && abs(floors / FRAMES) < DECIBEL);
    feed_both(both, 400); /* The sound is still at the edge of this frame's window. */
    for (int frame = 0; frame < 30; frame++) CHECK(feed_both(both, 400));
    free(dozing), free(alert), free(bytes);
}
