/* A QEMU plugin that prints the number of instructions run. Debian ships no header, so this declares what it uses. */
#include <inttypes.h>
#include <stdio.h>

#define ADD_U64 0

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*on_block)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*on_exit)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const void *block);

int qemu_plugin_version = 1;
static uint64_t instructions;

static void on_block(uint64_t plugin, void *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_U64, &instructions, qemu_plugin_tb_n_insns(block));
}

static void on_end(uint64_t plugin, void *data) { fprintf(stderr, "%" PRIu64 " instructions\n", instructions); }

int qemu_plugin_install(uint64_t plugin, void *info, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_block);
    qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
    return 0;
}
