"""Find which DeepSeek Harness sessions went wrong, why, and at what cost."""

__version__ = "0.1.0"
