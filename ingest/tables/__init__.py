"""Users' tables and text files, as people and spreadsheets save them."""
