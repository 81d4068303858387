from agents.tools.sql.querying import QUERY_POSTGRES, database_named

__all__ = ["QUERY_POSTGRES", "database_named"]
