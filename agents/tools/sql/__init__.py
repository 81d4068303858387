from agents.tools.sql.querying import QUERY_POSTGRES

__all__ = ["QUERY_POSTGRES"]
