/* Enough of a start for QEMU's MPS2 boards. A real board's SDK brings its own. */
#include <stdint.h>

extern void _start(void);
extern char __stack[];

static void reset(void) {
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* The C library may use the FPU; the engine does not. */
    _start();
}

__attribute__((section(".vec"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {__stack, reset};
