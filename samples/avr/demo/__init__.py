"""Runs the ATmega2560 sample in simavr."""
