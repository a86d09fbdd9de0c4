"""Tables in, faults out. Each file in `rules/` declares one `RULE`."""
