"""Two sets of sessions in, a tested difference out."""
