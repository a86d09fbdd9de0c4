"""A coverage-guided fuzzer for the decoder in ext/. Run `python -m fuzz.run --help`."""
