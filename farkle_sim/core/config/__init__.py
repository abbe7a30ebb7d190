"""Rules as frozen, validated data, and the TOML files that hold them."""
