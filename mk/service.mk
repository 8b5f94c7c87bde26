# The broker and the browser that the tests of `sigtel serve` drive.

TEST_PACKAGES += chromium chromium-driver fonts-dejavu-core mosquitto
