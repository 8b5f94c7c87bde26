# The device's core on the flash model, under UBSan, for tests/device.

# All of the core but its backends.
CORE_SOURCES := $(wildcard $(addprefix $(CORE)/,$(addsuffix /*.c,link signer store telemetry)))
RIG_SOURCES := $(wildcard tests/device/*.c)

build/tests/librig.so: $(RIG_SOURCES) $(wildcard tests/device/*.h) $(CORE_SOURCES) \
		$(CORE_HEADERS) $(wildcard $(CORE)/crypto/*.c) $(TINYCBOR_SOURCES)
	@mkdir -p $(@D)
	$(CC) -O1 -g -shared -fPIC -fsanitize=undefined -fno-sanitize-recover $(WARNINGS) \
		$(CORE_INCLUDES) $(TINYCBOR_FLAGS) $(filter-out %/psa.c,$(filter %.c,$^)) -o $@

TEST_PACKAGES += spin

test-programs: build/tests/librig.so

.PHONY: tidy-rig
tidy: tidy-rig
tidy-rig: dev
	@$(TIDY) $(RIG_SOURCES) -- $(CORE_INCLUDES)
