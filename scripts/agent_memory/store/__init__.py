"""Finding a store, its settings and scopes, and safe files under one lock."""
