"""A benchmark as data: its spec, its file, applying it to a site, and importing it from elsewhere."""
