from ninja import Field
from ninja.pagination import LimitOffsetPagination


class Pagination(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        offset: int = Field(0, ge=0, le=2**31)  # Unbounded, it could overflow in PostgreSQL.
