"""Real DSH, offline, against a scripted model.

with offline_dsh(tmp_path, in_order(call("read", file_path="a.txt"), Reply("Done."))) as dsh:
    done = dsh.headless("Read a.txt")
    assert "Read a.txt" in dsh.model.requests[0].text
"""

from tests.support.dsh.harness import Dsh, bash, offline_dsh, require_shell
from tests.support.dsh.model import Fail, MockModel, Reply, Request, call, in_order

__all__ = ["Dsh", "Fail", "MockModel", "Reply", "Request", "bash", "call", "in_order", "offline_dsh", "require_shell"]
