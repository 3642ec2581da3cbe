"""The routes, and the server that runs them. Nothing here reads or writes a user's file."""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode

from flask import Flask, Response, abort, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.core import limits, typed_json
from grader.core.errors import GraderError, SpokenError
from grader.core.languages import FALLBACK, LANGUAGES, Language, catalogue
from grader.core.messages import Voice, say
from grader.core.models import Model, validate
from grader.exercises.registry import kind_names
from grader.render.html.templates import asset, render
from grader.render.html.writer import Writer
from grader.web import practice, simulator
from grader.web.presets import presets
from grader.web.scene import MOST_CLUSTERS, Scene

M = TypeVar("M", bound=Model)
_SCRIPTS = ("api", "form", "practice", "plot", "panels", "simulator")
_THREADS, _CONNECTIONS = 4, 400


def _language() -> Language:
    wanted = request.args.get("language") or request.accept_languages.best_match(LANGUAGES)
    return wanted if wanted in LANGUAGES else FALLBACK


def _body(model: type[M]) -> M:
    data = typed_json.loads(request.get_data().decode("utf-8", "replace"))
    return validate(model, data | {"language": _language()} if isinstance(data, dict) else data)


def _page(template: str, **context: Any) -> str:
    return render(
        template,
        Writer(Voice(_language())),
        query=request.args.to_dict(),
        languages=catalogue("language")["name"],
        **context,
    )


def create_app() -> Flask:
    """A WSGI application. Its links are relative, so it can be mounted under any path."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]

    @app.get("/")
    def home() -> ResponseReturnValue:
        return redirect("simulator")

    @app.get("/static/<name>.js")
    def script(name: str) -> ResponseReturnValue:
        return Response(str(asset(f"js/{name}.js")), mimetype="text/javascript") if name in _SCRIPTS else abort(404)

    @app.get("/simulator")
    def simulator_page() -> ResponseReturnValue:
        words = {key: Voice(_language()).template(f"web.{key}") for key in catalogue("web") if key.startswith("js_")}
        defaults = Scene(method="kmeans", points=[]).model_dump(mode="json", exclude={"language"})
        data = {"presets": presets(), "defaults": defaults, "words": words, "mostClusters": MOST_CLUSTERS}
        return _page(
            "simulator.html",
            data=data | {"mostPoints": limits.SIMULATOR_POINTS, "mostLeaves": limits.SIMULATOR_TREE_POINTS},
        )

    @app.get("/practice")
    def practice_page() -> ResponseReturnValue:
        query = {key: request.args[key] for key in ("kind", "level", "seed") if key in request.args} | {
            "language": _language()
        }
        attempt = validate(practice.Round, {"seed": secrets.randbelow(10**9)} | query)
        if "seed" not in query:
            return redirect("practice?" + urlencode(attempt.model_dump(exclude={"answers"})))
        return _page(
            "practice.html", attempt=attempt, section=attempt.section, kinds=kind_names(), levels=practice.LEVELS
        )

    actions: dict[str, Callable[[], Any]] = {
        "simulate": lambda: simulator.simulate(_body(Scene)),
        "compare": lambda: simulator.compare_runs(_body(Scene)),
        "problem": lambda: simulator.as_problem(_body(Scene)),
        "check": lambda: practice.check(_body(practice.Round)),
        "hint": lambda: {"text": practice.hint(_body(practice.Round))},
        "solution": lambda: {"html": _page("practice_solution.html", section=_body(practice.Round).section)},
    }

    @app.post("/api/<name>")
    def act(name: str) -> ResponseReturnValue:
        return jsonify(actions[name]()) if name in actions else abort(404)

    @app.errorhandler(SpokenError)
    @app.errorhandler(HTTPException)
    def refuse(error: SpokenError | HTTPException) -> ResponseReturnValue:
        status = 400 if isinstance(error, SpokenError) else error.code or 400
        known = (
            say("web.too_large", limit=limits.REQUEST_BYTES // 1024)
            if status == 413
            else say("web.refused", status=status)
        )
        text = Voice(_language())(error.message if isinstance(error, SpokenError) else known)
        return jsonify(error=text) if request.path.startswith("/api/") else _page(
            "web_error.html", message=text
        ), status

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    return app


def run(host: str, port: int, announce: Callable[[str], None]) -> None:
    from waitress import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is normal when a class clicks at once
    try:
        server = create_server(
            create_app(),
            host=host,
            port=port,
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            max_request_body_size=16 * limits.REQUEST_BYTES,
        )
    except (OSError, ValueError) as error:
        raise GraderError(say("workflows.cannot_listen", address=f"{host}:{port}", cause=str(error))) from None
    announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}")
    with suppress(KeyboardInterrupt):
        server.run()
