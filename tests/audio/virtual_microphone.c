/* An ALSA capture plugin that acts like a cheap USB microphone: 48 kHz stereo s16 only, paced in real time.
 *
 * It plays what is written to the named pipe $MICROPHONE_AUDIO, and between that a faint hiss. Beside the pipe,
 * a file named "unplugged", "hung", "zeros" or "overflowing" gives it that fault.
 * With a file named "hasty" it has no pace of its
 * own: it gives audio as fast as it is written, and no hiss. With one named "brisk" it runs four times as fast, and
 * waits for a reader that is late. */
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/timerfd.h>

enum { RATE = 48000, CHANNELS = 2, FRAME_BYTES = 4 };

typedef struct {
    snd_pcm_ioplug_t io;
    int audio, hasty, brisk;
    uint64_t captured; /* Frames since the stream was prepared. */
} microphone;

/* The benchmarks count this device's CPU time as the daemon's, so it does as little as it can. */
static int folder = -1;
static int16_t hiss[1 << 16];

static void prepare_once(const char *pipe) {
    char path[PATH_MAX];
    if (folder >= 0) return;
    snprintf(path, sizeof path, "%.*s", (int)(strrchr(pipe, '/') - pipe), pipe);
    folder = open(path, O_DIRECTORY);
    for (size_t at = 0; at < sizeof hiss / sizeof *hiss; at++) hiss[at] = (int16_t)(rand() % 64 - 32);
}

static int has(const char *name) { return faccessat(folder, name, F_OK, 0) == 0; }

static int unplugged(void) { return has("unplugged"); }

static int tick_every(snd_pcm_ioplug_t *io, long long nanoseconds) {
    struct timespec period = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){period, period}, NULL);
}

/* Brings `captured` up to date, or returns 0 if the device is gone. */
static int catch_up(microphone *device) {
    uint64_t periods;
    int waiting_bytes = 0;
    int ticked = read(device->io.poll_fd, &periods, sizeof periods) > 0;
    if (!ticked && !device->hasty) return device->io.state != SND_PCM_STATE_DISCONNECTED; /* As cheap as a card. */
    while (has("hung")) usleep(10000);
    if (device->io.appl_ptr && has("overflowing")) device->captured += device->io.buffer_size;
    if (device->hasty && ioctl(device->audio, FIONREAD, &waiting_bytes) == 0) {
        uint64_t frames = (uint64_t)waiting_bytes / FRAME_BYTES, period = device->io.period_size;
        if (device->captured == device->io.appl_ptr && frames >= period) device->captured += period;
    } else if (device->brisk) {
        if (device->captured == device->io.appl_ptr) device->captured += device->io.period_size;
    } else {
        device->captured += periods * device->io.period_size;
    }
    if (!unplugged()) return 1;
    snd_pcm_ioplug_set_state(&device->io, SND_PCM_STATE_DISCONNECTED);
    return 0;
}

static int on_start(snd_pcm_ioplug_t *io) {
    long long period = ((microphone *)io)->hasty ? 300000 : (long long)io->period_size * 1000000000 / RATE;
    return unplugged() ? -ENODEV : tick_every(io, ((microphone *)io)->brisk ? period / 4 : period);
}

static int on_stop(snd_pcm_ioplug_t *io) { return tick_every(io, 0); }

static int on_prepare(snd_pcm_ioplug_t *io) {
    ((microphone *)io)->captured = 0;
    return unplugged() ? -ENODEV : 0;
}

static snd_pcm_sframes_t on_pointer(snd_pcm_ioplug_t *io) {
    microphone *device = (microphone *)io;
    if (!catch_up(device)) return (snd_pcm_sframes_t)(io->hw_ptr % io->buffer_size);
    if (device->captured - io->appl_ptr >= io->buffer_size) return -EPIPE;
    return (snd_pcm_sframes_t)(device->captured % io->buffer_size);
}

static int on_poll(snd_pcm_ioplug_t *io, struct pollfd *files, unsigned count, unsigned short *events) {
    microphone *device = (microphone *)io;
    *events = !catch_up(device) ? POLLERR : device->captured > io->appl_ptr ? POLLIN : 0;
    return 0;
}

static snd_pcm_sframes_t on_transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                     snd_pcm_uframes_t offset, snd_pcm_uframes_t frames) {
    int16_t *out = (int16_t *)areas->addr + offset * CHANNELS;
    ssize_t played = read(((microphone *)io)->audio, out, frames * FRAME_BYTES);
    size_t done = played > 0 ? (size_t)played : 0;
    for (size_t part, size = frames * FRAME_BYTES; done < size; done += part)
        memcpy((char *)out + done, hiss + rand() % (1 << 15), part = MIN(size - done, sizeof hiss / 2));
    if (has("zeros")) memset(out, 0, frames * FRAME_BYTES);
    return (snd_pcm_sframes_t)frames;
}

static int on_close(snd_pcm_ioplug_t *io) {
    close(io->poll_fd);
    close(((microphone *)io)->audio);
    free(io);
    return 0;
}

SND_PCM_PLUGIN_DEFINE_FUNC(virtual) {
    static const snd_pcm_ioplug_callback_t callbacks = {.start = on_start,
                                                        .stop = on_stop,
                                                        .prepare = on_prepare,
                                                        .pointer = on_pointer,
                                                        .poll_revents = on_poll,
                                                        .transfer = on_transfer,
                                                        .close = on_close};
    prepare_once(getenv("MICROPHONE_AUDIO"));
    if (stream != SND_PCM_STREAM_CAPTURE || unplugged()) return -ENODEV;
    microphone *device = calloc(1, sizeof *device);
    snd_pcm_ioplug_t *io = &device->io;
    device->audio = open(getenv("MICROPHONE_AUDIO"), O_RDONLY | O_NONBLOCK);
    device->hasty = has("hasty");
    device->brisk = has("brisk");
    *io = (snd_pcm_ioplug_t){.version = SND_PCM_IOPLUG_VERSION,
                             .name = "virtual",
                             .callback = &callbacks,
                             .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK),
                             .poll_events = POLLIN};
    int status = snd_pcm_ioplug_create(io, name, stream, mode);
    if (status < 0) return status;
    snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_ACCESS, 1, (unsigned[]){SND_PCM_ACCESS_RW_INTERLEAVED});
    snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_FORMAT, 1, (unsigned[]){SND_PCM_FORMAT_S16_LE});
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_CHANNELS, CHANNELS, CHANNELS);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_RATE, RATE, RATE);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 256, 65536);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIODS, 2, 64);
    *pcmp = io->pcm;
    return 0;
}
SND_PCM_PLUGIN_SYMBOL(virtual)
