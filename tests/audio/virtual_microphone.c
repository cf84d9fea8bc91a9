/* An ALSA capture plugin that acts like a cheap USB microphone: 48 kHz stereo s16 only, paced in real time.
 * It plays the raw file $MICROPHONE_AUDIO and then zeros, and is unplugged while the file $MICROPHONE_UNPLUGGED exists. */
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <sys/timerfd.h>

enum { RATE = 48000, CHANNELS = 2, FRAME_BYTES = 4 };

typedef struct {
    snd_pcm_ioplug_t io;
    FILE *audio;
    uint64_t captured; /* Frames since the stream was prepared. */
} microphone;

static int unplugged(void) { return access(getenv("MICROPHONE_UNPLUGGED"), F_OK) == 0; }

static int tick_every(snd_pcm_ioplug_t *io, long long nanoseconds) {
    struct timespec period = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){period, period}, NULL);
}

/* Brings `captured` up to date, or returns 0 if the device is gone. */
static int catch_up(microphone *device) {
    uint64_t periods;
    if (read(device->io.poll_fd, &periods, sizeof periods) > 0) device->captured += periods * device->io.period_size;
    if (!unplugged()) return 1;
    snd_pcm_ioplug_set_state(&device->io, SND_PCM_STATE_DISCONNECTED);
    return 0;
}

static int on_start(snd_pcm_ioplug_t *io) {
    return unplugged() ? -ENODEV : tick_every(io, (long long)io->period_size * 1000000000 / RATE);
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

static snd_pcm_sframes_t on_transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas, snd_pcm_uframes_t offset,
                                     snd_pcm_uframes_t frames) {
    char *out = (char *)areas->addr + offset * FRAME_BYTES;
    size_t played = fread(out, FRAME_BYTES, frames, ((microphone *)io)->audio);
    memset(out + played * FRAME_BYTES, 0, (frames - played) * FRAME_BYTES);
    return (snd_pcm_sframes_t)frames;
}

static int on_close(snd_pcm_ioplug_t *io) {
    close(io->poll_fd);
    fclose(((microphone *)io)->audio);
    free(io);
    return 0;
}

SND_PCM_PLUGIN_DEFINE_FUNC(virtual) {
    static const snd_pcm_ioplug_callback_t callbacks = {
        .start = on_start, .stop = on_stop, .prepare = on_prepare, .pointer = on_pointer,
        .poll_revents = on_poll, .transfer = on_transfer, .close = on_close};
    if (stream != SND_PCM_STREAM_CAPTURE || unplugged()) return -ENODEV;
    microphone *device = calloc(1, sizeof *device);
    snd_pcm_ioplug_t *io = &device->io;
    device->audio = fopen(getenv("MICROPHONE_AUDIO"), "rb");
    *io = (snd_pcm_ioplug_t){.version = SND_PCM_IOPLUG_VERSION, .name = "virtual", .callback = &callbacks,
                             .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK), .poll_events = POLLIN};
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
