"""Provision, verify and store signed sensor telemetry."""
