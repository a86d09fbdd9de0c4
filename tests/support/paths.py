from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
DEMO_HOME = CHECKOUT / "fixtures" / "demo-home"
CORPUS = CHECKOUT.parent / "shared" / "corpus"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the labelled corpora are not beside this checkout")
