"""The engine that hands the loop to a Hermes Agent, which reaches our tools over MCP."""

from agents.hermes.engine import HermesEngine, try_connection

__all__ = ["HermesEngine", "try_connection"]
