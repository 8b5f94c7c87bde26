name: sigtel
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
  settings:
    dts_root: zephyr
    snippet_root: zephyr
samples:
  - samples
tests:
  - tests/zephyr
