from agents.tools.gate import TOOLS, Approver, Denied, call, write

__all__ = ["TOOLS", "Approver", "Denied", "call", "write"]
