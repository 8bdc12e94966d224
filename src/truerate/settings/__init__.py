"""truerate.toml, checked by Pydantic."""
