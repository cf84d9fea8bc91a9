/* CPU seconds for each stage alone, and for the whole engine, as JSON. usage: stages BUNDLE RAW_AUDIO */
#include <time.h>

#include "engine/state.h"
#include "support.h"

#define ROUNDS 5
/* The quickest of several runs, since other work can only add time. */
#define TIME(name, ...)                                                                                                \
    do {                                                                                                               \
        double least = 1e9;                                                                                            \
        for (int round = 0; round < ROUNDS; round++) {                                                                 \
            double began = now();                                                                                      \
            __VA_ARGS__;                                                                                               \
            if (now() - began < least) least = now() - began;                                                          \
        }                                                                                                              \
        printf("\"%s\": %.9f, ", name, least);                                                                         \
    } while (0)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define EACH_REGISTER(instruction)                                                                                     \
    ".irp n,1,2,3,4,5,6,7,8,9,10,11,12\n" instruction "\\n\n.endr" :: : "xmm1",                                        \
                                                                        "xmm2",                                        \
                                                                        "xmm3",                                        \
                                                                        "xmm4",                                        \
                                                                        "xmm5",                                        \
                                                                        "xmm6",                                        \
                                                                        "xmm7",                                        \
                                                                        "xmm8",                                        \
                                                                        "xmm9",                                        \
                                                                        "xmm10",                                       \
                                                                        "xmm11",                                       \
                                                                        "xmm12"

/* The widest multiply that the kernel uses, on registers alone. Returns the number of products. */
static double multiply_at_peak(void) {
    enum { TIMES = 1000000, EACH = 12 };
#if defined(__x86_64__)
    bool vnni = easr_host_cpu() & EASR_CPU_VNNI;
    if (!easr_host_cpu()) return 0;
    for (int i = 0; vnni && i < TIMES; i++) __asm__ volatile(EACH_REGISTER("vpdpbusd %%zmm0, %%zmm0, %%zmm"));
    for (int i = 0; !vnni && i < TIMES; i++) __asm__ volatile(EACH_REGISTER("vpmaddubsw %%ymm0, %%ymm0, %%ymm"));
    __asm__ volatile("vzeroupper");
    return (vnni ? 64.0 : 32.0) * EACH * TIMES;
#else
    return 0;
#endif
}

static void multiply_all(easr_network *network) {
    for (const easr_layer *layer = network->layers; layer < network->layers + network->n_layers; layer++)
        network->kernels->multiply(&layer->matrix, network->gathered, network->sums);
}

/* The first rows of one layer over and over, which stay in the first cache. Returns the number of products. */
static double multiply_cached(easr_network *network) {
    enum { TIMES = 20000, ROWS = 96 };
    easr_matrix part = network->layers[0].matrix;
    part.rows = ROWS;
    for (int i = 0; i < TIMES; i++) network->kernels->multiply(&part, network->gathered, network->sums);
    return (double)TIMES * EASR_BATCH * ROWS * part.columns;
}

static size_t products(const easr_network *network) {
    size_t count = 0;
    for (uint32_t i = 0; i < network->n_layers; i++)
        count += network->layers[i].matrix.rows * network->layers[i].matrix.columns;
    return count;
}

static double worst_call(easr_engine *engine, const int16_t *pcm, size_t n_frames) {
    double *least = calloc(n_frames, sizeof *least), worst = 0;
    easr_event event;
    for (int round = 0; round < ROUNDS; round++) {
        easr_engine_reset(engine);
        for (size_t frame = 0; frame < n_frames; frame++) {
            double began = now();
            for (size_t at = 0; at < EASR_HOP;)
                at += easr_engine_feed(engine, pcm + frame * EASR_HOP + at, EASR_HOP - at, &event);
            if (!round || now() - began < least[frame]) least[frame] = now() - began;
        }
    }
    for (size_t frame = 0; frame < n_frames; frame++) worst = least[frame] > worst ? least[frame] : worst;
    return worst;
}

int main(int count, char **arguments) {
    size_t size, audio_bytes;
    easr_bundle bundle;
    CHECK(count == 3);
    void *file = read_file(arguments[1], &size), *bytes = memcpy(memalign(64, size), file, size); /* As if mapped. */
    const int16_t *pcm = read_file(arguments[2], &audio_bytes);
    CHECK(easr_bundle_open(&bundle, bytes, size) == EASR_OK);
    easr_config config = host_config(&bundle);
    easr_engine *usual = new_engine(&bundle, &config);
    config.skip_silence = false;
    easr_engine *engine = new_engine(&bundle, &config);
    easr_first_pass *parts = &engine->first_pass;
    easr_front_end *front_end = &parts->front_end;
    size_t n_samples = audio_bytes / 2, steps = (n_samples / EASR_STEP - 1) / EASR_BATCH * EASR_BATCH;
    int16_t(*bands)[EASR_FRAMES_PER_STEP * EASR_BANDS] = allocate((steps + 4) * sizeof *bands);
    int8_t(*features)[EASR_FEATURES] = allocate(steps * sizeof *features);
    easr_acoustic *live = &parts->live.acoustic;
    int32_t sums[EASR_BANDS];
    easr_event event;
    double at_peak, cached;

    putchar('{');
    TIME("spectrum and bands", easr_engine_reset(engine); easr_mfcc_feed(&front_end->mfcc, pcm, n_samples, bands[0]));
    TIME("cepstra and features", for (size_t i = 0; i < steps; i++) easr_features(
                                     front_end->mfcc.kernels, front_end->mfcc.tables, front_end->feature_tables,
                                     &front_end->envelopes, bands[i], sums, features[i]));
    TIME("gate", for (size_t i = 0; i < steps; i += EASR_BATCH)
                     easr_network_last(&front_end->gate, easr_network_hidden(&front_end->gate, features[i])));
    TIME(
        "network and costs", easr_engine_reset(engine); live->rewind(live, 0); for (size_t i = 0; i < steps; i++) {
            if (i % EASR_BATCH == 0) easr_scorer_run(&parts->scorer, features[i], (uint32_t)i, 0, &(easr_effort){0});
            live->next(live, NULL);
        });
    TIME("kernel", for (size_t i = 0; i < steps; i += EASR_BATCH) multiply_all(&parts->scorer.network));
    TIME("cached kernel", cached = multiply_cached(&parts->scorer.network));
    printf("\"cached products\": %.0f, ", cached);
    TIME("peak", at_peak = multiply_at_peak());
    TIME("all", easr_engine_reset(engine);
         for (size_t at = 0; at < n_samples;) at += easr_engine_feed(engine, pcm + at, n_samples - at, &event));
    size_t weight_bytes =
        easr_bundle_section(&bundle, EASR_SECTION_NETWORK).size + easr_bundle_section(&bundle, EASR_SECTION_GATE).size;
    printf("\"products\": %zu, \"products at peak\": %.0f, \"bytes\": %zu, \"worst call\": %.9f}\n",
           steps * products(&parts->scorer.network), at_peak, steps / EASR_BATCH * weight_bytes,
           worst_call(usual, pcm, n_samples / EASR_HOP));
}
