"""The desk's server. It answers only this computer's browser, and only under the token in its link."""

import hmac
import secrets
import tempfile
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.core import files, limits
from grader.core.errors import GraderError, SpokenError
from grader.core.languages import Language
from grader.core.messages import say
from grader.render.html.templates import script
from grader.web.desk import compose, home, issue, mark, returning, scans
from grader.web.desk.context import Desk, desk, page
from grader.web.desk.shelf import Shelf

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
    "Cache-Control": "no-store",
}


def _is_ours() -> bool:
    """Another site that learnt the link, or a name that points here, is still refused."""
    has_the_token = hmac.compare_digest(request.path.split("/")[1].encode("utf-8", "replace"), desk().token.encode())
    is_local = request.headers.get("Host", "").partition(":")[0] in (_LOOPBACK, "localhost")
    is_own_site = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    return has_the_token and is_local and is_own_site and request.origin in (None, f"http://{request.host}")


def _admit() -> ResponseReturnValue | None:
    if not _is_ours():
        return Response(desk().voice.say("desk.forbidden"), 403, mimetype="text/plain")
    files.confine_to(desk().shelf.root, desk().scratch)
    if "key" in g:
        g.assignment = desk().shelf.find(g.key) or abort(404)
    once = g.once = request.form.get("once")
    with desk().editing:
        is_a_repeat = once in desk().spent  # a double click, or a form sent again
        desk().spent.update([once] if once else [])
    return redirect(request.referrer or f"/{desk().token}/", 303) if is_a_repeat else None


def _take_key(_: str | None, values: dict[str, Any] | None) -> None:
    if values and "key" in values:
        g.key = values.pop("key")


def _refuse(error: SpokenError | HTTPException) -> ResponseReturnValue:
    desk().spent.discard(g.get("once"))
    if isinstance(error, SpokenError):
        status, message = 400, error.message
    else:
        status = error.code or 400
        known = {404: say("desk.not_found"), 413: files.too_large(limits.ARCHIVE_BYTES).message, 500: say("web.fault")}
        message = known.get(status, say("web.refused", status=status))
    if "X-Desk" in request.headers:
        return jsonify(error=desk().voice(message)), status
    return page("error", message=message), status


def _progress() -> ResponseReturnValue:
    job = desk().jobs.latest.get(g.get("key", ""))
    if job is None or not job.is_running:
        is_loading = "assignment" in g and desk().class_of(g.assignment).is_loading
        return jsonify(running=is_loading, task=desk().voice.say("desk.working"))
    return jsonify(running=True, task=desk().voice(job.task), share=job.share)


def _guard(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def create_app(here: Desk) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["desk"] = here
    app.config |= {"MAX_CONTENT_LENGTH": limits.ARCHIVE_BYTES, "MAX_FORM_PARTS": limits.ARCHIVE_ENTRIES}
    app.config["MAX_FORM_MEMORY_SIZE"] = 2 * limits.ANSWER_BYTES
    top, own = Blueprint("top", __name__), Blueprint("own", __name__)
    for pages in (home.own_pages, compose.pages, issue.pages, mark.pages, scans.pages, returning.pages):
        own.register_blueprint(pages)
    for pages in (top, own):
        pages.get("/progress")(_progress)
    top.get("/desk.js")(lambda: Response(str(script("desk")), mimetype="text/javascript"))
    top.register_blueprint(home.pages)
    app.register_blueprint(top, url_prefix=f"/{here.token}")
    app.register_blueprint(own, url_prefix=f"/{here.token}/<string(length=12):key>")
    app.url_value_preprocessor(_take_key)
    app.before_request(_admit)
    app.after_request(_guard)
    app.register_error_handler(SpokenError, _refuse)
    app.register_error_handler(HTTPException, _refuse)
    return app


def run(folder: Path, port: int, language: Language, announce: Callable[[str], None], *, browse: bool) -> None:
    from waitress import create_server

    with tempfile.TemporaryDirectory(prefix="grader-desk-") as scratch:
        here = Desk(Shelf(folder.resolve()), Path(scratch).resolve(), secrets.token_urlsafe(18), language)
        try:
            server = create_server(
                create_app(here), host=_LOOPBACK, port=port, threads=8, max_request_body_size=limits.ARCHIVE_BYTES
            )
        except OSError as error:
            raise GraderError(say("workflows.cannot_listen", address=f"{_LOOPBACK}:{port}", cause=str(error))) from None
        link = f"http://{_LOOPBACK}:{getattr(server, 'effective_port', port)}/{here.token}/"
        announce(link)
        if browse:
            webbrowser.open(link)
        with suppress(KeyboardInterrupt):
            server.run()
