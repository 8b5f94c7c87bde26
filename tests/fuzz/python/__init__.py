"""The atheris targets. Each module has `seeds()`, `run(data)` and `MAX_SIZE`."""
