"""The report's views. Each is a query and one drawing of its rows."""
