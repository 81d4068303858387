def load() -> None:
    raise NotImplementedError
