"""Programs that write the generated parts of this repository."""
