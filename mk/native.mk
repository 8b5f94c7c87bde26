# Checks of the native extension's own sources.

.PHONY: tidy-native

tidy: tidy-native

tidy-native: dev
	@$(TIDY) $(wildcard server/native/*/*.c) -- -Iserver/native $(CORE_INCLUDES) \
		-Imodules/ports/posix
