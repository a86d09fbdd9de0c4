"""What every layer may use: errors, language, the clock, masking, settings and numbers."""
