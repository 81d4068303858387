from evaluation.admin import runs, sets

__all__ = ["runs", "sets"]
