"""benchmark.toml and its folder: reading one into a spec, and writing one from a site."""
