"""What `sigtel serve` runs: the transports, the HTTP API and the background work."""
