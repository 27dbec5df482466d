"""Users' tables and files, models and devices."""
