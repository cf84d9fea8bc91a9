/* For libFuzzer: patches a valid bundle, mends its checksum, and runs it if it opens. A patch is a section, a place in
 * it and a 16-bit value. */
#include "../c/damage.h"

int LLVMFuzzerTestOneInput(const uint8_t *patches, size_t n_bytes) {
    static uint8_t *whole;
    static int16_t *pcm;
    static size_t size, audio_bytes;
    if (!whole) whole = read_file("seed.easr", &size), pcm = read_file("seed.raw", &audio_bytes);
    const easr_bundle_header *header = (const easr_bundle_header *)whole;
    uint8_t *bytes = memcpy(allocate(size), whole, size);
    for (const uint8_t *patch = patches; patch + 6 <= patches + n_bytes; patch += 6) {
        uint32_t section = patch[0] % (EASR_SECTIONS + 1),
                 place = (uint32_t)(patch[1] | patch[2] << 8 | patch[3] << 16);
        uint32_t start = section < EASR_SECTIONS ? header->sections[section].offset : 0;
        uint32_t length = section < EASR_SECTIONS ? header->sections[section].size : sizeof *header;
        if (length >= 2) memcpy(bytes + start + place % (length / 2) * 2, patch + 4, 2);
    }
    mend_checksum(bytes, size);
    easr_bundle bundle;
    if (easr_bundle_open(&bundle, bytes, size) == EASR_OK) run(&bundle, pcm, audio_bytes / 2, n_bytes % 6 == 5);
    free(bytes);
    return 0;
}
