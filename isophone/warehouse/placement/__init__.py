"""Ranking the references for a placed set. `isophone place` and the build both come here."""
