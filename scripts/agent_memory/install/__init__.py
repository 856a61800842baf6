"""Setting hosts up, and editing their settings without disturbing the rest."""
