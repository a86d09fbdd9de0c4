from tools.docs import current_texts


def test_what_is_generated_from_rules_and_options_is_current():
    for path, text in current_texts().items():
        assert path.read_text("utf-8") == text, f"run `make docs` for {path.name}"
