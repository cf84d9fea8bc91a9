# make run AUDIO=FILE, where FILE is raw 16 kHz s16le.
# It needs edge-asr, and Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-system-arm.
BUILD ?= build
EDGE_ASR ?= edge-asr
CROSS = arm-none-eabi-
CFLAGS = -O3 -mcpu=cortex-m7 -mfloat-abi=hard

$(BUILD)/lamp.elf: main.c startup.c $(BUILD)/lamp.h $(BUILD)/libeasr.a
	$(CROSS)gcc $(CFLAGS) -Wall -Wextra -I../../include -I$(BUILD) main.c startup.c $(BUILD)/libeasr.a \
	    --specs=rdimon.specs -Wl,--section-start=.vec=0,--defsym=__stack=0x20400000 -o $@

$(BUILD)/lamp.h: lamp.yaml
	@mkdir -p $(BUILD)
	$(EDGE_ASR) compile -c $< --format c -o $@

$(BUILD)/libeasr.a: FORCE
	$(MAKE) -C ../.. BUILD="$(abspath $(BUILD))" CC=$(CROSS)gcc AR=$(CROSS)ar CFLAGS="$(CFLAGS)"

run: $(BUILD)/lamp.elf
	cp "$(AUDIO)" $(BUILD)/said.raw
	cd $(BUILD) && qemu-system-arm -M mps2-an500 -display none -monitor none -serial none \
	    -semihosting-config enable=on,target=native -kernel lamp.elf

.PHONY: run FORCE
