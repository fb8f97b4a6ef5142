"""The text environment behind OpenEnv's server, with a copy for each session."""

from copy import copy
from functools import partial
from typing import Any

from fastapi import Depends, FastAPI, HTTPException
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from openenv.core.env_server import Action, Environment, HTTPEnvServer, Observation, State

from ..support.errors import InputError


class TextAction(Action):
    reply: str


class TextObservation(Observation):
    prompt: str
    messages: list[dict[str, str]]
    info: dict[str, Any]


class Session(Environment):
    """One client's rounds."""

    SUPPORTS_CONCURRENT_SESSIONS = True
    REQUIRES_SINGLE_THREAD_EXECUTOR = True  # sessions share their lists of rules, which fill as they are read

    def __init__(self, env: Any) -> None:
        super().__init__()
        self._env, self._state = copy(env), State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> Observation:
        text, info = self._env.reset(seed=seed, options=options)
        self._state = State(episode_id=episode_id)
        return TextObservation(prompt=text, messages=info.pop("messages"), info=info)

    def step(self, action: TextAction, timeout_s: float | None = None, **unused: Any) -> Observation:
        text, reward, done, _, info = self._env.step(action.reply)
        self._state.step_count += 1
        messages = info.pop("messages")
        return TextObservation(prompt=text, messages=messages, info=info, reward=reward, done=done)

    @property
    def state(self) -> State:
        return self._state


def make_app(env: Any, sessions: int) -> FastAPI:
    """OpenEnv's routes, without the pages and the telemetry that its own `create_app` may start."""
    telemetry: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)
    app = FastAPI(docs_url=None, redoc_url=None, telemetry=telemetry, dependencies=[Depends(_refuse_pages)])
    app.add_exception_handler(InputError, lambda _, error: JSONResponse({"detail": str(error)}, 400))
    server = HTTPEnvServer(partial(Session, env), TextAction, TextObservation, sessions, env_name="solver")
    server.register_routes(app)
    return app


def _refuse_pages(connection: HTTPConnection) -> None:
    """Any page in the user's browser can reach loopback. Only browsers send an origin."""
    if "origin" in connection.headers:
        raise HTTPException(403)
