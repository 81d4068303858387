"""Every error in one shape: JSON under /api/, a page elsewhere."""

import sys
from collections.abc import Iterable
from urllib.parse import unquote

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string

from traceflow.accounts.middleware import API_PREFIX, Handler
from traceflow.core import disk


def error_json(status: int, message: str, errors: Iterable[tuple[str, str]] = ()) -> JsonResponse:
    fields = [{"field": field, "message": problem} for field, problem in errors]
    return JsonResponse({"message": message, "errors": fields}, status=status)


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith(API_PREFIX):
        return error_json(status, message)
    # Rendered without the request, so that it needs neither the database nor a tenant.
    page = render_to_string("error.html", {"status": status, "message": message})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        limit = f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at a time (MAX_UPLOAD_FILES)"
        return error_response(request, 413, f"The limit is {limit}. Put them in a ZIP archive.")
    return error_response(request, 400, "The request is malformed, too large or wrongly addressed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception) or "You may not do that.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, "There is nothing here.")


def server_error(request: HttpRequest) -> HttpResponse:
    database_down = isinstance(sys.exception(), OperationalError)
    if disk.is_full(sys.exception()) or (database_down and disk.is_nearly_full(settings.HOME)):
        return error_response(request, 507, disk.FULL)
    if database_down:
        return error_response(request, 503, "The database is not answering. Try again shortly.")
    return error_response(request, 500, "Something went wrong. The server's log has the details.")


def bad_input_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "\0" in request.path + unquote(request.META.get("QUERY_STRING", "")):
            return error_response(request, 400, "Null characters are not allowed in an address.")
        response = get_response(request)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = error_response(request, 405, f"This address takes only {allowed}.")
            response["Allow"] = allowed
        return response

    return middleware
