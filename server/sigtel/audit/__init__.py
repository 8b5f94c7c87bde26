"""Bundles that prove a device's records to someone who trusts neither server nor database."""
