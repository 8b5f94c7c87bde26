# "west twister --generate-hardware-map FILE" finds the id and the port of each board.
- connected: true
  id: "001050200001"
  platform: nrf52840dk/nrf52840
  product: J-Link
  runner: nrfutil
  runner_params:
    - --erase
  serial: /dev/ttyACM0
  fixtures:
    - reset:nrfutil device reset --serial-number 001050200001

- connected: true
  id: 066BFF000000000000000002
  platform: nucleo_l073rz
  product: STM32 STLink
  runner: openocd
  serial: /dev/ttyACM1
