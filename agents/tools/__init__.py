from agents.tools.gate import TOOLS, Denied, call

__all__ = ["TOOLS", "Denied", "call"]
