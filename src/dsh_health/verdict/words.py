def word_set(text: str) -> frozenset[str]:
    """A long list of names, written as running text."""
    return frozenset(text.split())
