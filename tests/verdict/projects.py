"""A project with rules, files and DSH sessions."""

import json
import time

from dsh_health.base.home import dsh_home
from dsh_health.verdict import Verdict
from fixtures.writer import HOUR, Session, write_log
from tests.support.git import git


class Project:
    def __init__(self, root):
        root.mkdir(parents=True)
        self.root = root.resolve()
        self.agents = self.root / "AGENTS.md"
        self.ledger = self.root / ".verdict" / "ledger.json"
        self.git("init", "-q")
        self.verdict = Verdict(self.root)
        self._sessions = 0

    def git(self, *arguments):
        git(*arguments, cwd=self.root)

    def write(self, name, content=""):
        """A dict becomes JSON."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def learn(self, text, guard=None, **options):
        learned = self.verdict.learn(text, guard, **options)
        assert learned["promoted"], learned
        return learned["rule"]["id"]

    def run(self, key):
        return self.verdict.check([key], explicit=True)["runs"][0]

    def outcome(self, key):
        return self.run(key)["outcome"]

    def rule(self, key):
        return json.loads(self.ledger.read_bytes())["rules"][key]

    def files(self):
        """Every file but git's own."""
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts}

    def session(self, prompt="Fix the cart", **options):
        """A session that begins after every rule and session so far."""
        self._sessions += 1
        defaults = {"created_at": time.time_ns() // 1_000_000 + self._sessions * HOUR, "cwd": str(self.root)}
        return Session(f"s{self._sessions}", **defaults | options).prompt(prompt)

    def store(self, *sessions):
        return [write_log(session, dsh_home() / "sessions") for session in sessions]

    def agent(self, *calls, **options):
        """Store a finished session that made these calls."""
        session = self.session(**options).run(*calls).reply()
        self.store(session)
        return session
