"""The one path that every change takes: plan, check, review, commit, record."""
