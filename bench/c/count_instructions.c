/* A QEMU plugin that prints the number of instructions run, and the most between two calls of `between_calls`.
 * Debian ships no header, so this declares what it uses. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define ADD_U64 0
#define NO_REGISTERS 0

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*on_block)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*on_run)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*on_exit)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t place);
const char *qemu_plugin_insn_symbol(const void *instruction);

int qemu_plugin_version = 1;
static uint64_t instructions, at_last_mark, most;

static void on_mark(unsigned cpu, void *data) {
    if (at_last_mark && instructions - at_last_mark > most) most = instructions - at_last_mark;
    at_last_mark = instructions;
}

static void on_block(uint64_t plugin, void *block) {
    const char *function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    if (function && !strcmp(function, "between_calls"))
        qemu_plugin_register_vcpu_tb_exec_cb(block, on_mark, NO_REGISTERS, NULL);
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_U64, &instructions, qemu_plugin_tb_n_insns(block));
}

static void on_end(uint64_t plugin, void *data) {
    fprintf(stderr, "%" PRIu64 " instructions, %" PRIu64 " in the worst call\n", instructions, most);
}

int qemu_plugin_install(uint64_t plugin, void *info, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_block);
    qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
    return 0;
}
