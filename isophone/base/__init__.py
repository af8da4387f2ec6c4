"""General helpers, which every other part may import and which import no other part."""
