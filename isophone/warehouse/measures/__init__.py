"""Every distance but that of speech, and how unusual each pair is in it."""
