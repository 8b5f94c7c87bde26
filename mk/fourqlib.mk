# FourQlib: the reference for FourQ results and timings, and the SchnorrQ backend's arithmetic.

FOURQLIB := build/third-party/fourqlib
FOURQLIB_HEADER := $(FOURQLIB)/fourq/FourQ_api.h
FOURQLIB_SOURCES := $(addprefix $(FOURQLIB)/fourq/,crypto_util.c eccp2.c eccp2_core.c)

# The crate's FourQ_define.h is configured for ARM64, so its include guard is set to skip it. Add
# -D_ARM_ -D_GENERIC_ for a 32-bit target. FourQlib miscomputes under strict aliasing.
FOURQLIB_FLAGS := -isystem $(FOURQLIB) -D__FOURQ_DEFINE_H__ -D__LINUX__ -DUSE_ENDO=true \
	-fno-strict-aliasing

$(FOURQLIB_HEADER): | base-packages
	scripts/fetch-fourqlib $(FOURQLIB)

$(FOURQLIB_SOURCES): $(FOURQLIB_HEADER) ;

# On the host it is built at its fastest: with AVX2 and assembly, if the CPU has them.
ifneq ($(shell grep -sw avx2 /proc/cpuinfo | grep -m1 -w bmi2),)
FOURQLIB_HOST_FLAGS := -D_AMD64_ -D_AVX2_ -D_ASM_ -mavx2 -mbmi2
FOURQLIB_HOST_SOURCES := $(addprefix $(FOURQLIB)/fourq/amd64/,consts.c fp2_1271_AVX2.S)
else
FOURQLIB_HOST_FLAGS := $(if $(filter aarch64,$(shell uname -m)),-D_ARM64_,-D_AMD64_)
endif

build/peers/fourqlib.so: tests/peers/fourqlib.c $(FOURQLIB_HEADER) mk/fourqlib.mk
	@mkdir -p $(@D)
	$(CC) -O3 -w -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic,-z,noexecstack \
		$(FOURQLIB_FLAGS) $(FOURQLIB_HOST_FLAGS) -o $@ $< $(FOURQLIB_SOURCES) \
		$(FOURQLIB_HOST_SOURCES)

.PHONY: tidy-fourqlib

test-programs: build/peers/fourqlib.so

tidy: tidy-fourqlib

tidy-fourqlib: dev $(FOURQLIB_HEADER)
	@$(TIDY) tests/peers/fourqlib.c -- $(FOURQLIB_FLAGS) $(FOURQLIB_HOST_FLAGS)
