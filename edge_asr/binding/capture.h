/* The samples of sound devices. With these, capturing and playing need no NumPy, and capturing seldom wakes Python. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EASR_HOST_LANES 64 /* A filter's length is a multiple of this, so that compilers use vectors. */
/* Waking Python is most of the cost of a quiet room, so there the blocks gather until a sound comes, up to this many.
 */
#define EASR_HOST_QUIET_BLOCKS 12
#define EASR_HOST_PROMPT_BLOCKS 30 /* After a sound: longer than any pause that ends a command. */
#define EASR_HOST_HELD_BYTES (1 << 19)

typedef struct {
    int pipe;
    uint32_t channels, prompt_blocks, n_held;
    double floor; /* The room's own level. */
    struct {
        double ended_at;
        uint32_t size, after_gap;
    } header;
    char held[EASR_HOST_HELD_BYTES];
} easr_host_outlet;

static int easr_host_write(int pipe, const char *bytes, size_t count) {
    while (count) {
        ssize_t written = write(pipe, bytes, count);
        if (written < 0 && errno != EINTR) return 0;
        if (written > 0) bytes += written, count -= (size_t)written;
    }
    return 1;
}

static int easr_host_send(easr_host_outlet *outlet, const void *frames) {
    int sent = easr_host_write(outlet->pipe, (const char *)&outlet->header, sizeof outlet->header) &&
               easr_host_write(outlet->pipe, frames, outlet->header.size);
    outlet->header.size = outlet->header.after_gap = outlet->n_held = 0;
    return sent;
}

/* Samples half a millisecond apart differ most in the band of speech, little in a hum, and not at all in an offset. */
static int easr_host_stands_out(easr_host_outlet *outlet, const int16_t *samples, size_t frames) {
    size_t lag = (frames / 160 + 1) * outlet->channels, count = frames * outlet->channels;
    double level = 1;
    for (size_t at = lag; at + EASR_HOST_LANES <= count; at += EASR_HOST_LANES) {
        int32_t sum = 0;
        for (size_t lane = 0; lane < EASR_HOST_LANES; lane++) sum += abs(samples[at + lane] - samples[at + lane - lag]);
        level += sum;
    }
    outlet->floor = outlet->floor && 1.01 * outlet->floor < level ? 1.01 * outlet->floor : level;
    return level > 1.4 * outlet->floor;
}

/* A PaStreamCallback, for blocks of 80 ms. If the reader is so far behind that the pipe is full, the card overflows. */
static int easr_host_pass_on(const void *input, void *output, unsigned long frames, const void *times,
                             unsigned long flags, void *user) {
    enum { INPUT_OVERFLOW = 2, CONTINUE = 0, ABORT = 2 };
    easr_host_outlet *outlet = user;
    uint32_t size = (uint32_t)(frames * outlet->channels * sizeof(int16_t)), gap = flags & INPUT_OVERFLOW;
    int fits = size <= EASR_HOST_HELD_BYTES - outlet->header.size;
    struct timespec now;
    (void)output, (void)times;
    if (outlet->n_held && (gap || !fits) && !easr_host_send(outlet, outlet->held)) return ABORT;
    if (easr_host_stands_out(outlet, input, frames) || gap) outlet->prompt_blocks = EASR_HOST_PROMPT_BLOCKS;
    if (fits) memcpy(outlet->held + outlet->header.size, input, size);
    clock_gettime(CLOCK_MONOTONIC, &now);
    outlet->header.ended_at = now.tv_sec + now.tv_nsec / 1e9;
    outlet->header.size += size;
    outlet->header.after_gap = gap;
    if (outlet->prompt_blocks)
        outlet->prompt_blocks--;
    else if (fits && ++outlet->n_held < EASR_HOST_QUIET_BLOCKS)
        return CONTINUE;
    return easr_host_send(outlet, fits ? outlet->held : input) ? CONTINUE : ABORT;
}

static uint64_t easr_host_energy(const int16_t *samples, size_t count) {
    uint64_t sum = 0;
    size_t at = 0;
    for (; at + EASR_HOST_LANES <= count; at += EASR_HOST_LANES)
        for (size_t lane = 0; lane < EASR_HOST_LANES; lane++)
            sum += (uint32_t)(samples[at + lane] * samples[at + lane]);
    for (; at < count; at++) sum += (uint32_t)(samples[at] * samples[at]);
    return sum;
}

/* Copies one channel out, and gives how much it moves. Differences ignore an offset. */
static uint64_t easr_host_channel(const int16_t *frames, size_t count, size_t channels, size_t channel, int16_t *out) {
    uint64_t moved = 0;
    for (size_t at = 0; at < count; at++) {
        out[at] = frames[at * channels + channel];
        moved += (uint32_t)abs(out[at] - out[at - (at > 0)]);
    }
    return moved;
}

/* The mean of the channels, from floats at full scale 1. What is no number becomes silence. */
static void easr_host_mix(const float *frames, size_t count, size_t channels, float gain, int16_t *out) {
    for (size_t at = 0; at < count; at++) {
        float mean = 0;
        for (size_t channel = 0; channel < channels; channel++) mean += *frames++ / channels;
        out[at] = (int16_t)(INT16_MAX * gain * (mean > 1 ? 1 : mean < -1 ? -1 : mean == mean ? mean : 0));
    }
}

/* Output n is the filter of phase p % up, over the input from p / up on, where p = first + n * down. */
static void easr_host_resample(const int16_t *in, const int16_t *filters_q14, size_t taps, size_t up, size_t down,
                               size_t first, int16_t *out, size_t count) {
    size_t phase = first % up, whole = down / up, part = down % up;
    in += first / up;
    for (size_t n = 0; n < count; n++) {
        const int16_t *filter = filters_q14 + phase * taps;
        int32_t sum = 0;
        for (size_t at = 0; at < taps; at += EASR_HOST_LANES)
            for (size_t lane = 0; lane < EASR_HOST_LANES; lane++) sum += in[at + lane] * filter[at + lane];
        sum = (sum + (1 << 13)) >> 14;
        out[n] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
        phase += part;
        in += whole + (phase >= up);
        phase -= phase >= up ? up : 0;
    }
}
