west-commands:
  - file: zephyr/west/sigtel_command.py
    commands:
      - name: sigtel
        class: Sigtel
        help: put a signing key on a device and enrol it
