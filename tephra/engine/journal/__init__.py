"""`--journal`: sessions, slots, the audit trail and what undo needs, in an SQLite file.

`journals`, `recorder` and `resuming` run on the event loop. The other modules block, and run in a
thread.
"""
