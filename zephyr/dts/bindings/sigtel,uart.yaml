# SPDX-License-Identifier: Apache-2.0

description: |
  A UART that sigtel shares with the console, the shell and mcumgr. Choose this node for them in
  place of the UART itself: their text then never splits a frame, and they never see a key.

    / {
            chosen {
                    zephyr,console = &sigtel_uart;
                    zephyr,shell-uart = &sigtel_uart;
            };

            sigtel_uart: sigtel-uart {
                    compatible = "sigtel,uart";
                    uart = <&uart0>;
            };
    };

compatible: "sigtel,uart"

include: base.yaml

properties:
  uart:
    type: phandle
    required: true
    description: The UART that carries the line.
