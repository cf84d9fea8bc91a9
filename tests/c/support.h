/* What the C tests share. Each is a program that exits with 1 at its first failed check. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "bundle/bundle.h"
#include "host_cpu.h"

#define CHECK(condition)                                                                                               \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static inline uint32_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

static inline int32_t random_between(int32_t low, int32_t high) {
    return (int32_t)(low + (int64_t)(random_bits() % (uint64_t)((int64_t)high - low + 1)));
}

/* Of exactly this size, so that the address sanitizer sees a step past its end. */
static inline void *allocate(size_t bytes) {
    void *block = memalign(EASR_ALIGNMENT, bytes ? bytes : 1);
    CHECK(block);
    return block;
}

static inline void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    void *bytes = allocate(*size = (size_t)ftell(file));
    rewind(file);
    CHECK(fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

/* Returns the file's bytes, to be freed. */
static inline void *open_bundle(easr_bundle *bundle, const char *path) {
    size_t size;
    void *bytes = read_file(path, &size);
    CHECK(easr_bundle_open(bundle, bytes, size) == EASR_OK);
    return bytes;
}

static inline easr_config host_config(const easr_bundle *bundle) {
    easr_config config = easr_config_default(bundle);
    config.cpu = easr_host_cpu();
    return config;
}

/* Free it with free(). */
static inline easr_engine *new_engine(const easr_bundle *bundle, const easr_config *config) {
    easr_engine *engine;
    size_t size = easr_engine_size(bundle, config);
    CHECK(easr_engine_init(&engine, allocate(size), size, bundle, config) == EASR_OK);
    return engine;
}

/* Returns the memory that it takes, to be freed. */
static inline void *use_second_look(easr_engine *engine, const easr_bundle *bundle, const easr_second_look *look) {
    size_t size = easr_second_look_size(look, bundle);
    void *memory = allocate(size);
    CHECK(easr_engine_use_second_look(engine, memory, size, look) == EASR_OK);
    return memory;
}

#endif
