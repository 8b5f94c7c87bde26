common:
  tags: sigtel
  timeout: 900
  harness: pytest
  extra_configs:
    - arch:posix:CONFIG_NATIVE_SIM_REBOOT=y
    - arch:posix:CONFIG_NATIVE_SIM_SLOWDOWN_TO_REAL_TIME=y
    - arch:posix:CONFIG_UART_NATIVE_PTY_0_ON_STDINOUT=y
    - arch:arm:CONFIG_QEMU_ICOUNT=n
tests:
  sigtel.hil:
    harness_config:
      pytest_root:
        - ../suites/test_lifecycle.py
    platform_allow:
      - arduino_zero
      - bbc_microbit
      - mps2/an385
      - mps2/an521/cpu0
      - native_sim
      - nrf52840dk/nrf52840
      - nucleo_l073rz
      - nucleo_l476rg
      - qemu_cortex_m0
