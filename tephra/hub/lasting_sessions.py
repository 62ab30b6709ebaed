"""Sessions that outlast their connections, for agents that run one command for each call."""

import time

from tephra.engine.engine import Engine
from tephra.engine.session import Session, SessionOptions

# A session lasts a working day after its last call, as a slot may hold the only copy of a cut.
LASTING_SECONDS = 8 * 3600


class LastingSessions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # By key: the session as its last call found it, and the time of that call.
        self._sessions: dict[str, tuple[Session, float]] = {}

    def resume(self, key: str, options: SessionOptions) -> Session:
        self._expire()
        if key in self._sessions:
            session = self._sessions[key][0].continued(options)
        else:
            session = Session(options, self._engine.shared_slots)
        self._sessions[key] = session, time.monotonic()
        return session

    def hold_work(self) -> bool:
        """Whether one of them would lose a slot, or an edit to undo, if the hub ended."""
        self._expire()
        sessions = [session for session, _ in self._sessions.values()]
        ids = {session.id for session in sessions}
        return any(session.slots.all() for session in sessions) or any(
            one.session_id in ids and one.revertible for one in self._engine.history.newest_first()
        )

    def _expire(self) -> None:
        oldest = time.monotonic() - LASTING_SECONDS
        self._sessions = {key: kept for key, kept in self._sessions.items() if kept[1] > oldest}
