"""The DSH plugin: JavaScript that carries and shows (`plugin/`), the Python child that computes, and the installer."""

from pathlib import Path

NAME = "dsh-health-live"
PACKAGE = Path(__file__).with_name("plugin")
