"""Test an agent's in-process tools with pivotmap. The manual is docs/python.md."""

from ._checks import checked, checkpoint, refusal
from ._gateway import GatewayError
from ._tools import export, route

__all__ = ["GatewayError", "checked", "checkpoint", "export", "refusal", "route"]
