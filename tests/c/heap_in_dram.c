/* QEMU puts the stack of an MPS3 board in its first 512 KB, and newlib's heap would never grow past the stack. */
#include <stddef.h>

extern char end[];

void *_sbrk(ptrdiff_t more) {
    static char *top = end;
    return (top += more) - more;
}
