# Builds libeasr.a with nothing but a C11 compiler: make CC=... AR=... CFLAGS=... BUILD=...
# TOOLKIT=yes adds lattices and N-best. WIDER_KERNELS=no leaves out the kernels for newer CPUs than the target.
include sources.mk

BUILD ?= build
CFLAGS ?= -O3
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wvla -pedantic
PREFIX ?= /usr/local
HEADERS = include/easr.h
ifeq ($(TOOLKIT),yes)
SOURCES += $(TOOLKIT_SOURCES)
HEADERS += include/easr_toolkit.h
endif
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)

# Only the kernels get wider instruction sets, and run only if the caller says that the CPU has them.
TARGET := $(shell $(CC) $(CFLAGS) -dM -E -x c - </dev/null)
ifeq ($(WIDER_KERNELS),no)
else ifneq ($(filter __x86_64__,$(TARGET)),)
$(BUILD)/kernels/avx2.o: KERNEL_FLAGS = -mavx2
$(BUILD)/kernels/vnni.o: KERNEL_FLAGS = -mavx512vnni -mavx512bw -mavx512vl -mavx512cd -mavx512dq
else ifneq ($(filter __aarch64__,$(TARGET)),)
$(BUILD)/kernels/dotprod.o: KERNEL_FLAGS = -march=armv8.2-a+dotprod
$(BUILD)/kernels/dotprod.o: REPLACED_FLAGS = -mcpu=%
else ifeq ($(words $(filter __arm__ __linux__ __ARM_FP,$(TARGET))),3)
$(BUILD)/kernels/neon.o: KERNEL_FLAGS = -march=armv7-a -mfpu=neon
$(BUILD)/kernels/neon.o: REPLACED_FLAGS = -mcpu=%
endif

$(BUILD)/libeasr.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(filter-out $(REPLACED_FLAGS),$(CFLAGS)) $(KERNEL_FLAGS) -MMD -MP -c $< -o $@

install: $(BUILD)/libeasr.a
	mkdir -p "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	cp $(HEADERS) "$(DESTDIR)$(PREFIX)/include"
	cp $< "$(DESTDIR)$(PREFIX)/lib"
	sed 's|@PREFIX@|$(PREFIX)|' easr.pc.in > "$(DESTDIR)$(PREFIX)/lib/pkgconfig/easr.pc"

clean:
	rm -rf $(BUILD)

.PHONY: install clean
-include $(OBJECTS:.o=.d)
