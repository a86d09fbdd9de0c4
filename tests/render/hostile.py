from fixtures.writer import Session, failed

MARKUP = '</script><img src=x onerror="window.ran=1"> | [a](http://b) *c*'
ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e"
FORMULA = "=1+cmd|' /C calc'!A0"


def spelling(text):
    """A looping session that has `text` wherever a log has text."""
    session = Session(text[:40], cwd=text, model=text).prompt(text).title(text).inject(text, text)
    session.event(text, {})
    return session.run(*[failed(text, {"command": text}, text)] * 8).reply(text)
