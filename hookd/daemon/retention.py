"""Keeping the event log and the state within their bounds."""

import time

from hookd.logs import logger
from hookd.runtime import Runtime

_DAY = 86400
_TICKS_LAST = 600
_SIZE_PRAGMAS = ("page_count", "freelist_count", "page_size")
_SESSIONS_LAST = 90 * _DAY


def prune(runtime: Runtime) -> None:
    limits, log, now = runtime.settings.load(None).events, runtime.events, time.time()
    cutoff = now - limits.retention_days * _DAY
    runtime.deliveries.park_stale_waits(_DAY)
    runtime.state.prune()

    read_by_all = min(runtime.deliveries.cursors().values(), default=log.head())
    unfinished = {seq for (seq,) in runtime.deliveries.database.query("SELECT DISTINCT seq FROM held")}
    expired = log.database.query(
        "SELECT seq FROM events WHERE iif(name = 'tick', time < ?, time < ? AND seq <= ?)",
        (now - _TICKS_LAST, cutoff, read_by_all),
    )
    log.delete([seq for (seq,) in expired if seq not in unfinished])
    log.database.query("UPDATE injections SET keys = NULL WHERE time < ? AND keys IS NOT NULL", (cutoff,))
    log.database.query("DELETE FROM injections WHERE time < ?", (now - 400 * _DAY,))
    log.database.query("DELETE FROM sessions WHERE last_seen < ?", (min(cutoff, now - _SESSIONS_LAST),))

    dropped = 0
    while _used_bytes(runtime) > limits.max_megabytes * 2**20:
        if not (oldest := log.database.query("SELECT seq FROM events ORDER BY seq LIMIT 200")):
            break
        log.delete([seq for (seq,) in oldest])
        dropped += len(oldest)
    if dropped:
        logger(runtime.home).warning(
            "the event log is over events.maxMegabytes; its oldest were dropped", count=dropped
        )


def _used_bytes(runtime: Runtime) -> int:
    pages, free, size = (runtime.events.database.value(f"PRAGMA {name}") for name in _SIZE_PRAGMAS)
    return int((pages - free) * size)
